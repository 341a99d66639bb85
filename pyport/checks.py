"""Array types, and the checks that turn a caller's argument into one or explain why not."""

import math
from collections.abc import Collection, Iterable
from numbers import Real
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_NO_LIMIT = 2**62


def whole_number(name: str, value: object, low: int, high: int = _NO_LIMIT) -> int:
    """`value` as an int from `low` to `high`. A float will do if it is whole."""
    if type(value) is int and low <= value <= high:
        return value
    number = real_number(name, value)
    if number != int(number) or not low <= number <= high:
        bounds = f"from {low:,} to {high:,}"
        if high == _NO_LIMIT and number <= high:
            bounds = f"from {low} up"
        raise InputError(f"{name} must be a whole number {bounds}, not {value}")
    return int(cast(float, value))


def real_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    if not isinstance(value, float | Real) or not -1e308 < cast(float, value) < 1e308:
        raise InputError(f"{name} must be a finite number, not {value!r}")
    if not low <= float(value) <= high:
        bounds = f"from {low:,.16g} to {high:,.16g}" if high < math.inf else f"at least {low:g}"
        raise InputError(f"{name} must be {bounds}, not {value}")
    return float(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """`value`, which must be among the `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_hook(name: str, value: object) -> None:
    """Refuse what is neither None nor a function."""
    if value is not None and not callable(value):
        raise InputError(f"{name} must be a function, not {type(value).__name__}")


def floats(name: str, values: ArrayLike) -> Floats:
    """`values` as an array of doubles, which may share their memory."""
    if values is None:
        raise InputError(f"{name} must hold numbers, not None")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":  # NumPy would drop the imaginary part, or count ticks.
            raise TypeError(f"it holds {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold numbers only: {error}") from None


def training_sizes(sizes: Iterable[int], smallest: int, largest: int) -> list[int]:
    """The sizes as a list. An endless range is refused at its first size beyond `largest`."""
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise InputError(f"sizes must be a list or a range of row counts, not {sizes!r}")
    checked = []
    for size in sizes:
        checked.append(size if type(size) is int else whole_number("each size", size, 1))
        if not smallest <= size <= largest:
            raise InputError(
                f"cannot train on {size} rows of these data: "
                f"choose sizes from {smallest:,} to {largest:,}"
            )
    if not checked:
        raise InputError("sizes is empty: give at least one training size")
    return checked
