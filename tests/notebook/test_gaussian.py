import math

import numpy as np
import pytest

from pyport import notebook
from pyport.errors import InputError
from tests.notebook.reference import CLASSIFIERS
from tests.support import R_BUILD, assert_same, blobs, table

SQUARE = np.array([[0, 0], [2, 0], [0, 2], [2, 2]], float)
LINE = np.array([[0, 0], [1, 1], [2, 2]], float)
WIDE, WIDE_LABELS = blobs(1400, 600, gap=3)
WIDE = WIDE.round(6)  # The last bits of NumPy's rarest normal draws depend on the C library.

# Training rows and labels, then test rows. Every test row is of class 1, which is c0.
BREAKDOWNS = {
    "one class": (SQUARE, [1] * 4, SQUARE, math.nan),
    "only the other class": (SQUARE, [0] * 4, SQUARE, math.nan),
    "one class, and chol fails": (LINE[:, :1] * [1, 0], [1] * 3, SQUARE, 1),
    "no usable covariance": (LINE[:2], [1, 0], [[0.1, 0]], 1),
    "no usable covariance, at the mean": (LINE[:2], [1, 0], [[0, 0]], 0),
    "chol fails": (np.r_[LINE, LINE + 9] * [1, 0], [1, 1, 1, 0, 0, 0], [[0, 0]], 1),
    "within reach of a density": (np.r_[SQUARE, SQUARE + 9], [1] * 4 + [0] * 4, [[-42, 1]], 0),
    "too far for either density": (np.r_[SQUARE, SQUARE + 9], [1] * 4 + [0] * 4, [[-44, 1]], 1),
    "hundreds of features": (WIDE[:1300], WIDE_LABELS[:1300], WIDE[1301::2] * 1.2, 1),
    "a tie": (np.r_[SQUARE, SQUARE + 4], [1] * 4 + [0] * 4, [[3, 3]], 1),
}


@pytest.mark.parametrize("case", BREAKDOWNS)
def test_breaks_down_as_r_does(R, case):
    R.source(CLASSIFIERS)
    X, y, test, error = BREAKDOWNS[case]
    truth = np.ones(len(test))
    assert_same(notebook.bayesian(X, y, test, truth, 1, 0), error)
    if R_BUILD == "openblas" and case.startswith("no usable covariance"):
        error = math.nan  # Unlike the reference LAPACK, OpenBLAS factors NA without complaint.
    given = {"X": X, "y": np.array(y), "test": np.array(test), "truth": truth}
    assert_same(error, R("as.numeric(bayesian(X, y, test, truth, 1, 0))", **given))


def test_a_class_of_one_row_leaves_the_other_with_a_weight_below_one(R):
    R.source(CLASSIFIERS)
    X, y = np.r_[SQUARE, [[7, 7]]], np.array([1, 1, 1, 1, 0])
    fits = []
    notebook.bayesian(X, y, X, y, 1, 0, on_fit=lambda gaussians, _: fits.append(gaussians))
    covariance = fits[0].covariance
    assert_same(covariance, 0.8 * (4 / 3) * np.eye(2))
    assert_same(covariance, R("gaussian_stages(X, y, X, 1, 0)$covariance", X=X, y=y))


@pytest.mark.parametrize("labels", [("a", "b"), (True, False), (0.5, 2)])
def test_labels_of_any_type_give_one_error(labels):
    X, y = blobs(40, 2)
    named = np.array(labels)[y]
    expected = notebook.bayesian(X, y, X, y, 0, 1)
    assert notebook.bayesian(X, named, X, named.tolist(), *labels) == expected > 0


def test_dataframe_columns_match_by_name():
    train, test = table(40, 2), table(40, 2, seed=1)
    train["x1"], test["x1"] = -train["x1"], -test["x1"]
    errors = [
        notebook.bayesian(train[["x1", "x2"]], train["y"], test[order], test["y"], 1, -1)
        for order in (["x1", "x2"], ["x2", "x1"])
    ]
    assert errors[0] == errors[1] < 0.4


def test_bad_arguments():
    with pytest.raises(InputError, match="row 2 of train_label is 0, but the two classes"):
        notebook.bayesian(SQUARE, [1, 0, 1, 0], SQUARE, [1, 1, 1, 1], 1, -1)
    with pytest.raises(InputError, match="2 columns but test_data has 1"):
        notebook.bayesian(SQUARE, [1, 0, 1, 0], SQUARE[:, 0], [1, 1, 1, 1], 1, 0)
