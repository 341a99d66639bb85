"""Cell 3: the Bayesian classifier, two Gaussians with one covariance."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyport import rbase, schema
from pyport.checks import Bools, Floats, check_hook
from pyport.errors import InputError
from pyport.notebook.features import Checked, check_feature_count, feature_columns, feature_matrix
from pyport.notebook.labels import check_label, vector_in_class_0
from pyport.rbase.cholesky import cholesky
from pyport.rbase.density import exponentiate, log_densities
from pyport.schema import Level, TableLike


def bayesian(
    train_data: TableLike | Checked,
    train_label: ArrayLike | Checked,
    test_data: TableLike | Checked,
    test_label: ArrayLike | Checked,
    c0: Level,
    c1: Level,
    *,
    on_fit: Callable[["Gaussians", "Classification"], object] | None = None,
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
    on_fit : callable, optional
        Is called with the fit and its classification of the test rows, as a `Step` holds them.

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
    check_hook("on_fit", on_fit)
    X = feature_matrix(train_data, "train_data")
    check_feature_count(X.shape[1], "train_data")
    test = _test_rows(test_data, train_data, X.shape[1])
    is_c0 = vector_in_class_0(train_label, len(X), c0, c1, "train_label")
    test_is_c0 = vector_in_class_0(test_label, len(test), c0, c1, "test_label")

    classes = X.compress(is_c0, axis=0), X.compress(~is_c0, axis=0)
    priors = len(classes[0]) / len(X), len(classes[1]) / len(X)
    means = np.array([rbase.col_means(rows) for rows in classes])
    covariance = np.zeros((X.shape[1], X.shape[1]))
    for prior, rows in zip(priors, classes, strict=True):
        if len(rows) > 1:  # A class of one row has no covariance, and its share goes unused.
            covariance += prior * rbase.var(rows)
    if all(len(rows) < 2 for rows in classes):
        covariance.fill(math.nan)

    gaussians = Gaussians(priors, means, covariance, cholesky(covariance))
    classification = gaussians.classify(test)
    if on_fit is not None:
        on_fit(gaussians, classification)
    return error_rate(classification.predicts_c0, test_is_c0)


class Classification(NamedTuple):
    """What the Bayesian classifier makes of some rows."""

    densities: Floats  # Of shape (2, rows): under c0, then under c1.
    predicts_c0: Bools | None  # None stands for R's NA.


class Gaussians(NamedTuple):
    """A fitted Bayesian classifier. Its priors and means are those of c0, then of c1."""

    priors: tuple[float, float]
    means: Floats
    covariance: Floats
    cholesky_factor: Floats | None  # None where R's chol fails.

    def classify(self, X: Floats) -> Classification:
        """Classify the rows of `X` by prior times density. A tie goes to c1."""
        densities = log_densities(X, self.means, self.cholesky_factor)  # dmvnorm, for both means.
        exponentiate(densities.ravel())
        if math.isnan(densities[0, 0]) or math.isnan(densities[1, 0]):
            return Classification(densities, predicts_c0=None)
        for_c0 = self.priors[0] * densities[0]
        for_c1 = self.priors[1] * densities[1]
        return Classification(densities, predicts_c0=for_c0 > for_c1)


def error_rate(predicts_c0: Bools | None, is_c0: Bools) -> float:
    """The share of wrong predictions, or NaN if the predictions are NA."""
    if predicts_c0 is None:
        return math.nan
    return int(np.count_nonzero(predicts_c0 != is_c0)) / len(is_c0)


def _test_rows(test_data: TableLike | Checked, train_data: object, features: int) -> Floats:
    """The test rows, with their columns in the order of the training rows'."""
    test = feature_matrix(test_data, "test_data")
    if test.shape[1] != features:
        raise InputError(f"train_data has {features} columns but test_data has {test.shape[1]}")
    if isinstance(train_data, pd.DataFrame) and isinstance(test_data, pd.DataFrame):
        table = schema.raw_table(test_data, "test_data")
        test = feature_columns(table, table.find(map(str, train_data.columns))).T
    return np.ascontiguousarray(test)
