import numpy as np
import pytest
from sklearn import metrics

import pyport
from pyport.errors import InputError
from pyport.parity.tolerance import SAME_FORMULA
from tests.support import assert_close, table, xy

FRAME = table(100, 2, labels=("no", "yes")).assign(x2=lambda frame: 50 * frame["x2"] + 1000)


@pytest.mark.parametrize(
    ("name", "covariance"), [("lda", "shared"), ("qda", "per_class"), ("naive-bayes", "diagonal")]
)
def test_the_model_is_refitted_on_all_rows_and_equals_r(R, datasets, name, covariance):
    train, test = datasets["pima"]
    R.source("../../r_reference/judges.R")
    expected = R("posteriors(X, y, new)", X=xy(train)[0], y=xy(train)[1], new=xy(test)[0])
    assert_close(
        pyport.train(train, "type", name).model.predict_proba(test),
        expected[covariance],
        SAME_FORMULA,
    )


@pytest.mark.parametrize("positive", ["no", "yes"])
@pytest.mark.parametrize("name", ["lda", "logistic", "notebook-sgd"])
def test_the_weights_are_the_saved_models_in_the_tables_units(name, positive):
    result = pyport.train(FRAME, model=name, positive=positive)
    assert result.weights.index.tolist() == ["(intercept)", "x1", "x2"]
    intercept, *slopes = result.weights[positive]
    probabilities = result.model.predict_proba(FRAME)[:, result.model.classes.index(positive)]
    assert_close(1 / (1 + np.exp(-intercept - xy(FRAME)[0] @ slopes)), probabilities, 1e-12)
    predicted = result.model.predict(FRAME, threshold=0.2)
    assert (predicted == positive).tolist() == (probabilities >= 0.2).tolist()


def test_quadratic_models_report_class_means():
    means = pyport.train(FRAME, model="qda").weights
    assert_close(means, FRAME.groupby("y").mean().T, SAME_FORMULA)


def test_the_scores_and_the_confusion_matrix_equal_scikit_learns():
    frame = table(100, 2, labels=("a", "b", "c"))
    result = pyport.train(frame, holdout=0)
    truth, predicted = frame["y"], result.model.predict(frame)
    probabilities = result.model.predict_proba(frame)
    assert result.scores.loc["lda"].tolist() == pytest.approx(
        [
            metrics.zero_one_loss(truth, predicted),
            metrics.roc_auc_score(truth, probabilities, multi_class="ovr"),
            metrics.log_loss(truth, probabilities),
        ]
    )
    baseline = metrics.log_loss(truth, [[0.34, 0.33, 0.33]] * 100)
    assert result.scores.loc["majority"].tolist() == pytest.approx([0.66, 0.5, baseline])
    assert (
        result.confusion.to_numpy().tolist() == metrics.confusion_matrix(truth, predicted).tolist()
    )
    assert result.train_accuracy == metrics.accuracy_score(truth, predicted)
    assert result.holdout_accuracy is None


@pytest.mark.parametrize(
    ("options", "rows"),
    [({}, 20), ({"holdout": 7}, 7), ({"holdout": 0.5}, 50), ({"holdout": 1}, 1)],
)
def test_the_holdout(options, rows):
    result = pyport.train(FRAME, model="batch", **options)
    assert result.holdout_rows == result.confusion.to_numpy().sum() == rows
    assert result.costs.shape == (10_000, 2)
    last_points = [line.get_ydata()[-1] for line in result.plot().axes[0].lines]
    assert last_points == result.costs.iloc[-1].tolist()
    assert f"Scores on {rows} held-out row" in str(result)


def test_held_out_rows_are_unseen():
    result = pyport.train(table(100, 70, gap=0), model="logistic", holdout=50)
    assert result.train_accuracy == 1 > 0.7 > result.holdout_accuracy
    assert "no maximum" in result.remarks[-1]


@pytest.mark.parametrize("holdout", [99, -1, 2.5, np.nan])
def test_an_impossible_holdout(holdout):
    with pytest.raises(InputError, match="holdout must be"):
        pyport.train(FRAME, holdout=holdout)
