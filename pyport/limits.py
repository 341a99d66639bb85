"""The sizes beyond which pyport refuses at once, rather than run out of memory or time."""

from pyport.errors import InputError

FILE_BYTES = 2 * 1024**3
SKIPPED_LINES = 100_000
FEATURES = 100_000  # Columns of the table.
CATEGORIES = 1_000  # In one column.
CLASSES = 100
CELLS = 500_000_000  # Rows times columns, which is 4 GB of numbers.

# For the models that invert a square matrix, whose side is the lesser of rows and features.
MATRIX_SIDE = 5_000
MATRIX_CELLS = 250_000_000  # In all the matrices of one fit, of which it makes a few copies.


def enforce(count: int, limit: int, what: str, remedy: str) -> None:
    """Raise InputError if `count` is above `limit`. `what` follows the count in the message."""
    if count > limit:
        raise InputError(f"{count:,} {what}, and the limit is {limit:,}: {remedy}")
