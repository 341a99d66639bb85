import numpy as np
import pytest

from pyport.rbase import RandomStream
from tests.rbase.crafted import stream_of
from tests.rbase.inputs import uniforms
from tests.support import assert_same

WEIGHTS = {
    "a coin": np.array([0.5, 0.5]),
    "one item": np.array([3.0]),
    "distinct": RandomStream(1).runif(30),
    "ties and zeros": RandomStream(1).sample(4, 40, replace=True) - 1.0,
    "200 likely items": np.r_[RandomStream(1).runif(200, 1, 2), np.full(50, 0.01)],
    "201 likely items": np.r_[RandomStream(1).runif(201, 1, 2), np.full(50, 0.01)],
    "just unlikely": np.r_[np.ones(200), 0.0909, np.zeros(19)],
    "just likely": np.r_[np.ones(200), 0.0911, np.zeros(19)],
    "many equal items": np.ones(300),
    "lost in rounding": np.ldexp(1.0, -20 * np.arange(12)),
    "an overflowing sum": np.full(3, 1e308),
}


@pytest.mark.parametrize("kind", ["rejection", "rounding"])
@pytest.mark.parametrize("case", WEIGHTS)
def test_with_replacement(R, case, kind):
    rng, prob = R.set_seed(5, kind), WEIGHTS[case]
    r = R("tail(sample(length(prob), 500, TRUE, prob), 25)", prob=prob)
    assert_same(rng.sample(len(prob), 500, True, prob)[-25:], r)
    assert rng.runif(1)[0] == R("runif(1)")


@pytest.mark.parametrize("case", WEIGHTS)
def test_without_replacement(R, case):
    rng, prob = R.set_seed(6), WEIGHTS[case]
    size = np.count_nonzero(prob)
    r = R("tail(sample(length(prob), size, prob = prob), 30)", prob=prob, size=size)
    assert_same(rng.sample(len(prob), size, prob=prob)[-30:], r)
    assert rng.runif(1)[0] == R("runif(1)")


@pytest.mark.parametrize("replace", [True, False])
def test_a_uniform_within_rounding_of_an_items_edge(R, replace):
    """Here the order and the precision of the sums decide."""
    for seed in range(12):
        prob = np.abs(uniforms(40, seed=seed))
        prob[0] = np.cumsum(prob[1:])[-1]
        R.stream = rng = stream_of([0.5])
        r = R("sample(40, 2, replace, prob)", replace=replace, prob=prob)
        assert_same(rng.sample(40, 2, replace, prob), r)


def test_an_edge_deep_in_the_running_sum(R):
    for items in range(10, 200, 20):
        R.stream = rng = stream_of([0.5])
        assert rng.sample(items, 1, prob=np.ones(items))[0] == R(
            "sample(n, 1, prob = rep(1, n))", n=items
        )


@pytest.mark.parametrize("excess", [0, 2.0**-50, 2.0**-44])
def test_a_uniform_within_rounding_of_an_aliass_edge(R, excess):
    prob = np.ones(256)
    prob[200], prob[3] = 0.5 + excess, 1.5 - excess
    R.stream = rng = stream_of([200 / 2**16, 0.5])
    assert rng.sample(256, 1, True, prob)[0] == R("sample(256, 1, TRUE, prob)", prob=prob)


def test_the_weights_are_left_unchanged():
    prob = np.array([3.0, 1, 1, 2])
    RandomStream(1).sample(4, prob=prob)
    assert prob.tolist() == [3, 1, 1, 2]
