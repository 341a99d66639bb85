"""Array types, and the checks that turn a caller's argument into one or explain why not."""

import math
from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def whole_number(name: str, value: Any, low: int, high: int = 2**62) -> int:
    if type(value) is int and low <= value <= high:
        return value
    number = real_number(name, value)
    if number != int(number) or not low <= value <= high:
        bounds = f"from {low:,} to {high:,}" if high < 2**62 or value > high else f"from {low} up"
        raise InputError(f"{name} must be a whole number {bounds}, not {value}")
    return int(value)


def real_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(value, Real) or not -1e308 < cast(float, value) < 1e308:
        raise InputError(f"{name} must be a finite number, not {value!r}")
    if not low <= float(value) <= high:
        bounds = f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
        raise InputError(f"{name} must be {bounds}, not {value}")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def floats(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}") from None


def matrix(name: str, values: ArrayLike) -> Floats:
    """`values` as (rows, columns); a vector is one column, as for R's `as.matrix`."""
    array = floats(name, values)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must be a vector or a matrix, not of shape {array.shape}")
    return array if array.ndim == 2 else array[:, None]


def training_sizes(sizes: Iterable[int], smallest: int, largest: int) -> list[int]:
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
