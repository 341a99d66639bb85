import numpy as np
import pandas as pd
import pytest

from pyport import notebook
from pyport.errors import InputError
from tests.support import assert_same, blobs


@pytest.mark.parametrize("features", [1, 3, 10, 130])
@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, pd.DataFrame])
def test_sigmoid_equals_r(reference, features, form):
    X, w = blobs(300, features)[0], np.linspace(-1, 1.1, features + 1)
    assert_same(notebook.sigmoid(w, form(X)), reference("sigmoid(w, X)", w=w, X=X))


@pytest.mark.parametrize("c0", [1, 0, -1, "Yes", "1", "0", "1.0", True])
def test_cost_compares_targets_with_c0_as_r_does(reference, c0):
    (X, targets), w = blobs(500, 3), [0.1, -1, 2, 0.5]
    r = reference("cost(w, X, targets, c0)", w=w, X=X, targets=targets, c0=c0)
    assert_same(notebook.cost(w, X, targets, c0), r)


def test_a_tiny_positive_score_is_not_enough_for_c1(reference):
    X = np.array([[-1], [0], [1e-17], [1e-16], [2e-16], [1e-15], [1]])
    predicted = notebook.predict([0, 1], X, "a", "b").tolist()
    assert predicted == reference("predict(c(0, 1), X, 'a', 'b')", X=X).tolist()
    assert predicted[:3] + predicted[-2:] == ["a", "a", "a", "b", "b"]


def test_mismatched_arguments():
    with pytest.raises(InputError, match="w must be 3 finite numbers"):
        notebook.sigmoid([1, 2], [[1, 2]])
    with pytest.raises(InputError, match="T must hold one label for each of 1 rows"):
        notebook.cost([1, 2, 3], [[1, 2]], [0, 1], 1)
