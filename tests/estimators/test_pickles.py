"""What a pickle gives away, and that the pickles of earlier releases still open."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.stats import ortho_group
from sklearn.base import clone

from pyport import BayesianClassifier
from pyport.learners.models import fit_model
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.learners.samples import of_matrix
from tests.support import assert_close, blobs

every_kind = pytest.mark.parametrize("kind", ["shared", "per_class", "diagonal", "lda", "qda"])
X, Y = blobs(60, 400, gap=0.1)
TABLES = {
    "plain": X,
    "one huge column": X * np.r_[1e12, np.ones(399)],
    "repeated rows": np.r_[X[:56], X[:4]],
}


def arrays_in_pickle(value):
    arrays = []

    class Collector(pickle.Pickler):
        def persistent_id(self, part):
            if isinstance(part, np.ndarray):
                arrays.append(part)

    Collector(io.BytesIO()).dump(value)
    return arrays


def closest_to_a_row(arrays, rows, labels):
    """The greatest correlation of a centred row with any stored vector, in any stored units."""
    features = rows.shape[1]
    centred = rows - np.array([rows[labels == k].mean(axis=0) for k in (0, 1)])[labels]
    vectors = np.vstack(
        [
            np.moveaxis(array, array.shape.index(features), -1).reshape(-1, features)
            for array in arrays
            if features in array.shape
        ]
    )
    spreads = centred.std(axis=0)
    guesses = np.vstack([vectors / spreads, vectors, vectors * spreads])
    with np.errstate(invalid="ignore"):  # Some are 0 throughout.
        correlations = np.corrcoef(centred / spreads, guesses)
    return np.nanmax(np.abs(correlations[: len(rows), len(rows) :]))


def with_the_same_moments(rows, labels):
    """Other rows, which give each class the same mean and covariance."""
    others = rows.copy()
    for k in (0, 1):
        own = rows[labels == k]
        contrasts = null_space(np.ones((1, len(own))))
        turn = contrasts @ ortho_group.rvs(len(own) - 1, random_state=k) @ contrasts.T
        others[labels == k] = own.mean(axis=0) + turn @ own
    return others


def stored(kind, rows):
    if kind in ("lda", "qda"):  # What a model file holds.
        return list(fit_model(kind, of_matrix(rows, Y), 1).predictor.parameters().values())
    return arrays_in_pickle(BayesianClassifier(covariance=kind).fit(rows, Y))


@every_kind
@pytest.mark.parametrize("table", ["plain", "one huge column"])
def test_nothing_stored_resembles_an_ordinary_row(kind, table):
    rows = TABLES[table]
    assert closest_to_a_row([rows - rows.mean(axis=0)], rows, Y) > 0.95
    assert closest_to_a_row(stored(kind, rows), rows, Y) < 0.8


@every_kind
@pytest.mark.parametrize("table", TABLES)
def test_what_is_stored_tells_no_more_than_the_means_and_covariances(kind, table):
    rows = TABLES[table]
    others = with_the_same_moments(rows, Y)
    assert closest_to_a_row([others - others.mean(axis=0)], rows, Y) < 0.8
    for ours, theirs in zip(stored(kind, rows), stored(kind, others), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=SAME_OPTIMUM, atol=SAME_OPTIMUM)


def released(version):
    """Estimators that this release fitted and pickled, with their data and their answers."""
    return pickle.loads((Path(__file__).parent / "pickles" / f"{version}.pickle").read_bytes())


@pytest.mark.parametrize(("version", "count"), [("0.1.0", 5), ("0.2.0", 7)])
def test_the_pickles_of_a_release_open_whole(version, count):
    cases = released(version)
    assert len(cases) == count
    for case in cases:
        model = pickle.loads(pickle.dumps(case["estimator"]))
        assert_close(model.predict_log_proba(case["new"]), case["log_probabilities"], SAME_FORMULA)
        if isinstance(model, BayesianClassifier):
            refitted = clone(model).fit(case["X"], case["y"])
            assert_close(model.covariance_, refitted.covariance_, SAME_FORMULA)


def test_an_old_pickle_loses_its_rows_when_it_is_opened():
    for case in released("0.2.0")[-2:]:
        arrays = arrays_in_pickle(case["estimator"])
        assert closest_to_a_row(arrays, case["X"], case["y"]) < 0.95
