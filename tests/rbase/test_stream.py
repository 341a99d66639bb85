import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pandas as pd
import pytest

from pyport.errors import InputError
from pyport.rbase import RandomStream
from tests.rbase.crafted import stream_of
from tests.support import assert_same

INF, NAN = np.inf, np.nan
SIGMA = np.array([[4, 1, -1], [1, 2, 0.5], [-1, 0.5, 3]])


@pytest.mark.parametrize("seed", [1, 0, -7, 1.9, 2147483647, -2147483647])
def test_uniforms_and_normals(R, seed):
    rng = RandomStream(seed)
    R("set.seed(seed)", seed=seed)
    assert_same(rng.runif(2000)[::250], R("runif(2000)[seq(1, 2000, 250)]"), exact=True)
    normals = np.sort(rng.rnorm(200_000))  # Both tails and the centre, from more than one block.
    assert_same(
        normals[[0, 9, 10_000, 90_000, -1]], R("sort(rnorm(2e5))[c(1, 10, 10001, 90001, 2e5)]")
    )
    assert rng.runif(1)[0] == R("runif(1)")


def test_a_word_of_zero_is_no_uniform_of_zero_and_reaches_the_far_tail(R):
    R.stream = rng = stream_of([0, 0, 0])
    assert rng.runif(1)[0] == R("runif(1)") > 0
    deviate = R("rnorm(1)")
    assert deviate < -8
    assert_same(rng.rnorm(1)[0], deviate)


@pytest.mark.parametrize(
    ("function", "n", "first", "second"),
    [
        ("runif", 5, -3, 0.7),
        ("runif", 2.9, 0, 1),
        ("runif", [7, 7, 7], 0, 1),
        ("runif", 3, 2, 2),
        ("runif", 7, [0, 1], [1, 1, 5]),
        ("runif", 2, -1e308, 1e308),
        ("rnorm", 5, 0.1, 3.3),
        ("rnorm", 3, 1, 0),
        ("rnorm", 2, INF, 1),
        ("rnorm", 7, [1, 2, -INF], [0.3, 0]),
        ("rnorm", 2, [1, 2, 3], 1),
        ("rnorm", 0, 1, 2),
    ],
)
def test_parameters(R, function, n, first, second):
    rng = R.set_seed(2)
    given = {"n": np.array(n), "a": np.array(first, float), "b": np.array(second, float)}
    assert_same(getattr(rng, function)(n, first, second), R(f"{function}(n, a, b)", **given))
    assert rng.runif(1)[0] == R("runif(1)")


@pytest.mark.parametrize(
    ("function", "first", "second"),
    [
        ("runif", [0, 2], [1, 1]),
        ("runif", [0, NAN], [INF, 1, 1]),
        ("rnorm", [0, NAN], [1, 1, -1]),
        ("rnorm", [INF, 0], [INF, 1]),
    ],
)
def test_parameters_out_of_range_give_nan_and_draw_nothing(R, function, first, second):
    rng = R.set_seed(2)
    r = R(f"suppressWarnings({function}(6, a, b))", a=np.array(first), b=np.array(second))
    with pytest.warns(RuntimeWarning, match="NaN"):
        assert_same(getattr(rng, function)(6, first, second), r)
    assert rng.runif(1)[0] == R("runif(1)")


@pytest.mark.parametrize(
    "given",
    [{"mean": np.array([1.0, -2, 30]), "sigma": SIGMA}, {"sigma": SIGMA}, {"mean": np.ones(2)}],
    ids=" ".join,
)
def test_rmvnorm(R, given):
    rng = R.set_seed(3)
    arguments = ", ".join(f"{name} = {name}" for name in given)
    r = R(f"mvtnorm::rmvnorm(4, {arguments})", **given)
    assert_same(rng.rmvnorm(4, **given), r, exact=False)
    assert rng.runif(1)[0] == R("runif(1)")


def test_rmvnorm_takes_negative_eigenvalues_for_zero(R):
    rng, sigma = R.set_seed(3), np.array([[1.0, 2], [2, 1]])
    r = R("suppressWarnings(mvtnorm::rmvnorm(3, sigma = sigma))", sigma=sigma)
    with pytest.warns(RuntimeWarning, match="not positive semidefinite"):
        assert_same(rng.rmvnorm(3, sigma=sigma), r, exact=False)


def test_the_two_samplers():
    assert RandomStream(1).sample(10).tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    assert RandomStream(1, "rounding").sample(10).tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]


@pytest.mark.parametrize(
    "x",
    [0, 0.5, -3, INF, True, "a", np.array(4), np.arange(6).reshape(2, 3), np.array([])],
    ids=str,
)
def test_what_sample_takes_for_its_items(R, x):
    rng = R.set_seed(4)
    assert_same(rng.sample(x), R("sample(x)", x=x))
    assert rng.runif(1)[0] == R("runif(1)")


def test_sample_of_a_vector_leaves_it_unchanged():
    letters = np.array(list("abcdefghij"))
    assert "".join(RandomStream(1).sample(letters)) == "idgabecjfh"
    assert "".join(letters) == "abcdefghij"
    assert RandomStream(1).sample([5]).tolist() == [5]


@pytest.mark.parametrize("kind", ["rejection", "rounding"])
def test_the_state_passes_to_r_and_back(R, kind):
    rng = RandomStream(5, kind)
    rng.rnorm(400)
    R.stream = rng
    assert_same(rng.sample(9), R("sample(9)"))
    assert R.stream == rng


@pytest.mark.parametrize(
    "duplicate",
    [RandomStream.copy, copy.copy, copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))],
)
def test_copies_are_equal_and_independent(duplicate):
    rng = RandomStream(1, "rounding")
    twin = duplicate(rng)
    assert twin == rng
    drawn = twin.sample(20)
    assert twin != rng
    assert rng.sample(20).tolist() == drawn.tolist()


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.runif(20_000),
        numba.njit(lambda rng: rng.rnorm(5000)),
        lambda rng: rng.sample(20_000),
        lambda rng: rng.sample(2e7, 20_000),
        lambda rng: rng.sample(300, 20_000, True, np.ones(300)),
        lambda rng: rng.sample(100, 20_000, True, np.ones(100)),
        lambda rng: rng.sample(5000, 5000, False, np.ones(5000)),
    ],
)
def test_threads_that_share_a_stream_get_each_draw_once(draw):
    shared, alone = RandomStream(1), RandomStream(1)
    expected = [draw(alone).tobytes() for _ in range(200)]
    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(lambda _: draw(shared).tobytes(), range(200)))
    assert len(set(drawn) & set(expected)) == 200
    assert shared == alone


def test_the_state_cannot_be_changed_from_outside():
    rng = RandomStream(1)
    rng.random_seed[:] = 0
    assert rng == RandomStream(1) != RandomStream(1, "rounding")
    with pytest.raises(AttributeError):
        rng.state = np.zeros(3, np.uint32)


@pytest.mark.parametrize("start", [0, 1, 623, 624])
@pytest.mark.parametrize("lead", [0, 1, 624, 625, 3_000_000])
def test_how_far_one_stream_is_ahead(start, lead):
    behind = RandomStream(1)
    behind.runif(start)
    ahead = behind.copy()
    ahead.runif(lead)
    assert ahead.uniforms_ahead_of(behind) == lead
    assert behind.uniforms_ahead_of(ahead) == -lead


def test_streams_from_different_seeds_are_not_ahead_of_each_other():
    assert RandomStream(1).uniforms_ahead_of(RandomStream(2)) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: RandomStream(2**31), "seed must be"),
        (lambda rng: RandomStream(-(2**31)), "seed must be"),
        (lambda rng: RandomStream(None), "seed must be"),
        (lambda rng: RandomStream(1, "modern"), "'rejection', 'rounding'"),
        (lambda rng: rng.from_random_seed([10407, 1, 2]), "626 integers"),
        (lambda rng: rng.from_random_seed([10403, 9999, *[1] * 624]), "damaged"),
        (lambda rng: rng.uniforms_ahead_of(1), "must be a RandomStream"),
        (lambda rng: rng.runif(-1), "n must be"),
        (lambda rng: rng.runif(10**30), "n must be"),
        (lambda rng: rng.runif("a"), "n must hold numbers"),
        (lambda rng: rng.rnorm(2, "a"), "mean must hold numbers"),
        (lambda rng: rng.rnorm(2, None), "mean must hold numbers"),
        (lambda rng: rng.rmvnorm(2), "give mean or sigma"),
        (lambda rng: rng.rmvnorm(2, [0, 0], SIGMA), "shapes"),
        (lambda rng: rng.rmvnorm(2, sigma=np.triu(SIGMA)), "symmetric"),
        (lambda rng: rng.rmvnorm(2, sigma=SIGMA * INF), "finite"),
        (lambda rng: rng.sample(3, 4), "replace=True"),
        (lambda rng: rng.sample(3, -1), "size must be"),
        (lambda rng: rng.sample(3, [1, 2]), "size must be"),
        (lambda rng: rng.sample(3, 2, "no"), "True or False"),
        (lambda rng: rng.sample(5e15, 1), "x must be"),
        (lambda rng: rng.sample(10**400, 1), "too large"),
        (lambda rng: rng.sample(None), "x must be"),
        (lambda rng: rng.sample([[1], [2, 3]]), "x must be"),
        (lambda rng: rng.sample(pd.DataFrame({"a": [1, 2]})), "draw row numbers"),
        (lambda rng: rng.sample([], 1, replace=True), "1 of 0 items"),
        (lambda rng: rng.sample(3, prob=[1, 1]), "each of 3 items, not 2"),
        (lambda rng: rng.sample(2, prob=[1, -1]), "0 or more"),
        (lambda rng: rng.sample(2, prob=[1, NAN]), "finite"),
        (lambda rng: rng.sample(3, prob=[1, 0, 1]), "2 positive weights, and this draw needs 3"),
        (lambda rng: rng.sample(2, 1, True, [0, 0]), "0 positive weights"),
    ],
)
def test_bad_arguments_draw_nothing(call, message):
    rng = RandomStream(1)
    with pytest.raises(InputError, match=message):
        call(rng)
    assert rng == RandomStream(1)
