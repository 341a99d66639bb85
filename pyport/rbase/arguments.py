"""Python's values as R's vectors of doubles, in which NaN stands for NA."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Floats, floats
from pyport.errors import InputError

LARGEST_INTEGER = 2**31 - 1  # R holds larger whole numbers as doubles.
PLAIN_NUMBERS = frozenset({float, int, np.float64, np.int64})  # Testing for these is quick.

_DOUBLE = np.dtype(np.float64)


class SampleError(InputError):
    """A message's template and its numbers, which compiled code can raise but not format."""

    def __str__(self) -> str:
        template, *numbers = self.args
        return template.format(*numbers)


def doubles(name: str, values: ArrayLike | None) -> Floats:
    """`values` as doubles, which may share their memory. What is masked or missing becomes NaN."""
    if type(values) is np.ndarray and values.dtype is _DOUBLE:
        return values
    array = as_array(name, values)
    if isinstance(array, np.ma.MaskedArray):
        numbers = np.full(array.shape, np.nan)
        numbers[~np.ma.getmaskarray(array)] = doubles(name, array.compressed())
        return numbers
    if array.dtype == object:  # As pandas' nullable types are, when a value is missing.
        import pandas as pd  # Here, so that a program that only draws numbers need not load it.

        array = np.where(pd.isna(array), np.nan, array)
    return floats(name, array)


def as_array(name: str, values: ArrayLike | None) -> NDArray[Any]:
    """`values` as an array of their own type. It keeps their mask, which `np.asarray` drops."""
    if values is None:
        raise InputError(f"{name} must hold numbers, not None")
    if isinstance(values, np.ma.MaskedArray):
        return values
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}") from None
    is_list_of_rows = array.ndim > 1 and isinstance(values, list | tuple)
    if is_list_of_rows and any(map(np.ma.isMaskedArray, values)):  # type: ignore[arg-type]
        return np.ma.array(values)
    return array


def double(name: str, value: Any) -> float:
    """`value`, which must be one number, though it may be missing or infinite."""
    if type(value) in PLAIN_NUMBERS and abs(value) <= sys.float_info.max:
        return float(value)
    values = doubles(name, value)
    if values.size != 1:
        raise InputError(f"{name} must be one number, not {values.size}")
    return values.item()


def as_matrix(name: str, values: ArrayLike) -> Floats:
    """`values` as (rows, columns); a vector is one column, as for R's `as.matrix`."""
    array = doubles(name, values)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must be a vector or a matrix, not of shape {array.shape}")
    return array if array.ndim == 2 else array[:, None]
