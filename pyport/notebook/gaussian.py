"""Cell 3: the Bayesian classifier, two Gaussians with one covariance."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyport import schema
from pyport.checks import Bools, Floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.notebook.features import check_feature_count, feature_columns, feature_matrix
from pyport.notebook.labels import check_label, vector_in_class_0
from pyport.rbase.cholesky import cholesky
from pyport.rbase.density import exponentiate, log_densities
from pyport.rbase.moments import add_covariance, fill_means, transposed
from pyport.schema import Level, TableLike

# The notebook compares densities, and their logs give the same answer sooner unless they are
# nearly tied, or so far from 0 that a density times a prior could underflow or overflow.
_NEAR_TIE = 1e-9
_EXTREME_LOG_DENSITY = 600.0


def bayesian(
    train_data: TableLike,
    train_label: ArrayLike,
    test_data: TableLike,
    test_label: ArrayLike,
    c0: Level,
    c1: Level,
) -> float:
    """Fit two Gaussians with one covariance, and give their test error.

    Parameters
    ----------
    train_data : array_like or DataFrame of shape (rows, features)
        The training rows.
    train_label : array_like of shape (rows,)
        Their labels.
    test_data : array_like or DataFrame of shape (test rows, features)
        The test rows. The columns of two DataFrames are matched by name.
    test_label : array_like of shape (test rows,)
        Their labels.
    c0, c1 : bool, number or str
        The two classes. A tie goes to `c1`.

    Returns
    -------
    float
        The share of test rows that are misclassified, or NaN where R gives NA.

    Raises
    ------
    InputError
        If a feature is not a finite number, a label is neither class, or the shapes do not fit.
    """
    check_label("c0", c0)
    check_label("c1", c1)
    X = feature_matrix(train_data, "train_data")
    check_feature_count(X.shape[1], "train_data")
    test = feature_matrix(test_data, "test_data")
    if test.shape[1] != X.shape[1]:
        raise InputError(f"train_data has {X.shape[1]} columns but test_data has {test.shape[1]}")
    if isinstance(train_data, pd.DataFrame) and isinstance(test_data, pd.DataFrame):
        test_table = schema.raw_table(test_data, "test_data")
        names = test_table.find(map(str, train_data.columns))
        if names != test_table.names:
            test = feature_columns(test_table, names).T

    is_c0 = vector_in_class_0(train_label, len(X), c0, c1, "train_label")
    test_is_c0 = vector_in_class_0(test_label, len(test), c0, c1, "test_label")
    gaussians = TrainingRows(X, is_c0).fit(len(X))
    return error_rate(gaussians.classify(np.ascontiguousarray(test)).predicts_c0, test_is_c0)


def error_rate(predicts_c0: Bools | None, is_c0: Bools) -> float:
    """The share of wrong predictions, or NaN if the predictions are NA."""
    if predicts_c0 is None:
        return math.nan
    return int(np.count_nonzero(predicts_c0 != is_c0)) / len(is_c0)


class Classification(NamedTuple):
    """What the Bayesian classifier makes of some rows."""

    log_densities: Floats  # Of shape (2, rows): under c0, then under c1.
    predicts_c0: Bools | None  # None stands for R's NA.
    underflows: int  # How many rows have two densities of 0, or two of Inf.

    @property
    def densities(self) -> Floats:
        """The densities that the notebook compares, of shape (2, rows)."""
        densities = self.log_densities.copy()
        exponentiate(densities.ravel())
        return densities


class Gaussians(NamedTuple):
    """A fitted Bayesian classifier. Its priors and means are those of c0, then of c1."""

    priors: tuple[float, float]
    means: Floats
    covariance: Floats
    cholesky_factor: Floats | None  # None where R's chol fails.

    def classify(self, X: Floats) -> Classification:
        """Classify the rows of `X` by prior times density."""
        logs = log_densities(X, self.means, self.cholesky_factor)
        if math.isnan(logs[0, 0]) or math.isnan(logs[1, 0]):
            return Classification(logs, predicts_c0=None, underflows=0)
        predicts_c0 = np.empty(len(X), np.bool_)
        underflows = _choose(*self.priors, logs, predicts_c0)
        return Classification(logs, predicts_c0, underflows)

    def linear_weights(self) -> Floats:
        """The same rule as weights for `linear.predicts_c0`, up to rounding and underflow.

        It needs a covariance that has a Cholesky factor.
        """
        assert self.cholesky_factor is not None
        weights = np.empty(1 + len(self.covariance))
        _fill_discriminant(self.means, self.cholesky_factor, weights)
        weights[0] += math.log(self.priors[1] / self.priors[0])
        return weights


class TrainingRows:
    """Training rows split by class once, so that any number of the first rows can be fitted."""

    def __init__(self, X: Floats, is_c0: Bools) -> None:
        self._columns_by_class = transposed(X[is_c0]), transposed(X[~is_c0])
        self._c0_counts = np.cumsum(is_c0)
        self._features = X.shape[1]
        self._scratch = np.empty((self._features, 2))

    def fit(self, size: int) -> Gaussians:
        """Fit the first `size` rows."""
        c0_count = self._c0_counts.item(size - 1)
        counts = c0_count, size - c0_count
        means = np.empty((2, self._features))
        shared = np.zeros((self._features, self._features))
        for k, columns in enumerate(self._columns_by_class):
            if counts[k] > 1:
                weight = pooling_weight(counts[k], size)
                add_covariance(columns, counts[k], weight, means[k], shared)
            fill_means(columns, counts[k], self._scratch, means[k])
        if max(counts) < 2:  # Neither class has a covariance.
            shared.fill(math.nan)
        priors = counts[0] / size, counts[1] / size
        return Gaussians(priors, means, shared, cholesky(shared))


def pooling_weight(count: int, total: int) -> float:
    """A class's weight in the shared covariance: its share of the rows.

    A class of one row has no covariance, and the others do not make up its share.
    """
    return count / total if count > 1 else 0.0


@kernel()
def _choose(prior_0: float, prior_1: float, logs: Floats, predicts_c0: Bools) -> int:
    """Fill `predicts_c0`, and count the rows at which both densities are 0 or both are Inf."""
    log_prior_odds = math.log(prior_0 / prior_1)
    underflows = 0
    for row in range(len(predicts_c0)):
        log_0 = logs[0, row]
        log_1 = logs[1, row]
        log_odds = log_prior_odds + log_0 - log_1
        if abs(log_odds) > _NEAR_TIE and abs(log_0) + abs(log_1) < _EXTREME_LOG_DENSITY:
            predicts_c0[row] = log_odds > 0
            continue
        for_c0 = prior_0 * math.exp(log_0)
        for_c1 = prior_1 * math.exp(log_1)
        predicts_c0[row] = for_c0 > for_c1  # A tie goes to c1.
        if for_c0 == for_c1 and (for_c0 == 0 or for_c0 == math.inf):
            underflows += 1
    return underflows


@kernel()
def _fill_discriminant(means: Floats, root: Floats, weights: Floats) -> None:
    """Solve covariance @ slopes = the difference of the means, and centre the rule between them."""
    slopes = weights[1:]
    for j in range(len(root)):  # Forward substitution.
        value = means[1, j] - means[0, j]
        for k in range(j):
            value -= root[j, k] * slopes[k]
        slopes[j] = value / root[j, j]
    weights[0] = 0.0
    for j in range(len(root) - 1, -1, -1):  # Back substitution.
        value = slopes[j]
        for k in range(j + 1, len(root)):
            value -= root[k, j] * slopes[k]
        slopes[j] = value / root[j, j]
        weights[0] -= slopes[j] * (means[0, j] + means[1, j]) / 2
