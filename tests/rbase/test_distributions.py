import itertools
import math
import warnings

import numpy as np
import pytest

from pyport.errors import InputError
from pyport.rbase import RandomStream
from tests.rbase.crafted import stream_of, stream_of_words, untempered
from tests.support import EXACT, assert_same

INF, NAN = math.inf, math.nan
PARAMETERS = {
    "runif": 2,
    "rnorm": 2,
    "rlnorm": 2,
    "rexp": 1,
    "rgamma": 2,
    "rchisq": 1,
    "rt": 1,
    "rbeta": 2,
    "rbinom": 2,
    "rpois": 1,
}


def below(x):
    return math.nextafter(x, 0)


def above(x):
    return math.nextafter(x, INF)


# Each method and each of its sets of constants, on both sides of where R changes to it.
DECIDING = [
    ("rexp", 0.7),
    *(("rgamma", shape, 1.3) for shape in (0.05, below(1), 1, 3.686, above(3.686))),
    *(("rgamma", shape, 1.3) for shape in (13.022, above(13.022))),
    *(("rbeta", *shapes) for shapes in [(1, 3.1), (above(1), 3.1), (7.7, 1.2), (0.7, 0.4)]),
    *(("rbeta", shape, shape) for shape in (0.002, 0.5, 2)),
    *(("rpois", lam) for lam in (0.3, below(10), 10, 37.5)),
    *(("rbinom", *pair) for pair in [(1, 0.5), (1, above(0.5)), (120, below(0.25)), (120, 0.25)]),
    *(("rbinom", *pair) for pair in [(1e9, 2e-9), (400, 0.8), (5000, 0.3)]),
]
OTHERS = [
    ("rlnorm", 0.3, 1.7),
    ("rchisq", 1.5),
    ("rchisq", 5),
    ("rt", 1.5),
    ("rt", 7),
    ("rgamma", 1e12, 3),
    ("rpois", 1e12),
    ("rbinom", 2147483646, 0.5),
]


def name_of(case):
    return "-".join(map(str, case))


def in_r(function, n="n"):
    return f"do.call({function}, c(list({n}), as.list(p)))"


@pytest.mark.parametrize("case", DECIDING + OTHERS, ids=name_of)
def test_long_runs(R, case):
    function, *parameters = case
    rng = R.set_seed(3)
    ours = getattr(rng, function)(100_000, *parameters)
    last = R(f"x <- {in_r(function, 1e5)}; tail(x)", p=np.array(parameters, float))
    assert ours.dtype.kind == last.dtype.kind
    assert_same(ours[-6:], last)
    assert rng.runif() == R("runif(1)")
    sum_of_bytes = R("sum(as.integer(writeBin(as.double(x), raw())))")
    if EXACT:
        assert ours.astype(float).view(np.uint8).sum() == sum_of_bytes


@pytest.mark.parametrize("case", DECIDING, ids=name_of)
def test_both_sides_of_each_decision(R, case):
    """Chance would meet a wrong last digit in a method's constants once in ten million draws."""
    function, *parameters = case
    rng = RandomStream(1)
    words = words_often_in_a_tail(rng, 150, 12)  # Few draws use more than 12.
    R.source("edges.R")
    theirs = R(
        f"edges(function() {in_r(function, 1)}, words, choice, other, basis)",
        p=np.array(parameters, float),
        words=words,
        choice=rng.runif(len(words)),
        other=words_often_in_a_tail(rng, len(words)),
        basis=np.array([untempered(1 << bit) for bit in range(32)], np.uint32).view(np.int32),
    )
    values, used = [], []
    for edge in theirs["cases"].split():
        row, place, word = map(int, edge.split(":"))
        chosen = words[row - 1].tolist()
        chosen[place - 1] = word
        rng = stream_of_words(chosen)
        values.append(getattr(rng, function)(None, *parameters))
        used.append(rng.uniforms_ahead_of(stream_of_words(chosen)))
    assert len(values) > 20
    assert used == list(map(int, theirs["used"].split()))
    assert math.fsum(values) == pytest.approx(theirs["total"], rel=1e-14)


def words_often_in_a_tail(rng, *shape):
    """Outputs of the generator. The tails lead to a method's rare steps."""
    count = math.prod(shape)
    words = (rng.runif(count) * 2**32).astype(np.int64)
    words >>= rng.sample([0, 0, 0, 2, 5], count, replace=True)
    return np.where(rng.runif(count) < 0.5, words, 2**32 - 1 - words).reshape(shape)


@pytest.mark.parametrize(
    ("function", "parameters", "uniforms"),
    [
        ("rexp", [1], [0]),
        ("rexp", [1], [0.5]),
        ("rexp", [1], [2**-32]),
        ("rexp", [1], [1 - 2**-32]),
        ("rpois", [9.99], [1 - 2**-32]),
        ("rbinom", [1, 0.5], [0.5]),
        ("rbinom", [2e9, 1.49e-8], [1 - 2**-32]),
        ("rbinom", [2e9, 1.48e-8], [1 - 2**-32]),
        ("rbeta", [0, 0], [0.5]),
        ("rbeta", [0.001, 0.001], [0.5, 0.5]),
    ],
    ids=str,
)
def test_extreme_uniforms(R, function, parameters, uniforms):
    R.stream = rng = stream_of(uniforms)
    theirs = R(in_r(function, 1), p=np.array(parameters, float))
    assert_same(getattr(rng, function)(None, *parameters), theirs)
    assert rng.runif() == R("runif(1)")


@pytest.mark.parametrize("function", PARAMETERS)
def test_degenerate_and_invalid_parameters(R, function):
    values = [NAN, -INF, -1, 0, 5e-324, 0.5, 1, 3, INF]
    grid = np.array(list(itertools.product(values, repeat=PARAMETERS[function])))
    rng = R.set_seed(2)
    code = f"suppressWarnings(do.call({function}, c(nrow(p), asplit(p, 2))))"
    theirs = R(f"as.double({code})", p=grid)
    with pytest.warns(RuntimeWarning, match="NaN") as caught:
        assert_same(getattr(rng, function)(len(grid), *grid.T), theirs)
    assert [warning.filename for warning in caught] == [__file__]
    assert rng.runif() == R("runif(1)")


@pytest.mark.parametrize("function", PARAMETERS)
def test_parameters_are_recycled(R, function):
    first, second = np.array([[1, 200], [3, 70.0]]), np.array([0.9, 0.2, 0.5])
    vectors = [second, first] if function == "runif" else [first, second][: PARAMETERS[function]]
    rng = R.set_seed(2)
    for n in (2, 13):
        theirs = R(in_r(function), n=n, p=vectors)
        assert_same(getattr(rng, function)(n, *vectors), theirs)


def test_a_gamma_by_its_scale(R):
    rng = R.set_seed(2)
    assert_same(rng.rgamma(20, 2.5, scale=0.19), R("rgamma(20, 2.5, scale = 0.19)"))


@pytest.mark.parametrize("case", DECIDING + OTHERS, ids=name_of)
def test_without_n_a_draw_is_one_number(case):
    function, *parameters = case
    rng, twin = RandomStream(1), RandomStream(1)
    singles = [getattr(rng, function)(None, *parameters) for _ in range(20)]
    together = getattr(twin, function)(20, *parameters).tolist()
    assert singles == together
    assert type(singles[0]) is type(together[0])
    assert rng == twin


@pytest.mark.parametrize("three", [3, np.int32(3), np.float32(3), [3], np.array([[3.0]])], ids=repr)
def test_one_parameter_in_any_form(three):
    assert RandomStream(1).rnorm(mean=three) == RandomStream(1).rnorm(1, 3.0)[0]


@pytest.mark.parametrize(("n", "lam"), [(None, -1), (2, [])])
def test_a_missing_count_is_nan(n, lam):
    with pytest.warns(RuntimeWarning, match="NaN"):
        assert np.isnan(RandomStream(1).rpois(n, lam)).all()


def test_no_draws_give_no_warning():
    with warnings.catch_warnings(action="error"):
        assert RandomStream(1).rpois(0, -1).tolist() == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.rgamma(3), "shape must hold numbers, not None"),
        (lambda rng: rng.rbinom(3, 5), "prob must hold numbers, not None"),
        (lambda rng: rng.rgamma(3, 1, rate=2, scale=2), "not both"),
        (lambda rng: rng.rnorm(mean=[1, 2]), "mean holds 2 numbers: give n"),
        (lambda rng: rng.rnorm(2, [1, 2], 10**400), "too large"),
        (lambda rng: rng.rbinom(size=2147483647, prob=0.5), "size must be below 2,147,483,647"),
        (lambda rng: rng.rbinom(2, [3e9, 5], 0.5), "size must be below 2,147,483,647"),
    ],
)
def test_bad_arguments_draw_nothing(call, message):
    rng = RandomStream(1)
    with pytest.raises(InputError, match=message):
        call(rng)
    assert rng == RandomStream(1)
