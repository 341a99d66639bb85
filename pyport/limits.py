"""The sizes beyond which pyport refuses at once, rather than run out of memory."""

from pyport.errors import InputError

FILE_BYTES = 2 * 1024**3
FEATURES = 5_000  # After each category has become a feature of its own.
CATEGORIES = 1_000  # In one column.
CLASSES = 100
CELLS = 500_000_000  # Rows times features; for QDA, classes times features squared.


def enforce(count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what}, and the limit is {limit:,}: {remedy}")
