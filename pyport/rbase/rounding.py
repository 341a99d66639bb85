"""R's `round`, from R 4.0 on (Maechler, 2020, "Rounding to decimal digits in binary")."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.rbase.arguments import PLAIN_NUMBERS, double, doubles
from pyport.rbase.fused import power

_DIGITS = sys.float_info.dig  # A double holds so many.
_LARGEST_EXPONENT = sys.float_info.max_10_exp


def round(x: ArrayLike, digits: float = 0) -> Any:
    """`round(x, digits)`: the nearer of the two decimals around each number.

    R measures both distances in doubles, and takes the even decimal if they are equal. So
    `round(0.15, 1)` is 0.1, where NumPy gives 0.2.

    Parameters
    ----------
    x : float or array_like
        The numbers.
    digits : int
        How many decimal places to keep. With -2, the result is a multiple of 100.

    Returns
    -------
    float or ndarray
        The rounded numbers, in the shape of `x`.

    Raises
    ------
    InputError
        If `x` is not numeric, or `digits` is not one number.
    """
    places = double("digits", digits)
    if type(x) in PLAIN_NUMBERS:
        return _rounded(double("x", x), places)
    values = doubles("x", x)
    out = np.empty(values.shape)
    _round_each(values.ravel(), places, out.ravel())
    return out if out.ndim else out.item()


@kernel()
def _round_each(values: Floats, digits: float, out: Floats) -> None:
    for i in range(len(values)):
        out[i] = _rounded(values[i], digits)


@kernel()
def _rounded(x: float, digits: float) -> float:
    if math.isnan(digits):
        return math.nan
    if not math.isfinite(x) or x == 0 or digits > _LARGEST_EXPONENT + _DIGITS:
        return x
    if digits < -_LARGEST_EXPONENT:
        return 0.0
    if digits == 0:
        return np.rint(x)
    places = math.floor(digits + 0.5)
    size = abs(x)
    binary_exponent = math.frexp(size)[1] - 1
    if places + (binary_exponent + 0.5) * math.log10(2) > _DIGITS:
        return x

    # 10^places in two factors, since it may be beyond the largest double.
    excess = max(places - _LARGEST_EXPONENT, 0)
    scale, further = power(10.0, abs(places - excess)), power(10.0, excess)
    if places < 0:
        scale = 1 / scale
    scaled = scale * size * further
    below = np.floor(scaled) / scale / further
    above = np.ceil(scaled) / scale / further
    if size - below == above - size:
        nearer = below if np.floor(scaled) % 2 == 0 else above
    else:
        nearer = below if size - below < above - size else above
    return math.copysign(nearer, x)
