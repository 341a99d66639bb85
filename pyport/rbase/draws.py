"""From a kernel for one draw to a method of the stream: counting, recycling and checking."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from pyport.checks import Floats, Ints, real_number
from pyport.compiled import entry_point, kernel
from pyport.errors import InputError
from pyport.rbase import continuous, discrete
from pyport.rbase.arguments import LARGEST_INTEGER, PLAIN_NUMBERS, double, doubles
from pyport.rbase.twister import STATE_TYPE, State

Draw = Callable[[State, float, float], float]

RATE_AND_SCALE = "give rate or scale, but not both"


class Distribution:
    """A kernel for one draw, with the names of its parameters.

    If it `counts`, its draws are integers, unless one is missing or too large for R's integers.
    """

    def __init__(self, draw: Draw, first: str, second: str = "", counts: bool = False) -> None:
        def one(state: State, a: float, b: float) -> float:
            return draw(state, a, b)

        def fill(state: State, a: float | Floats, b: float | Floats, out: Floats) -> bool:
            """Whether no draw is NaN. Given two floats, the compiler sets the method up once."""
            all_valid = True
            for i in range(len(out)):
                out[i] = draw(state, _recycled(a, i), _recycled(b, i))
                all_valid &= not math.isnan(out[i])
            return all_valid

        self.kernel = draw
        self.fill = kernel(atomic=True)(fill)
        self.names = first, second
        self.counts = counts
        given = STATE_TYPE, types.float64, types.float64
        self._one = self._on_first_call("_one", kernel(atomic=True)(one), given)
        self._fill_alike = self._on_first_call(
            "_fill_alike", self.fill, (*given, types.float64[::1])
        )

    def _on_first_call(self, name: str, function: Any, given: Any) -> Callable[..., Any]:
        """A stand-in that compiles the kernel, and leaves its entry point as the attribute `name`.

        `cached_property` would make every draw a tenth slower.
        """

        def compile_and_call(*arguments: Any) -> Any:
            setattr(self, name, entry_point(function, *given))
            return getattr(self, name)(*arguments)

        return compile_and_call

    def draw(self, state: State, n: Any, a: Any, b: Any = 0.0) -> Any:
        """`n` draws, or a single number if `n` is None. A sampler's loop feels every line here."""
        if n is None:
            if type(a) not in PLAIN_NUMBERS or type(b) not in PLAIN_NUMBERS:
                a, b = _parameter(self.names[0], a, n), _parameter(self.names[1], b, n)
            one = self._one  # Called in place, it would be looked up as a method, which is slower.
            value = one(state, a, b)
            if value != value:  # NaN, without the cost of a call.
                _warn_of_nan()
            if self.counts and value <= LARGEST_INTEGER:
                return int(value)
            return value

        fill = self._fill_alike
        if type(a) not in PLAIN_NUMBERS or type(b) not in PLAIN_NUMBERS:
            a, b = _parameter(self.names[0], a, n), _parameter(self.names[1], b, n)
            fill = self.fill
        out = np.empty(n if type(n) is int and 0 <= n <= LARGEST_INTEGER else _count(n))
        if not fill(state, a, b, out):
            _warn_of_nan()
        if self.counts:
            integers = out.view(np.int64)
            if _turn_into_integers(out, integers):
                return integers
        return out


def _count(n: Any) -> int:
    """How many numbers R draws for the argument `n`."""
    values = doubles("n", n)
    if values.size != 1:
        return values.size
    return int(real_number("n", values.item(), 0, LARGEST_INTEGER))


def _parameter(name: str, given: Any, n: object) -> float | Floats:
    """One number as a float, and any other count of them as a vector."""
    if type(given) in PLAIN_NUMBERS:
        return double(name, given)
    values = doubles(name, given).ravel(order="F")
    if len(values) == 1:
        return values.item()
    if n is None:
        raise InputError(f"{name} holds {len(values)} numbers: give n, the number of draws")
    return values


def _warn_of_nan() -> None:
    warnings.warn("the parameters are out of range, which gives NaN", RuntimeWarning, stacklevel=4)


def _recycled(parameter: float | Floats, i: int) -> float:
    """The parameter of draw `i`, for kernels. A vector starts again when it runs out."""
    raise NotImplementedError


@overload(_recycled)
def _compile_recycled(parameter: Any, i: Any) -> Any:
    def of_vector(parameter: Any, i: Any) -> Any:
        if i < len(parameter):
            return float(parameter[i])
        return float(parameter[i % len(parameter)]) if len(parameter) else math.nan

    def of_number(parameter: Any, i: Any) -> Any:
        return float(parameter)

    return of_vector if isinstance(parameter, types.Array) else of_number


@kernel()
def _turn_into_integers(counts: Floats, same_memory: Ints) -> bool:
    """Convert the counts in place, if all of them are among R's integers."""
    all_fit = True
    for i in range(len(counts)):
        all_fit &= counts[i] <= LARGEST_INTEGER
    if all_fit:
        for i in range(len(counts)):
            same_memory[i] = int(counts[i])
    return all_fit


UNIFORM = Distribution(continuous.uniform, "min", "max")
NORMAL = Distribution(continuous.normal, "mean", "sd")
LOGNORMAL = Distribution(continuous.lognormal, "meanlog", "sdlog")
EXPONENTIAL = Distribution(continuous.exponential, "rate")
GAMMA_BY_RATE = Distribution(continuous.gamma_by_rate, "shape", "rate")
GAMMA_BY_SCALE = Distribution(continuous.gamma, "shape", "scale")
CHI_SQUARED = Distribution(continuous.chi_squared, "df")
STUDENT = Distribution(continuous.student, "df")
BETA = Distribution(continuous.beta, "shape1", "shape2")
BINOMIAL = Distribution(discrete.binomial, "size", "prob", counts=True)
POISSON = Distribution(discrete.poisson, "lam", counts=True)
