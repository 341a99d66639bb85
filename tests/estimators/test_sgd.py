import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from pyport import SGDLogisticRegression, notebook, rbase
from pyport.parity.tolerance import NEAR_OPTIMUM, SAME_FORMULA
from tests.support import assert_close, blobs, xy

pytestmark = pytest.mark.filterwarnings("ignore::pyport.errors.SeparationWarning")
AS_IN_THE_NOTEBOOK = {"max_updates": 999, "decay": 0.999, "standardize": False, "random_state": 1}


def weights(model):
    return np.r_[model.intercept_, model.coef_[0]]


@pytest.mark.parametrize("classes", [(-1, 1), (0, 1), ("No", "Yes")])
def test_gives_the_notebooks_weights_negated(classes):
    X, y = blobs(70, 5)
    labels = np.array(classes)[y]
    expected = notebook.logistic(
        X, labels, 70, classes[1], 0.01, 0.01, 1000, rng=rbase.RandomStream(1)
    )
    assert (
        weights(SGDLogisticRegression(**AS_IN_THE_NOTEBOOK).fit(X, labels)).tolist()
        == (-expected).tolist()
    )


def test_a_slower_decay_reaches_the_maximum_that_999_updates_miss(datasets):
    X, y = xy(datasets["pima"][0])
    X, y = rbase.scale(X), y == "Yes"
    best = sm.Logit(y, sm.add_constant(X)).fit(disp=False).params
    patient = SGDLogisticRegression(max_updates=1_000_000, decay=0.999993, random_state=1)
    assert_close(weights(patient.fit(X, y)), best, NEAR_OPTIMUM)
    assert np.abs(weights(SGDLogisticRegression(**AS_IN_THE_NOTEBOOK).fit(X, y)) - best).max() > 0.3


def test_the_defaults_scale_with_the_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(15_000, 200))
    y = X @ rng.normal(size=200) > 0

    def error(model):
        return 1 - model.fit(X[:10_000], y[:10_000]).score(X[10_000:], y[10_000:])

    assert error(SGDLogisticRegression(**AS_IN_THE_NOTEBOOK)) > 0.3
    assert error(SGDLogisticRegression(random_state=1)) < error(LogisticRegression(C=np.inf)) + 0.03


def test_the_stop_test_ignores_the_names_of_the_classes():
    X, y = blobs(10, 25, gap=8)
    namings = [(-1, 1), (0, 1), (-1, 0), ("No", "Yes")]
    model = SGDLogisticRegression(tol=0.05, random_state=1)
    [updates] = {model.fit(X, np.array(names)[y]).n_updates_ for names in namings}
    assert 0 < updates < 10_000


@pytest.mark.parametrize(("updates", "points"), [(50, 51), (5000, 1001)])
def test_the_cost_trace_changes_nothing(updates, points):
    X, y = blobs(40, 2)
    plain, traced = (
        SGDLogisticRegression(max_updates=updates, record_cost=record, random_state=1).fit(X, y)
        for record in (False, True)
    )
    assert weights(traced).tolist() == weights(plain).tolist()
    assert (len(plain.costs_), len(traced.costs_), traced.cost_updates_[-1]) == (0, points, updates)
    assert_close(traced.costs_[-1], np.abs(traced.predict_proba(X)[:, 1] - y).sum(), SAME_FORMULA)


def test_wide_data_get_the_same_updates():
    X, y = blobs(12, 80, gap=0.2)
    settings = AS_IN_THE_NOTEBOOK | {"max_updates": 10_000, "tol": 0}
    model = SGDLogisticRegression(**settings).fit(X, y)
    expected = notebook.logistic(X, y, 12, 1, 0, 0.01, 10_001, rng=rbase.RandomStream(1))
    assert_close(weights(model), -expected, SAME_FORMULA)
