"""The stream in a user's compiled function, against the same function run as Python."""

import sys

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from pyport.errors import InputError
from pyport.rbase import RandomStream


def singles(rng, a):
    continuous = (
        rng.runif(),
        rng.runif(min=-1, max=a),
        rng.rnorm(None, a, 2),
        rng.rlnorm(sdlog=a),
        rng.rexp(rate=a),
        rng.rgamma(shape=a, rate=3),
        rng.rgamma(shape=a, scale=3),
        rng.rchisq(df=a),
        rng.rt(df=4),
        rng.rbeta(shape1=a, shape2=2),
    )
    return *continuous, rng.rbinom(size=100, prob=0.4), rng.rpois(lam=a)


def vectors(rng, a):
    matrix = np.arange(4).reshape(2, 2)
    return rng.rnorm(7, matrix, [a, 2.0, 3.0]), rng.runif(2.5), rng.rpois(5, np.array([a, 30]))


def samples(rng, a):
    weights = np.array([1.0, a, 1.0, 4.0])
    return (
        rng.sample(10),
        rng.sample(10, 4, replace=True),
        rng.sample(10**9, 3),
        rng.sample(4, 1, prob=weights),
        rng.sample(weights, 3, prob=weights),
        rng.sample(300, 5, True, np.arange(300.0)),
    )


@pytest.mark.parametrize("function", [singles, vectors, samples])
def test_the_same_numbers_and_the_same_stream(function):
    compiled = numba.njit(function)
    for kind in ("rejection", "rounding"):
        rng, twin = RandomStream(1, kind), RandomStream(1, kind)
        for ours, plain in zip(compiled(rng, 1.5), function(twin, 1.5), strict=True):
            np.testing.assert_array_equal(ours, plain, strict=True)
        assert rng == twin != RandomStream(1, kind)


def test_a_returned_stream_is_the_one_passed_in_and_nothing_leaks():
    identity = numba.njit(lambda rng: rng)
    rng = RandomStream(1, "rounding")
    state = rng._state
    references = sys.getrefcount(state)
    for _ in range(3):
        identity(rng).runif()
    assert rng.uniforms_ahead_of(RandomStream(1)) == 3
    assert identity(rng) == rng
    assert sys.getrefcount(state) == references


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rng: rng.rpois(lam=-1), "out of range"),
        (lambda rng: rng.rpois(2, -1), "out of range"),
        (lambda rng: rng.runif(-1), "n must be"),
        (lambda rng: rng.sample(3, 4), "cannot draw 4 of 3 items"),
        (lambda rng: rng.sample(0), "x must be 1 or more"),
        (lambda rng: rng.rgamma(shape=1, rate=2, scale=2), "not both"),
    ],
)
def test_bad_arguments_draw_nothing(function, message):
    rng = RandomStream(1)
    with pytest.raises(InputError, match=message):
        numba.njit(function)(rng)
    assert rng == RandomStream(1)


def test_a_global_stream_is_refused():
    rng = RandomStream(1)
    with pytest.raises(TypingError, match="pass the stream as an argument"):
        numba.njit(lambda: rng.runif())()


def test_a_missing_parameter_is_named():
    with pytest.raises(TypingError, match="shape must be"):
        numba.njit(lambda rng: rng.rgamma(rate=2))(RandomStream(1))
