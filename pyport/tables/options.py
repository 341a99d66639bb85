"""The overrides for everything that reading a file may guess."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Literal

from pyport import limits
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
    skip: Iterable[int] | None = None  # A sorted list, once it has been checked.

    def __post_init__(self) -> None:
        if self.separator is not None and not _is_separator(self.delimiter):
            raise InputError(
                "separator must be tab, space or one ASCII character other than a quote, "
                f"not {self.separator!r}"
            )
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))
        if not _is_line(self.header) and self.header not in (None, "none"):
            raise InputError(
                f"header must be a line number, counting from 1, or 'none', not {self.header!r}"
            )
        if not isinstance(self.sheet, str | int | None):
            raise InputError(f"sheet must be a name or a number, not {self.sheet!r}")
        if not isinstance(self.encoding, str | None):
            raise InputError(f"encoding must be a name such as 'cp1250', not {self.encoding!r}")
        if self.spellings is not None:
            one_of("spellings", self.spellings, ("merge", "keep"))
        if self.skip is not None:
            object.__setattr__(self, "skip", _line_numbers(self.skip))

    @property
    def skipped(self) -> list[int]:
        """The lines to drop, in order."""
        return self.skip if isinstance(self.skip, list) else []

    @property
    def doubts_rows(self) -> bool:
        """Whether to stop at a row that may not be data. Skipping none says that it is."""
        return self.skip != []

    @property
    def delimiter(self) -> str | None:
        """The separator as a character, if it was given by name."""
        return SEPARATOR_NAMES.get(str(self.separator), self.separator)


def _is_separator(text: object) -> bool:
    return isinstance(text, str) and len(text) == 1 and text.isascii() and text not in '"\r\n\0'


def _is_line(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool) and int(number) >= 1


def _line_numbers(skip: Iterable[int]) -> list[int]:
    # pandas' skiprows=3 means three lines, so a bare number could be misunderstood.
    if isinstance(skip, str | bytes) or not isinstance(skip, Iterable):
        raise InputError(f"skip must be a list of line numbers, such as [2, 3], not {skip!r}")
    lines = list(islice(skip, limits.SKIPPED_LINES + 1))
    limits.enforce(
        len(lines), limits.SKIPPED_LINES, "or more lines are to be skipped", "cut the file"
    )
    for line in lines:
        if not _is_line(line):
            raise InputError(f"skip must hold line numbers, counting from 1, not {line!r}")
    return sorted(set(map(int, lines)))
