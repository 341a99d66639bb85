import numpy as np
import pandas as pd
import pytest

from pyport import notebook
from pyport.errors import InputError
from tests.notebook.reference import CLASSIFIERS
from tests.rbase.inputs import uniforms
from tests.support import assert_same, blobs


@pytest.mark.parametrize("features", [1, 3, 10, 130])
def test_sigmoid_equals_r(R, features):
    R.source(CLASSIFIERS)
    X, w = uniforms(61, features), uniforms(features + 1, seed=2)
    r = R("sigmoid(w, X)", w=w, X=X)
    for form in (np.asarray, np.asfortranarray, np.ndarray.tolist, pd.DataFrame):
        assert_same(notebook.sigmoid(w, form(X)), r)


@pytest.mark.parametrize("c0", [1, 0, -1, "Yes", "1", "0", "1.0", True, "TRUE"], ids=repr)
@pytest.mark.parametrize("kind", [int, bool])
def test_cost_compares_targets_with_c0_as_r_does(R, c0, kind):
    R.source(CLASSIFIERS)
    X, y = blobs(500, 3)
    w, targets = np.array([0.1, -1, 2, 0.5]), y.astype(kind)
    r = R("cost(w, X, targets, c0)", w=w, X=X, targets=targets, c0=c0)
    assert_same(notebook.cost(w, X, targets, c0), r)


def test_a_tiny_positive_score_is_not_enough_for_c1(R):
    R.source(CLASSIFIERS)
    X = np.array([[-1], [0], [1e-17], [1e-16], [2e-16], [1e-15], [1]])
    predicted = notebook.predict([0, 1], X, "a", "b").tolist()
    assert predicted == R("predict(c(0, 1), X, 'a', 'b')", X=X).tolist()
    assert predicted[:3] + predicted[-2:] == ["a", "a", "a", "b", "b"]


def test_mismatched_arguments():
    with pytest.raises(InputError, match="w must be 3 finite numbers"):
        notebook.sigmoid([1, 2], [[1, 2]])
    with pytest.raises(InputError, match="T must hold one label for each of 1 rows"):
        notebook.cost([1, 2, 3], [[1, 2]], [0, 1], 1)
    with pytest.raises(InputError, match="row 2 of X is missing"):
        notebook.sigmoid([1, 2], np.array([1, np.nan]))
    with pytest.raises(InputError, match="c1 must be one label"):
        notebook.predict([1, 2], [1], 0, [1, 2])
