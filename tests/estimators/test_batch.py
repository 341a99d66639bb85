import numpy as np
import pytest
import statsmodels.api as sm

from pyport import BatchLogisticRegression, rbase
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.support import assert_close, blobs, xy


@pytest.mark.parametrize("name", ["pima", "synth"])
def test_the_defaults_reach_logit_and_glm(R, datasets, name):
    X, labels = xy(datasets[name][0])
    model = BatchLogisticRegression(random_state=0).fit(X, labels)
    y = labels == model.classes_[1]
    R.source("../../r_reference/judges.R")
    logit, glm = sm.Logit(y, sm.add_constant(X)).fit(disp=False), R("glm_weights(X, y)", X=X, y=y)
    assert model.learning_rate_ == 0.001
    assert_close(logit.params, glm, SAME_OPTIMUM)
    for judge in (logit.params, glm):
        assert_close([*model.intercept_, *model.coef_[0]], judge, SAME_OPTIMUM)
    assert_close(model.train_costs_[-1], -logit.llf / len(y), SAME_FORMULA)


def test_signed_labels():
    X, y = np.c_[[-2, -1, -0.5, 0, 0.5, 1, 2, 3]], [-1, -1, 1, -1, 1, -1, 1, 1]
    model = BatchLogisticRegression(max_iter=40_000, random_state=0).fit(X, y)
    assert_close(
        [*model.intercept_, *model.coef_[0]],
        [-0.34809091639395395, 1.0677913284915046],
        SAME_OPTIMUM,
    )


@pytest.mark.filterwarnings("ignore::pyport.errors.SeparationWarning")
@pytest.mark.parametrize(("rows", "features"), [(100, 3), (100_000, 3), (20, 70)])
def test_each_step_is_the_articles(rows, features):
    (X, y), (X_val, y_val) = blobs(rows, features), blobs(50, features, seed=1)
    rate = 0.1 / rows
    model = BatchLogisticRegression(
        learning_rate=rate, max_iter=5, standardize=False, random_state=2
    )
    model.fit(X, y, X_val, y_val)
    train, held_out = sm.Logit(y, sm.add_constant(X)), sm.Logit(y_val, sm.add_constant(X_val))
    w = np.r_[0, rbase.RandomStream(2).rnorm(features)]
    for costs in zip(model.train_costs_, model.validation_costs_, strict=True):
        assert_close(costs, [-train.loglike(w) / rows, -held_out.loglike(w) / 50], SAME_FORMULA)
        w += rate * train.score(w)
    assert_close([*model.intercept_, *model.coef_[0]], w, SAME_FORMULA)


def test_the_rate_drops_where_the_articles_would_diverge():
    X, y = blobs(100_000, 5, gap=0.3)
    auto, fixed = (
        BatchLogisticRegression(learning_rate=rate, max_iter=100, random_state=0).fit(X, y)
        for rate in ("auto", 0.001)
    )
    assert np.diff(fixed.train_costs_).max() > 0.1
    assert np.diff(auto.train_costs_).max() < SAME_FORMULA
    assert_close(
        auto.coef_[0], sm.Logit(y, sm.add_constant(X)).fit(disp=False).params[1:], SAME_OPTIMUM
    )


def test_held_out_rows_are_checked():
    X, y = blobs(30, 2)
    model = BatchLogisticRegression(max_iter=2)
    assert model.fit(X, y).validation_costs_ is None
    with pytest.raises(ValueError, match="both or neither"):
        model.fit(X, y, X_val=X)
    with pytest.raises(ValueError, match="y_val has the label 2"):
        model.fit(X, y, X, y + 1)
