import numpy as np
import pytest
import statsmodels.api as sm

from pyport import notebook
from pyport.errors import InputError
from pyport.notebook.experiment import weights_after
from pyport.notebook.settings import Settings
from pyport.parity.tolerance import SAME_FORMULA
from pyport.rbase import RandomStream
from tests.notebook.reference import CLASSIFIERS
from tests.support import assert_close, assert_same, blobs, peak_bytes, train_and_test


def fit(X, y, tau_max, rng=None, epsilon=0.01, eta=0.01):
    return notebook.logistic(X, y, len(y), 1, epsilon, eta, tau_max, rng=rng or RandomStream(1))


@pytest.mark.parametrize("rows", [1, 9, 10, 37, 999, 1200])
@pytest.mark.parametrize("tau_max", [1, 2, 1000])
def test_weights_and_stream_equal_r(R, rows, tau_max):
    R.source(CLASSIFIERS)
    X, y = blobs(1200, 3)
    rng = R.set_seed(4)
    r = R("logistic(X, y, rows, 1, 0.01, 0.01, tau_max)", X=X, y=y, rows=rows, tau_max=tau_max)
    assert_same(notebook.logistic(X, y, rows, 1, 0.01, 0.01, tau_max, rng=rng), r)
    assert rng.runif(1)[0] == R("runif(1)")


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("epsilon", [0.02, 0.3, 2])
def test_stops_early_where_r_does(R, seed, epsilon):
    """Here the errors are each below epsilon long before their sum is."""
    X, y = blobs(60, 4, seed, gap=5)
    X -= 2.5
    R.source(CLASSIFIERS)
    rng = R.set_seed(seed)
    r = R("logistic(X, y, 60, 1, epsilon, 0.3, 3000)", X=X, y=y, epsilon=epsilon)
    assert_same(fit(X, y, 3000, rng, epsilon, eta=0.3), r)
    assert rng.runif(1)[0] == R("runif(1)")
    assert_same(fit(X, y, 3001, RandomStream(seed), epsilon, eta=0.3), r)  # It had stopped.


def test_a_cost_equal_to_epsilon_stops():
    X, y = blobs(1, 2)
    start = fit(X, y, 1)
    assert fit(X, y, 50, epsilon=notebook.cost(start, X, 1 - y, 1)).tolist() == start.tolist()


def test_the_weights_after_any_number_of_updates():
    frames, steps = train_and_test(20, 2), []
    data = notebook.replay(*frames, sizes=[5, 20], on_step=steps.append).data
    step = steps[1]
    assert weights_after(999, data, Settings(), step).tolist() == step.weights.tolist()
    assert weights_after(0, data, Settings(), step).tolist() == step.stream_before.runif(3).tolist()


def test_each_update_follows_the_score_of_statsmodels():
    X, y = blobs(7, 3)
    logit = sm.Logit(1 - y, sm.add_constant(X))  # The weights model the class that is not c0.
    rng, order, visited = RandomStream(1), np.arange(7), []
    rng.runif(4)
    for _ in range(5):
        order = rng.sample(order)
        visited += order.tolist()
    for update, row in enumerate(visited):
        before, after = fit(X, y, update + 1), fit(X, y, update + 2)
        gradient = (after - before) / (0.01 * 0.999**update)
        assert_close(gradient, logit.score_obs(before)[row], SAME_FORMULA)


def test_the_sigmoid_gives_the_log_likelihood_of_statsmodels():
    X, y = blobs(200, 3)
    w = fit(X, y, 1000)
    p = notebook.sigmoid(w, X)
    expected = sm.Logit(1 - y, sm.add_constant(X)).loglike(w)
    assert_close(np.log(np.where(y == 1, 1 - p, p)).sum(), expected, SAME_FORMULA)


def test_memory_does_not_grow_with_tau_max():
    X, y = blobs(50, 2)
    assert peak_bytes(lambda: fit(X, y, 3_000_000)) < 2 * peak_bytes(lambda: fit(X, y, 10))


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        ([2, 3, 2], (3, 1, 0.01, 0.01, 9), "is 3, but the two classes"),
        ([1, 0, 1], (4, 1, 0.01, 0.01, 9), "train_len must be a whole number from 1 to 3"),
        ([1, 0, 1], (3, 1, 0.01, 0.01, 0), "tau_max must be"),
        ([1, 0, 1], (3, 1, 0.01, np.nan, 9), "eta must be"),
        ([1, 0, 1], (3, 1, 0.01, 1e307, 9), "overflowed"),
        ([1, 0], (3, 1, 0.01, 0.01, 9), "one label for each of 3 rows"),
    ],
)
def test_bad_arguments(labels, settings, message):
    with pytest.raises(InputError, match=message):
        notebook.logistic([100, 200, 400], labels, *settings, rng=RandomStream(1))
