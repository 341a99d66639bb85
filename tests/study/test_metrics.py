import numpy as np
import pytest
from sklearn import metrics as theirs

from pyport.study.validation.metrics import Predictions, all_scores, auc_values


def _case(classes, rows=200):
    """Probabilities with ties, zeros and ones."""
    rng = np.random.default_rng(classes)
    truth = rng.integers(classes, size=rows)
    votes = rng.poisson(0.5 + np.eye(classes)[truth]) + np.eye(classes)[0] * (truth == 1)[:, None]
    votes[votes.sum(axis=1) == 0] = 1
    return truth, votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("classes", "event"), [(2, 1), (2, 0), (4, None), (4, 2)])
def test_the_scores_equal_scikit_learns(classes, event):
    truth, probabilities = _case(classes)
    if event is None:
        auc = theirs.roc_auc_score(truth, probabilities, multi_class="ovr")
    else:
        auc = theirs.roc_auc_score(truth == event, probabilities[:, event])
    error = theirs.zero_one_loss(truth, probabilities.argmax(axis=1))
    scores = all_scores(Predictions.from_probabilities(probabilities, event), truth)
    assert scores == pytest.approx([error, auc, theirs.log_loss(truth, probabilities)], rel=1e-12)


def test_the_rows_values_give_the_jackknifes_variance_of_auc():
    truth, probabilities = _case(2)
    values = auc_values(Predictions.from_probabilities(probabilities, 1), truth)
    left_out = [
        theirs.roc_auc_score(np.delete(truth, row), np.delete(probabilities[:, 1], row))
        for row in range(200)
    ]
    assert values.var(ddof=1) / 200 == pytest.approx(199 * np.var(left_out), rel=0.03)


@pytest.mark.parametrize(("truth", "event"), [([1, 1], None), ([1, 1], 1), ([0, 1], 2)])
def test_auc_needs_both_sides(truth, event):
    predictions = Predictions.from_probabilities(np.full((2, 3), 1 / 3), event)
    assert np.isnan(auc_values(predictions, np.array(truth))).all()
