"""R's `sum`, `mean` and `sd`, which reduce all their values to one number."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Floats, floats
from pyport.compiled import kernel
from pyport.rbase import long_double as ld
from pyport.rbase.moments import var
from pyport.rbase.numerals import to_double_or_infinity

_LARGEST_INTEGER = 2**31 - 1  # R holds larger whole numbers as doubles.


def sum(x: ArrayLike, na_rm: bool = False) -> float:
    """`sum(x)`: the values added in order, in long double.

    Parameters
    ----------
    x : array_like
        Numbers or truth values. A matrix is read column by column, as R stores it.
    na_rm : bool
        Whether to leave out NaN.

    Returns
    -------
    float or int
        The sum. It is an int where R gives an integer: for integers or truth values whose sum is
        within R's range of integers.

    Raises
    ------
    InputError
        If `x` is not numeric.
    """
    integers = _integers(x)
    if integers is None:
        return _sum(_vector(x, na_rm))
    total = int(integers.sum(dtype=np.int64))
    return total if abs(total) <= _LARGEST_INTEGER else float(total)


def mean(x: ArrayLike, na_rm: bool = False) -> float:
    """`mean(x)`: a sum in long double, corrected by a second pass unless `x` holds integers.

    Parameters
    ----------
    x : array_like
        Numbers or truth values. A matrix is read column by column, as R stores it.
    na_rm : bool
        Whether to leave out NaN.

    Returns
    -------
    float
        The mean, or NaN if there are no values.

    Raises
    ------
    InputError
        If `x` is not numeric.
    """
    integers = _integers(x)
    if integers is None:
        return _corrected_mean(_vector(x, na_rm))
    return _quotient(int(integers.sum(dtype=np.int64)), integers.size)


def sd(x: ArrayLike, na_rm: bool = False) -> float:
    """`sd(x)`: the standard deviation, with the divisor n - 1.

    Parameters
    ----------
    x : array_like
        Numbers or truth values. A matrix is read column by column, as R stores it.
    na_rm : bool
        Whether to leave out NaN.

    Returns
    -------
    float
        The standard deviation, or NaN if there are fewer than two values.

    Raises
    ------
    InputError
        If `x` is not numeric.
    """
    return math.sqrt(var(_vector(x, na_rm))[0, 0])


def _vector(x: ArrayLike, na_rm: bool) -> Floats:
    values = floats("x", x).ravel(order="F")
    return values[~np.isnan(values)] if na_rm else values


def _integers(x: ArrayLike) -> NDArray[np.integer] | None:
    """`x` as an array if R would hold it as integers or logicals, whose sums are exact."""
    try:
        values = np.asarray(x)
    except ValueError:
        return None
    if values.dtype.kind not in "biu":
        return None
    lowest, highest = int(values.min(initial=0)), int(values.max(initial=0))
    return values if max(-lowest, highest) <= _LARGEST_INTEGER else None


@kernel()
def _quotient(total: int, count: int) -> float:
    return ld.to_double(ld.divide(total, count))


@kernel()
def _sum(values: Floats) -> float:
    total = ld.zero()
    for i in range(len(values)):
        total = ld.add(total, values[i])
    return to_double_or_infinity(total)


@kernel()
def _corrected_mean(values: Floats) -> float:
    total = ld.zero()
    for i in range(len(values)):
        total = ld.add(total, values[i])
    mean = ld.divide(total, len(values))
    if not math.isfinite(ld.to_double(mean)):
        return ld.to_double(mean)

    residue = ld.zero()
    for i in range(len(values)):
        residue = ld.add(residue, ld.subtract(values[i], mean))
    return ld.to_double(ld.add(mean, ld.divide(residue, len(values))))
