"""An R object as it travels between the two processes. The one that embeds R loads no NumPy."""

import pickle
from dataclasses import dataclass, field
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
        items = pickle.PickleBuffer(self.items) if self.kind in C_TYPES else self.items
        return RValue, (self.kind, items, self.attributes)


NULL = RValue("NULL")
