"""What passes between pyport and the process that embeds R. That process loads no NumPy."""

from dataclasses import dataclass, field
from pickle import PickleBuffer
from typing import Any

NA_INTEGER = -(2**31)  # R's NA among integers and logicals.

# The C type of each kind of vector that crosses as raw memory.
C_TYPES = {"double": "d", "integer": "i", "logical": "i"}


@dataclass(frozen=True)
class RValue:
    """An R object as R stores it."""

    kind: str  # As R's typeof gives it.
    # A buffer for the kinds in C_TYPES, a list of text and None, or a list of RValue.
    # Every other kind, NULL included, has no items.
    items: Any = ()
    attributes: dict[str, "RValue"] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """A vector's memory is pickled where it lies, without a copy."""
        items = PickleBuffer(self.items) if self.kind in C_TYPES else self.items
        return RValue, (self.kind, items, self.attributes)


NULL = RValue("NULL")


@dataclass(frozen=True)
class Request:
    code: str
    variables: dict[str, RValue] = field(default_factory=dict)


@dataclass
class Reply:
    value: RValue = NULL
    visible: bool = True  # Whether R's console would print the value.
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # Those that R opened to read.
    output: str = ""
    messages: str = ""  # What went to standard error.
