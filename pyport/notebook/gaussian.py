"""Cell 3: the Bayesian classifier, two Gaussians with one covariance."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyport import columns
from pyport.checks import Bools, Floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.notebook.arguments import feature_matrix, in_class_0, label_series
from pyport.rbase.cholesky import factor
from pyport.rbase.density import LANES, fill_densities
from pyport.rbase.moments import fill_covariance, fill_means, transposed


def bayesian(
    train_data: ArrayLike,
    train_label: ArrayLike,
    test_data: ArrayLike,
    test_label: ArrayLike,
    c0: Any,
    c1: Any,
) -> float:
    """The share of test rows that are misclassified, or NaN where R gives NA."""
    X, names = feature_matrix(train_data, "train_data"), None
    if isinstance(train_data, pd.DataFrame) and isinstance(test_data, pd.DataFrame):
        test_frame = columns.as_frame(test_data, "test_data")
        names = columns.find_columns(test_frame, list(map(str, train_data.columns)), "test_data")
    test = feature_matrix(test_data, "test_data", names)
    if (width := test.shape[1] if names is None else np.shape(test_data)[1]) != X.shape[1]:
        raise InputError(f"train_data has {X.shape[1]} columns but test_data has {width}")
    is_c0, test_is_c0 = (
        in_class_0(label_series(labels, len(rows), name), c0, c1, name)
        for labels, rows, name in (
            (train_label, X, "train_label"),
            (test_label, test, "test_label"),
        )
    )
    return error_rate(Classes(X, is_c0).fit(len(X)).classify(test).predicts_c0, test_is_c0)


def error_rate(predicts_c0: Bools | None, is_c0: Bools) -> float:
    if predicts_c0 is None:
        return math.nan
    return int(np.count_nonzero(predicts_c0 != is_c0)) / len(is_c0)


class Classification(NamedTuple):
    densities: Floats  # (2, rows)
    predicts_c0: Bools | None  # None stands for R's NA.
    underflows: int  # Rows at which both densities are 0, or both Inf.


class Gaussians(NamedTuple):
    """A fitted model. Pairs run over c0 and c1."""

    priors: tuple[float, float]
    means: Floats
    covariance: Floats
    root: Floats
    clearance: float  # The least share of a feature's variance that those before it leave over.

    def classify(self, X: Floats) -> Classification:
        densities, predicts_c0 = np.empty((2, len(X))), np.empty(len(X), np.bool_)
        model = *self.priors, self.means, self.root, self.clearance >= 0
        underflows = _classify(X, *model, np.empty((X.shape[1], LANES)), densities, predicts_c0)
        undefined = math.isnan(densities[0, 0] + densities[1, 0])
        return Classification(densities, None if undefined else predicts_c0, underflows)


class Classes:
    """Training rows split by class, so that any number of the first rows can be fitted."""

    def __init__(self, X: Floats, is_c0: Bools) -> None:
        self._columns = transposed(X[is_c0]), transposed(X[~is_c0])
        self._c0_counts = np.cumsum(is_c0)

    def fit(self, size: int) -> Gaussians:
        count = self._c0_counts.item(size - 1)
        counts, features = (count, size - count), len(self._columns[0])
        means, square = np.empty((2, features)), (features, features)
        covariance, root = np.zeros(square), np.empty(square)
        clearance = _fit(self._columns, counts, means, covariance, root)
        return Gaussians((counts[0] / size, counts[1] / size), means, covariance, root, clearance)


@kernel()
def pooling_weight(count: int, total: int) -> float:
    """A class's weight in the shared covariance: its share of the rows.

    A class of one row has no covariance, and the others do not make up its share.
    """
    return count / total if count > 1 else 0.0


@kernel()
def _fit(
    classes: tuple[Floats, Floats],
    counts: tuple[int, int],
    means: Floats,
    shared: Floats,
    root: Floats,
) -> float:
    """Fill the last three arguments, and return the clearance: -1 where R's `chol` fails."""
    features, pooled = len(shared), counts[0] > 1 or counts[1] > 1
    for k in range(2):
        weight = pooling_weight(counts[k], counts[0] + counts[1])
        if weight > 0:
            fill_covariance(classes[k], counts[k], means[k], root)
        for i in range(features):
            for j in range(features):
                shared[i, j] += weight * root[i, j] if weight > 0 else 0.0 if pooled else math.nan
        fill_means(classes[k], counts[k], False, means[k])
    if not factor(shared, root):
        return -1.0
    clearance = 1.0
    for j in range(features):
        left_over = root[j, j] * root[j, j] / shared[j, j]
        clearance = left_over if left_over < clearance else clearance
    return clearance


@kernel()
def _classify(
    X: Floats,
    prior_0: float,
    prior_1: float,
    means: Floats,
    root: Floats,
    definite: bool,
    scratch: Floats,
    densities: Floats,
    predicts_c0: Bools,
) -> int:
    for k in range(2):
        fill_densities(X, means[k], root, definite, False, scratch, densities[k])
    underflows = 0
    for i in range(len(X)):
        for_c0, for_c1 = prior_0 * densities[0, i], prior_1 * densities[1, i]
        predicts_c0[i] = for_c0 > for_c1  # A tie goes to c1.
        underflows += (for_c0 == for_c1) & ((for_c0 == 0) | (for_c0 == math.inf))
    return underflows
