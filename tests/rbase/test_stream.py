import numpy as np
import pytest

from pyport.errors import InputError
from pyport.rbase import RandomStream
from tests.support import assert_same

KINDS = ["rejection", "rounding"]


@pytest.mark.parametrize(
    ("seed", "first"),
    [
        (-1, 0.48666717973537743),
        (0, 0.8966972001362592),
        (1, 0.26550866314209998),
        (1.9, 0.26550866314209998),
        (2147483647, 0.68966742674820125),
    ],
)
def test_first_uniform(seed, first):
    assert RandomStream(seed).runif(1)[0] == first


def test_the_two_samplers():
    assert RandomStream(1).sample(10).tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    assert RandomStream(1, "rounding").sample(10).tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]


@pytest.mark.parametrize("seed", [1, -2147483647, 20270102])
def test_uniforms_and_normals_equal_r(R, seed):
    r = R("set.seed(seed); list(u = runif(2000), z = rnorm(300000))", seed=seed)
    rng = RandomStream(seed)
    assert rng.runif(2000).tolist() == r["u"].tolist()
    assert_same(rng.rnorm(300_000), r["z"])


def test_the_far_tail_equals_r(R):
    state = RandomStream(1).random_seed
    state[1], state[3:5] = 1, 0  # Two zero words make the smallest probability there is.
    expected = R(".Random.seed <<- state; rnorm(1)", state=state)
    assert expected[0] < -8
    assert_same(RandomStream.from_random_seed(state).rnorm(1), expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("n", "size", "replace"),
    [
        (1, 1, False),
        (5, 0, False),
        (32_769, 5, False),
        (70_000, 70_000, False),
        (65_536, 100, True),
        (7, 100, True),
        (10**7, 20_000, False),
        (10**7 + 1, 20_000, False),
        (2**31 - 1, 50, False),
        (2**31, 50, True),
        (4 * 10**15, 50, False),
    ],
)
def test_sample_equals_r(R, kind, n, size, replace):
    r = R(
        "seeded_state(3, kind); list(drawn = sample(n, size, replace), state = .Random.seed)",
        kind=kind,
        n=n,
        size=size,
        replace=replace,
    )
    rng = RandomStream(3, kind)
    assert rng.sample(n, size, replace).tolist() == r["drawn"].tolist()
    assert rng.random_seed.tolist() == r["state"].tolist()


def test_sample_of_a_vector_leaves_it_unchanged():
    letters = np.array(list("abcdefghij"))
    assert "".join(RandomStream(1).sample(letters)) == "idgabecjfh"
    assert "".join(letters) == "abcdefghij"
    assert RandomStream(1).sample([5]).tolist() == [5]


@pytest.mark.parametrize("kind", KINDS)
def test_the_state_passes_to_r_and_back(R, kind):
    rng = RandomStream(5, kind)
    rng.rnorm(400)
    r = R(
        ".Random.seed <<- state; list(drawn = sample(9), state = .Random.seed)",
        state=rng.random_seed,
    )
    assert rng.sample(9).tolist() == r["drawn"].tolist()
    assert RandomStream.from_random_seed(r["state"]).sample(50).tolist() == rng.sample(50).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RandomStream(2**31), "seed must be"),
        (lambda: RandomStream(-(2**31)), "seed must be"),
        (lambda: RandomStream(None), "seed must be"),
        (lambda: RandomStream(1, "modern"), "'rejection', 'rounding'"),
        (lambda: RandomStream(1).runif(-1), "n must be"),
        (lambda: RandomStream(1).sample(3, 4), "replace=True"),
        (lambda: RandomStream(1).sample([], 1, replace=True), "1 of 0 items"),
        (lambda: RandomStream.from_random_seed([10407, 1, 2]), "626 integers"),
        (lambda: RandomStream.from_random_seed([10403, 9999, *[1] * 624]), "damaged"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
