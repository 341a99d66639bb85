"""One draw from each continuous distribution, by the method that R's help page names.

Every kernel takes two parameters, so that one loop serves them all. As in R, parameters out of
range give NaN, and neither they nor a distribution with a single value use up a uniform.

The symbols and the rounded constants are the papers'. Each product is grouped as R's results show.
"""

import math
import sys

import numpy as np

from pyport.compiled import kernel
from pyport.rbase.fused import multiply_add, polynomial
from pyport.rbase.normal import standard_normal
from pyport.rbase.twister import State, next_uniform

_LARGEST = sys.float_info.max
_LOG_2 = math.log(2)
_LOG_4 = 1.3862944
_ONE_PLUS_LOG_5 = 2.609438
_ROOT_32 = 5.656854

_EXPONENT_OF_A_HALF = 1022  # As a double stores it.
_MULTIPLES_OF_LOG_2 = np.cumsum([0] + [_LOG_2] * 33)  # Added up one by one, as in the paper.
# Entry k is the sum of log(2)^i / i! for i from 1 to k. The last is 1.
_SERIES_TERMS = [_LOG_2**i / math.factorial(i) for i in range(1, 17)]
_SERIES = np.array([math.fsum(_SERIES_TERMS[:k]) for k in range(17)])

# Algorithm GD's polynomials in 1 / shape and in v, highest power first.
_GD_Q = (2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669)
_GD_A = (0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333)
_GD_LOWEST_T = -0.71874483771719


@kernel(inner=True)
def uniform(state: State, low: float, high: float) -> float:
    if not -math.inf < low <= high < math.inf:
        return math.nan
    if low == high:
        return low
    return multiply_add(high - low, next_uniform(state), low)


@kernel(inner=True)
def normal(state: State, mean: float, sd: float) -> float:
    if not 0 <= sd < math.inf:
        return math.nan
    if sd == 0 or not math.isfinite(mean):
        return mean
    return multiply_add(sd, standard_normal(state), mean)


@kernel(inner=True)
def lognormal(state: State, meanlog: float, sdlog: float) -> float:
    return math.exp(normal(state, meanlog, sdlog))


@kernel(inner=True)
def exponential(state: State, rate: float, _: float) -> float:
    scale = 1 / rate
    if scale == 0:
        return 0.0
    if not 0 < scale < math.inf:
        return math.nan
    return scale * standard_exponential(state)


@kernel(inner=True)
def standard_exponential(state: State) -> float:
    """Algorithm SA (Ahrens and Dieter, 1972): a multiple of log(2), and then the remainder."""
    u = next_uniform(state)
    # The paper doubles u until it exceeds 1. The exponent of the double below u says how often.
    zeros = _EXPONENT_OF_A_HALF - ((np.float64(u).view(np.int64) - 1) >> 52)
    whole = _MULTIPLES_OF_LOG_2[zeros]
    u = u * (2 << zeros) - 1
    if u <= _LOG_2:
        return whole + u
    least, drawn = next_uniform(state), 1
    while u > _SERIES[drawn]:
        least = min(least, next_uniform(state))
        drawn += 1
    return multiply_add(least, _LOG_2, whole)


@kernel(inner=True)
def gamma(state: State, shape: float, scale: float) -> float:
    if math.isnan(shape) or math.isnan(scale):
        return math.nan
    if shape == 0 or scale == 0:
        return 0.0
    if shape < 0 or scale < 0:
        return math.nan
    if shape == math.inf or scale == math.inf:
        return math.inf
    if shape < 1:
        return scale * _gamma_gs(state, shape)
    return _gamma_gd(state, shape, scale)


@kernel(inner=True)
def gamma_by_rate(state: State, shape: float, rate: float) -> float:
    return gamma(state, shape, 1 / rate)


@kernel(inner=True)
def _gamma_gs(state: State, a: float) -> float:
    """Algorithm GS (Ahrens and Dieter, 1974), for a shape below 1."""
    b = multiply_add(a, 1 / math.e, 1.0)
    while True:
        p = b * next_uniform(state)
        if p < 1:
            x = math.exp(math.log(p) / a)
            needed = x
        else:
            x = -math.log((b - p) / a)
            needed = (1 - a) * math.log(x)
        if standard_exponential(state) >= needed:
            return x


@kernel(inner=True)
def _gamma_gd(state: State, a: float, scale: float) -> float:
    """Algorithm GD (Ahrens and Dieter, 1982): the square of s + t / 2, with t nearly normal."""
    s = math.sqrt(a - 0.5)
    t = standard_normal(state)
    x = s + 0.5 * t
    if t >= 0:
        return scale * (x * x)
    u = next_uniform(state)
    if (_ROOT_32 - 12 * s) * u <= t * t * t:  # The squeeze.
        return scale * (x * x)
    if x > 0 and math.log(1 - u) <= _gd_log_quotient(a, s, t):
        return scale * (x * x)
    x = s + 0.5 * _gd_from_hat(state, a, s)
    return scale * x * x


@kernel(inner=True)
def _gd_log_quotient(a: float, s: float, t: float) -> float:
    """The logarithm of the density of t over the normal density."""
    at_zero = polynomial(_GD_Q, 1 / a) * (1 / a)
    v = t / (2 * s)
    if abs(v) <= 0.25:
        return at_zero + 0.5 * t * t * polynomial(_GD_A, v) * v
    return at_zero - s * t + 0.25 * t * t + 2 * (a - 0.5) * math.log(1 + v)


@kernel(inner=True)
def _gd_from_hat(state: State, a: float, s: float) -> float:
    """A t from where its density exceeds the normal, by rejection from a double exponential."""
    if a <= 3.686:
        b = multiply_add(0.178, a - 0.5, 0.463 + s)
        sigma = 1.235
        c = 0.195 / s - 0.079 + 0.16 * s
    elif a <= 13.022:
        b = multiply_add(0.0076, a - 0.5, 1.654)
        sigma = 1.68 / s + 0.275
        c = 0.062 / s + 0.024
    else:
        b = 1.77
        sigma = 0.75
        c = 0.1515 / s
    while True:
        e = standard_exponential(state)
        u = 2 * next_uniform(state) - 1
        t = b + math.copysign(sigma * e, u)  # R on Arm does not fuse this one.
        if t < _GD_LOWEST_T:
            continue
        q = _gd_log_quotient(a, s, t)
        if q > 0 and c * abs(u) <= math.expm1(q) * math.exp(e - 0.5 * t * t):
            return t


@kernel(inner=True)
def chi_squared(state: State, df: float, _: float) -> float:
    if df == math.inf:
        return math.nan
    return gamma(state, df / 2, 2.0)


@kernel(inner=True)
def student(state: State, df: float, _: float) -> float:
    if not df > 0:
        return math.nan
    z = standard_normal(state)
    if df == math.inf:
        return z
    return z / math.sqrt(gamma(state, df / 2, 2.0) / df)


@kernel(inner=True)
def beta(state: State, shape1: float, shape2: float) -> float:
    if not (shape1 >= 0 and shape2 >= 0):
        return math.nan
    if shape1 == shape2 == math.inf:
        return 0.5
    if shape1 == shape2 == 0:  # Half of the mass is at each end.
        return 0.0 if next_uniform(state) < 0.5 else 1.0
    if shape1 == math.inf or shape2 == 0:
        return 1.0
    if shape2 == math.inf or shape1 == 0:
        return 0.0

    # Both methods draw a w for which w / (b + w) has the shapes a and b, in the order they need.
    small, large = min(shape1, shape2), max(shape1, shape2)
    if small > 1:
        w, b = _beta_bb(state, small, large), large
        swapped = shape1 > shape2
    else:
        w, b = _beta_bc(state, large, small), small
        swapped = shape1 <= shape2
    return (b if swapped else w) / (b + w)


@kernel(inner=True)
def _beta_bb(state: State, a: float, b: float) -> float:
    """Algorithm BB (Cheng, 1978), for 1 < a <= b."""
    total = a + b
    spread = math.sqrt((total - 2) / multiply_add(2 * a, b, -total))
    slope = a + 1 / spread
    while True:
        u1, u2 = next_uniform(state), next_uniform(state)
        v, w = _log_logistic(u1, a, spread)
        z = u1 * u1 * u2
        r = multiply_add(slope, v, -_LOG_4)
        s = a + r - w
        if s + _ONE_PLUS_LOG_5 >= 5 * z:
            return w
        t = math.log(z)
        if s > t or not multiply_add(total, math.log(total / (b + w)), r) < t:
            return w


@kernel(inner=True)
def _beta_bc(state: State, a: float, b: float) -> float:
    """Algorithm BC (Cheng, 1978), for b <= a and b <= 1."""
    total = a + b
    spread = 1 / b
    delta = 1 + a - b
    k1 = delta * (0.0138889 + 0.0416667 * b) / (a * spread - 0.777778)
    k2 = 0.25 + (0.5 + 0.25 / delta) * b
    while True:
        u1, u2 = next_uniform(state), next_uniform(state)
        if u1 < 0.5:
            y = u1 * u2
            z = u1 * y
            if 0.25 * u2 + z - y >= k1:
                continue
        else:
            z = u1 * u1 * u2
            if z <= 0.25:
                return _log_logistic(u1, a, spread)[1]
            if z >= k2:
                continue
        v, w = _log_logistic(u1, a, spread)
        if multiply_add(total, math.log(total / (b + w)) + v, -_LOG_4) >= math.log(z):
            return w


@kernel(inner=True)
def _log_logistic(u: float, a: float, spread: float) -> tuple[float, float]:
    """Cheng's candidate: a logistic v, and w = a exp(v), which R keeps finite."""
    v = spread * math.log(u / (1 - u))
    w = a * math.exp(v)
    return v, w if w < math.inf else _LARGEST
