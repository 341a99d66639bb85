"""The stream inside a user's `numba.njit` function, through Numba's public extension API.

The function draws from the stream's own state, so the stream has moved on when it returns. Numba
compiles a method for the types of its arguments, and those choose its form.
"""

# Numba wants the signature of each method and of its compiled form to be the same.
# mypy: disable-error-code="no-untyped-def"

from functools import wraps
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import (
    NativeValue,
    box,
    make_attribute_wrapper,
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
    unbox,
)

from pyport.errors import InputError
from pyport.rbase import draws
from pyport.rbase.arguments import LARGEST_INTEGER
from pyport.rbase.sampling import draw_indices
from pyport.rbase.stream import RandomStream, stream_on
from pyport.rbase.twister import STATE_TYPE

_NUMBER = (types.Float, types.Integer, types.Boolean)
_BAD_COUNT = "the parameters are out of range, and a count in compiled code cannot be NaN"
_BAD_N = f"n must be from 0 to {LARGEST_INTEGER:,}"
_BAD_X = "x must be 1 or more, or an array of items"


class StreamType(types.Type):
    """`RandomStream` as Numba sees it."""


_STREAM = StreamType("RandomStream")
_FIELDS = {"state": STATE_TYPE, "rejection": types.boolean}

register_model(StreamType)(lambda manager, kind: models.StructModel(manager, kind, _FIELDS.items()))
for _field in _FIELDS:
    make_attribute_wrapper(StreamType, _field, f"_{_field}")

# A single draw allocates nothing, so like a kernel it counts no references to the stream. Counting
# would double its cost.
_UNCOUNTED: Any = {"forceinline": True, "_nrt": False}


@typeof_impl.register(RandomStream)
def _type_of(stream, context):
    if context.purpose.name == "constant":
        raise TypingError("Numba freezes global variables: pass the stream as an argument")
    return _STREAM


@unbox(StreamType)
def _from_python(kind, stream, c):
    native = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    for name, field_type in _FIELDS.items():
        attribute = c.pyapi.object_getattr_string(stream, f"_{name}")
        setattr(native, name, c.unbox(field_type, attribute).value)
        c.pyapi.decref(attribute)
    return NativeValue(native._getvalue(), is_error=c.pyapi.c_api_error())


@box(StreamType)
def _to_python(kind, stream, c):
    fields = c.box(types.Tuple(list(_FIELDS.values())), stream)
    function = c.pyapi.unserialize(c.pyapi.serialize_object(stream_on))
    boxed = c.pyapi.call(function, fields)
    c.pyapi.decref(function)
    c.pyapi.decref(fields)
    return boxed


def _method(name: str) -> Any:
    """Register a distribution's method. Numba tries its form for a single draw first."""

    def register(method):
        @wraps(method)
        def single(rng, n=None, *parameters, **named):
            is_single = n is None or isinstance(n, types.NoneType | types.Omitted)
            return method(rng) if is_single else None

        overload(method, jit_options=_UNCOUNTED)(single)
        return overload_method(StreamType, name)(method)

    return register


def _compiled(distribution: draws.Distribution) -> Any:
    """The distribution's `draw`, for compiled code."""
    draw_one, fill = distribution.kernel, distribution.fill
    finish = _as_count if distribution.counts else _unchanged
    finish_all = _as_counts if distribution.counts else _unchanged

    def one(rng, n, a, b):
        return finish(draw_one(rng._state, float(a), float(b)))

    def many(rng, n, a, b):
        if not 0 <= n <= LARGEST_INTEGER:
            raise InputError(_BAD_N)
        out = np.empty(int(n))
        fill(rng._state, _doubles(a), _doubles(b), out)
        return finish_all(out)

    def draw(rng, n, a, b):
        raise NotImplementedError

    @overload(draw, jit_options={"forceinline": True})
    def choose(rng, n, a, b):
        for name, parameter in zip(distribution.names, (a, b), strict=True):
            if parameter == types.none:
                raise TypingError(f"{name} must be given")
            if n == types.none and not isinstance(parameter, _NUMBER):
                raise TypingError(f"without n, {name} must be one number, not {parameter}")
        return one if n == types.none else many

    return draw


@register_jitable
def _unchanged(drawn):
    return drawn


@register_jitable
def _as_count(drawn):
    if not drawn < 2.0**63:
        raise InputError(_BAD_COUNT)
    return int(drawn)


@register_jitable
def _as_counts(drawn):
    counts = np.empty(len(drawn), np.int64)
    for i in range(len(drawn)):
        counts[i] = _as_count(drawn[i])
    return counts


def _doubles(values):
    """A number as a float, and an array or a list as a vector of floats. None stays None."""
    raise NotImplementedError


@overload(_doubles)
def _compile_doubles(values):
    if values == types.none:
        return lambda values: None
    if isinstance(values, _NUMBER):
        return lambda values: float(values)
    if values == types.float64[::1]:
        return lambda values: values
    return lambda values: np.asarray(values).T.ravel().astype(np.float64)


_uniform = _compiled(draws.UNIFORM)
_normal = _compiled(draws.NORMAL)
_lognormal = _compiled(draws.LOGNORMAL)
_exponential = _compiled(draws.EXPONENTIAL)
_gamma_by_rate = _compiled(draws.GAMMA_BY_RATE)
_gamma_by_scale = _compiled(draws.GAMMA_BY_SCALE)
_chi_squared = _compiled(draws.CHI_SQUARED)
_student = _compiled(draws.STUDENT)
_beta = _compiled(draws.BETA)
_binomial = _compiled(draws.BINOMIAL)
_poisson = _compiled(draws.POISSON)


@_method("runif")
def _runif(rng, n=None, min=0.0, max=1.0):
    return lambda rng, n=None, min=0.0, max=1.0: _uniform(rng, n, min, max)


@_method("rnorm")
def _rnorm(rng, n=None, mean=0.0, sd=1.0):
    return lambda rng, n=None, mean=0.0, sd=1.0: _normal(rng, n, mean, sd)


@_method("rlnorm")
def _rlnorm(rng, n=None, meanlog=0.0, sdlog=1.0):
    return lambda rng, n=None, meanlog=0.0, sdlog=1.0: _lognormal(rng, n, meanlog, sdlog)


@_method("rexp")
def _rexp(rng, n=None, rate=1.0):
    return lambda rng, n=None, rate=1.0: _exponential(rng, n, rate, 0.0)


@_method("rgamma")
def _rgamma(rng, n=None, shape=None, rate=1.0, scale=None):
    def by_rate_or_scale(rng, n=None, shape=None, rate=1.0, scale=None):
        if scale is None:
            return _gamma_by_rate(rng, n, shape, rate)
        if rate != 1:
            raise InputError(draws.RATE_AND_SCALE)
        return _gamma_by_scale(rng, n, shape, scale)

    return by_rate_or_scale


@_method("rchisq")
def _rchisq(rng, n=None, df=None):
    return lambda rng, n=None, df=None: _chi_squared(rng, n, df, 0.0)


@_method("rt")
def _rt(rng, n=None, df=None):
    return lambda rng, n=None, df=None: _student(rng, n, df, 0.0)


@_method("rbeta")
def _rbeta(rng, n=None, shape1=None, shape2=None):
    return lambda rng, n=None, shape1=None, shape2=None: _beta(rng, n, shape1, shape2)


@_method("rbinom")
def _rbinom(rng, n=None, size=None, prob=None):
    return lambda rng, n=None, size=None, prob=None: _binomial(rng, n, size, prob)


@_method("rpois")
def _rpois(rng, n=None, lam=None):
    return lambda rng, n=None, lam=None: _poisson(rng, n, lam, 0.0)


@overload_method(StreamType, "sample")
def _sample(rng, x, size=None, replace=False, prob=None):
    def of_count(rng, x, size=None, replace=False, prob=None):
        if not x >= 1:
            raise InputError(_BAD_X)
        wanted, weights = _doubles(size), _doubles(prob)
        return draw_indices(rng._state, rng._rejection, float(x), wanted, replace, weights, 1)

    def of_items(rng, x, size=None, replace=False, prob=None):
        items = np.asarray(x).T.ravel()
        count, wanted, weights = float(len(items)), _doubles(size), _doubles(prob)
        return items[draw_indices(rng._state, rng._rejection, count, wanted, replace, weights, 0)]

    return of_count if isinstance(x, types.Integer | types.Float) else of_items
