"""The overrides for everything that reading a file may guess."""

from dataclasses import dataclass
from typing import Literal

from pyport.checks import one_of
from pyport.errors import InputError

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file. `schema.read_table` describes each field."""

    separator: str | None = None
    decimal: str | None = None
    header: int | Literal["none"] | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    spellings: Literal["merge", "keep"] | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not _is_separator(self.delimiter):
            raise InputError(
                "separator must be tab, space or one ASCII character other than a quote, "
                f"not {self.separator!r}"
            )
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))
        is_line = type(self.header) is int and self.header >= 1
        if not is_line and self.header not in (None, "none"):
            raise InputError(
                f"header must be a line number, counting from 1, or 'none', not {self.header!r}"
            )
        if not isinstance(self.sheet, str | int | None):
            raise InputError(f"sheet must be a name or a number, not {self.sheet!r}")
        if not isinstance(self.encoding, str | None):
            raise InputError(f"encoding must be a name such as 'cp1250', not {self.encoding!r}")
        if self.spellings is not None:
            one_of("spellings", self.spellings, ("merge", "keep"))

    @property
    def delimiter(self) -> str | None:
        """The separator as a character, if it was given by name."""
        return SEPARATOR_NAMES.get(str(self.separator), self.separator)


def _is_separator(text: object) -> bool:
    return isinstance(text, str) and len(text) == 1 and text.isascii() and text not in '"\r\n\0'
