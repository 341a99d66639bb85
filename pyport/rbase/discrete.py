"""One binomial or Poisson count, on the terms that `continuous` sets out. A count is a float."""

import math

import numpy as np

from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase.arguments import LARGEST_INTEGER
from pyport.rbase.continuous import standard_exponential
from pyport.rbase.fused import multiply_add, polynomial, power
from pyport.rbase.normal import standard_normal
from pyport.rbase.twister import State, next_uniform

# Below these means, a count is found by inversion. A search that passes its last count starts anew.
_LEAST_BTPE_MEAN, _LAST_BINOMIAL_COUNT = 30, 111
_LEAST_PD_MEAN, _LAST_POISSON_COUNT = 10, 35

_TOO_MANY_TRIALS = (
    f"size must be below {LARGEST_INTEGER:,}, where R turns to qbinom, which is not ported: "
    "let R make this draw"
)

_NORMAL_PEAK = 0.3989422804014327  # 1 / sqrt(2 pi)
_FACTORIALS = np.array([float(math.factorial(k)) for k in range(10)])
# Algorithm PD's polynomial for (log(1 + v) - v) / v^2, highest power first.
_PD_A = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)


@kernel(inner=True)
def binomial(state: State, size: float, prob: float) -> float:
    if not (0 <= size < math.inf and size == np.floor(size) and 0 <= prob <= 1):
        return math.nan
    if size == 0 or prob == 0:
        return 0.0
    if prob == 1:
        return size
    if size >= LARGEST_INTEGER:
        raise InputError(_TOO_MANY_TRIALS)
    p = min(prob, 1 - prob)
    if size * p < _LEAST_BTPE_MEAN:
        count = _binomial_by_inversion(state, int(size), p)
    else:
        count = _binomial_btpe(state, int(size), p)
    return size - count if prob > 0.5 else count


@kernel(inner=True)
def _binomial_by_inversion(state: State, n: int, p: float) -> int:
    """Algorithm BINV (Kachitvichyanukul and Schmeiser, 1988)."""
    odds = p / (1 - p)
    chance_of_none = power(1 - p, n)
    while True:
        u = next_uniform(state)
        chance = chance_of_none
        for count in range(_LAST_BINOMIAL_COUNT + 1):
            if u < chance:
                return count
            u -= chance
            chance *= _binomial_ratio(n, odds, count + 1)


@kernel(inner=True)
def _binomial_ratio(n: int, odds: float, count: int) -> float:
    """The probability of `count` over that of one less."""
    return odds * (n + 1) / count - odds


@kernel(inner=True)
def _binomial_btpe(state: State, n: int, p: float) -> int:
    """Algorithm BTPE (Kachitvichyanukul and Schmeiser, 1988), for p up to a half.

    Its hat is a triangle, two parallelograms and two exponential tails. Their areas add up to p1,
    p2, p3 and p4 in turn.
    """
    q = 1 - p
    peak = n * p + p
    mode = int(peak)
    p1 = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle = mode + 0.5
    left, right = middle - p1, middle + p1
    c = 0.134 + 20.5 / (15.3 + mode)
    a = (peak - left) / multiply_add(-left, p, peak)
    left_rate = a * (1 + 0.5 * a)
    a = (right - peak) / (right * q)
    right_rate = a * (1 + 0.5 * a)
    p2 = p1 * (1 + c + c)
    p3 = p2 + c / left_rate
    p4 = p3 + c / right_rate

    while True:
        u = next_uniform(state) * p4
        v = next_uniform(state)
        if u <= p1:
            return int(multiply_add(-p1, v, middle) + u)
        if u <= p2:
            x = left + (u - p1) / c
            v = v * c + 1 - abs(middle - x) / p1
            if not 0 < v <= 1:
                continue
        elif u <= p3:
            x = left + math.log(v) / left_rate
            v = v * (u - p2) * left_rate
        else:
            x = right - math.log(v) / right_rate
            v = v * (u - p3) * right_rate
        count = int(x)
        if 0 <= count <= n and _btpe_accepts(v, count, mode, n, p):
            return count


@kernel(inner=True)
def _btpe_accepts(v: float, count: int, mode: int, n: int, p: float) -> bool:
    """Whether v is at most the probability of `count` over that of the mode."""
    q = 1 - p
    variance = n * p * q
    k = abs(count - mode)
    if k <= 20 or k >= variance / 2 - 1:
        ratio = 1.0
        for i in range(mode + 1, count + 1):
            ratio *= _binomial_ratio(n, p / q, i)
        for i in range(count + 1, mode + 1):
            ratio /= _binomial_ratio(n, p / q, i)
        return v <= ratio

    # The logarithm of the ratio lies within rho of the normal's.
    log_v = math.log(v)
    normal = np.int32(-k * k) / (2 * variance)  # From k = 46,341, R's integer overflows too.
    rho = (k / variance) * ((k * (k / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if log_v < normal - rho:
        return True
    if log_v > normal + rho:
        return False

    x1, f1, z, w = count + 1.0, mode + 1.0, n + 1.0 - mode, n + 1.0 - count
    log_ratio = (mode + 0.5) * math.log(f1 / x1) + (n - mode + 0.5) * math.log(z / w)
    log_ratio += (count - mode) * math.log(w * p / (x1 * q))
    return log_v <= log_ratio + _stirling(f1) + _stirling(z) + _stirling(x1) + _stirling(w)


@kernel(inner=True)
def _stirling(x: float) -> float:
    """What Stirling's formula leaves out of the logarithm of the gamma function."""
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


@kernel(inner=True)
def poisson(state: State, mu: float, _: float) -> float:
    if not 0 <= mu < math.inf:
        return math.nan
    if mu == 0:
        return 0.0
    if mu < _LEAST_PD_MEAN:
        return _poisson_by_inversion(state, mu)
    return _poisson_pd(state, mu)


@kernel(inner=True)
def _poisson_by_inversion(state: State, mu: float) -> float:
    """Case B of algorithm PD (Ahrens and Dieter, 1982), without its table of the running sums."""
    chance_of_none = math.exp(-mu)
    while True:
        u = next_uniform(state)
        chance = total = chance_of_none
        for count in range(_LAST_POISSON_COUNT + 1):
            if u <= total:
                return count
            chance *= mu / (count + 1)
            total += chance


@kernel(inner=True)
def _poisson_pd(state: State, mu: float) -> float:
    """Case A of algorithm PD (Ahrens and Dieter, 1982): a normal deviate, rounded down."""
    s = math.sqrt(mu)
    k = np.floor(multiply_add(s, standard_normal(state), mu))
    if k >= np.floor(mu - 1.1484):
        return k
    if k >= 0:
        u = next_uniform(state)
        if 6 * mu * mu * u >= (mu - k) * (mu - k) * (mu - k):  # The squeeze.
            return k
        px, py, fx, fy = _pd_probabilities(mu, s, k)
        if fy - u * fy <= py * math.exp(px - fx):
            return k

    # Where the Poisson exceeds the normal, by rejection from a double exponential.
    while True:
        e = standard_exponential(state)
        u = 2 * next_uniform(state) - 1
        t = 1.8 + math.copysign(e, u)
        if t <= -0.6744:
            continue
        k = np.floor(multiply_add(s, t, mu))
        px, py, fx, fy = _pd_probabilities(mu, s, k)
        if 0.1069 / mu * abs(u) <= py * math.exp(px + e) - fy * math.exp(fx + e):
            return k


@kernel(inner=True)
def _pd_probabilities(mu: float, s: float, k: float) -> tuple[float, float, float, float]:
    """Procedure F: the chance of k is py exp(px) for the Poisson, and fy exp(fx) for the normal."""
    if k < len(_FACTORIALS):
        px = -mu
        py = math.pow(mu, k) / _FACTORIALS[int(k)]
    else:
        delta = 1 / 12 / k
        delta -= 4.8 * delta * delta * delta
        v = (mu - k) / k
        if abs(v) <= 0.25:
            px = k * v * v * polynomial(_PD_A, v) - delta
        else:
            px = k * math.log(1 + v) - (mu - k) - delta
        py = _NORMAL_PEAK / math.sqrt(k)

    b1 = 1 / 24 / mu
    b2 = 0.3 * b1 * b1
    c3 = 1 / 7 * b1 * b2
    c2 = b2 - 15 * c3
    c1 = b1 - 6 * b2 + 45 * c3
    c0 = 1 - b1 + 3 * b2 - 15 * c3
    x = (0.5 - (mu - k)) / s
    return px, py, -0.5 * (x * x), _NORMAL_PEAK / s * polynomial((c3, c2, c1, c0), x * x)
