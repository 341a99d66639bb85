"""R's `sum`, `mean` and `sd`, which reduce all their values to one number."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.rbase import long_double as ld
from pyport.rbase.arguments import LARGEST_INTEGER, as_array, doubles
from pyport.rbase.moments import var
from pyport.rbase.numerals import to_double_or_infinity


def sum(x: ArrayLike, na_rm: bool = False) -> float:
    """`sum(x)`: the values added in order, in long double.

    Parameters
    ----------
    x : array_like
        Numbers or truth values. A matrix is read column by column, as R stores it.
    na_rm : bool
        Whether to leave out what is NaN, masked or missing.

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
    values, total = _values_and_exact_total(x, na_rm)
    if total is None:
        return _sum(values)
    return total if abs(total) <= LARGEST_INTEGER else float(total)


def mean(x: ArrayLike, na_rm: bool = False) -> float:
    """`mean(x)`: a sum in long double, corrected by a second pass unless `x` holds integers.

    Parameters
    ----------
    x : array_like
        Numbers or truth values. A matrix is read column by column, as R stores it.
    na_rm : bool
        Whether to leave out what is NaN, masked or missing.

    Returns
    -------
    float
        The mean, or NaN if there are no values.

    Raises
    ------
    InputError
        If `x` is not numeric.
    """
    values, total = _values_and_exact_total(x, na_rm)
    if total is None:
        return _corrected_mean(values)
    return _quotient(total, len(values))


def sd(x: ArrayLike, na_rm: bool = False) -> float:
    """`sd(x)`: the standard deviation, with the divisor n - 1.

    Parameters
    ----------
    x : array_like
        Numbers or truth values. A matrix is read column by column, as R stores it.
    na_rm : bool
        Whether to leave out what is NaN, masked or missing.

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
    values = doubles("x", x).ravel(order="F")
    return values[~np.isnan(values)] if na_rm else values


def _values_and_exact_total(x: ArrayLike, na_rm: bool) -> tuple[Floats, int | None]:
    """The total is None unless R would hold `x` as integers or logicals, and none is missing."""
    if not isinstance(x, np.ndarray) and not hasattr(getattr(x, "dtype", None), "kind"):
        x = as_array("x", x)
    values = _vector(x, na_rm)
    if x.dtype.kind not in "biu":  # type: ignore[union-attr]
        return values, None
    all_fit, total = _integer_sum(values)
    return values, total if all_fit else None


@kernel()
def _integer_sum(values: Floats) -> tuple[bool, int]:
    total = 0
    for i in range(len(values)):
        if not abs(values[i]) <= LARGEST_INTEGER:
            return False, 0
        total += int(values[i])
    return True, total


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
