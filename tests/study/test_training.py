import numpy as np
import pytest

import pyport
from pyport.errors import InputError
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.support import assert_close, table, xy

FRAME = table(100, 2, labels=("no", "yes")).assign(x2=lambda frame: 50 * frame["x2"] + 1000)


@pytest.mark.parametrize(
    ("name", "covariance"), [("lda", "shared"), ("qda", "per_class"), ("naive-bayes", "diagonal")]
)
def test_the_model_is_refitted_on_all_rows_and_equals_r(R, datasets, name, covariance):
    train, test = datasets["pima"]
    expected = R("posteriors(X, y, new)", X=xy(train)[0], y=xy(train)[1], new=xy(test)[0])
    assert_close(
        pyport.train(train, "type", name).model.predict_proba(test),
        expected[covariance],
        SAME_FORMULA,
    )


@pytest.mark.parametrize("name", ["logistic", "batch"])
def test_named_weights_are_in_the_tables_units(R, name):
    weights = pyport.train(FRAME, model=name, holdout=0).weights
    assert weights.index.tolist() == ["(intercept)", "x1", "x2"]
    assert_close(
        weights["yes"],
        R("glm_weights(X, y == 'yes')", X=xy(FRAME)[0], y=xy(FRAME)[1]),
        SAME_OPTIMUM,
    )


def test_quadratic_models_report_class_means():
    means = pyport.train(FRAME, model="qda", holdout=0).weights
    assert_close(means, FRAME.groupby("y").mean().T, SAME_FORMULA)


@pytest.mark.parametrize(
    ("options", "rows"), [({}, 20), ({"holdout": 7}, 7), ({"holdout": 0.5}, 50)]
)
def test_the_holdout(options, rows):
    result = pyport.train(FRAME, model="batch", **options)
    assert result.holdout_rows == rows
    assert result.costs.shape == (10_000, 2)
    assert [line.get_ydata()[-1] for line in result.plot().axes[0].lines] == result.costs.iloc[
        -1
    ].tolist()


def test_held_out_rows_are_unseen():
    noise = table(100, 70, gap=0)
    result = pyport.train(noise, model="logistic", holdout=50)
    assert result.train_accuracy == 1 > 0.7 > result.holdout_accuracy
    assert "no maximum" in result.remarks[-1]


@pytest.mark.parametrize("holdout", [99, -1, 2.5, np.nan])
def test_an_impossible_holdout(holdout):
    with pytest.raises(InputError, match="holdout must be"):
        pyport.train(FRAME, holdout=holdout)
