"""An R object as it travels between the two processes. The one that embeds R loads no NumPy."""

import pickle
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

NA_INTEGER = -(2**31)  # R's NA among integers and logicals.
LARGEST_EXACT_DOUBLE = 2**53  # Above this, doubles skip some whole numbers.

# The C type of each kind of vector that crosses as raw memory. A complex number is two doubles.
C_TYPES = {"double": "d", "integer": "i", "logical": "i", "complex": "d"}
DATA_KINDS = {"NULL", "list", "character", *C_TYPES}

MAX_DEPTH = 100  # Pickle and JSON recurse, and Python's stack is short.
TOO_DEEP = f"is nested more than {MAX_DEPTH} deep: flatten it, or take the part that you need"


@dataclass(frozen=True)
class RValue:
    """An R object as R stores it."""

    kind: str  # As R's typeof gives it, or "refused".
    # A buffer for the kinds in C_TYPES, a list of text and None, or a list of RValue. What is not
    # data has no items, unless one text can stand for it. What is refused has the reason.
    items: Any = ()
    attributes: dict[str, "RValue"] = field(default_factory=dict)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        """From protocol 5, a vector's memory is pickled where it lies, without a copy."""
        items = self.items
        if self.kind in C_TYPES:
            items = pickle.PickleBuffer(items) if int(protocol) >= 5 else bytes(items)
        return RValue, (self.kind, items, self.attributes)


NULL = RValue("NULL")
