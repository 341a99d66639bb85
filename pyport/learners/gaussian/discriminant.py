"""Gaussian classes with a shared, a per-class or a diagonal covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyport import limits
from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.learners.design import FEW_FEATURES
from pyport.learners.design.blocks import Matrix, block, check_finite
from pyport.learners.design.scatter import class_moments, deviations, scatter, underflowing_columns
from pyport.learners.gaussian import whitening
from pyport.learners.gaussian.whitening import Whitening
from pyport.learners.gaussian.woodbury import ThinCovariance, whiten_rows
from pyport.learners.rules import Linear, LowRank, Quadratic, Rule

COVARIANCES = ("shared", "per_class", "diagonal")
POOLINGS = ("notebook", "unbiased")


@dataclass(frozen=True)
class GaussianFit:
    rule: Rule
    priors: Floats
    means: Floats
    shrinkage: Floats  # For each covariance.
    source: Floats | list[Floats]  # The covariances or, for wide data, the rows that give them.

    @cached_property
    def covariances(self) -> Floats:
        """Before shrinking. The first axis has length one if shared."""
        if not isinstance(self.source, list):
            return self.source
        cells = len(self.source) * self.means.shape[1] ** 2
        limits.enforce(cells, limits.CELLS, "cells would be in covariance_", "use fewer features")
        return scatter(self.source, diagonal=False)


def check_size(covariance: str, counts: Ints, features: int) -> None:
    """Refuse a fit to classes of these sizes whose matrices would take too much memory."""
    if covariance == "diagonal":
        return
    if _is_wide(covariance, counts, features):
        cells, what = int(counts.sum()) * features, "cells arise from rows times features"
    else:
        matrices = 1 if covariance == "shared" else len(counts)
        cells, what = matrices * features**2, "cells would be in the covariances"
    remedy = "use fewer features, or a diagonal covariance (naive-bayes)"
    limits.enforce(cells, limits.MATRIX_CELLS, what, remedy)


def fit_gaussian(
    X: Matrix,
    codes: Ints,
    covariance: str,
    pooling: str = "unbiased",
    priors: Floats | None = None,
    shrinkage: float | None = None,
) -> GaussianFit:
    """Every code from 0 to the largest must occur. A `shrinkage` of None is automatic."""
    counts = np.bincount(codes)
    check_size(covariance, counts, X.shape[1])
    shared, diagonal = covariance == "shared", covariance == "diagonal"
    freedom = (counts - 1).sum(keepdims=True) if shared else counts - 1
    weights = _scatter_weights(counts, pooling if shared else None)

    source: Floats | list[Floats]
    if _is_wide(covariance, counts, X.shape[1]):
        centred = deviations(block(X, slice(None)), codes, weights)
        means, source = centred.means, centred.groups(pooled=shared)
        variances = scatter(source, diagonal=True)
        with np.errstate(all="ignore"):
            check_finite(variances, X)
    else:
        means, source = class_moments(X, codes, weights, pooled=shared, diagonal=diagonal)
        variances = source if diagonal else source.diagonal(axis1=1, axis2=2)

    within_variances = np.maximum(whitening.pooled(variances, freedom), 0)
    tiny = underflowing_columns(X, within_variances, means)
    if len(tiny):
        raise InputError(f"X[:, {tiny[0]}] holds values too small to square: change their unit")
    columns = whitening.varying_columns(within_variances, means, counts)

    inverse: Whitening | list[ThinCovariance]
    if not len(columns.kept):  # With nothing to go on, the priors decide.
        shape = variances.shape if diagonal else (*variances.shape, 1)
        inverse = Whitening(np.zeros(shape), np.zeros(len(freedom)), np.zeros(len(freedom)))
    elif isinstance(source, list):
        inverse = whiten_rows(source, freedom, columns, shrinkage)
    elif diagonal:
        inverse = whitening.whiten_diagonals(source, freedom, columns, shrinkage)
    else:
        inverse = whitening.whiten_matrices(source, freedom, columns, len(X), shrinkage)

    if priors is None:
        priors = counts / len(codes)
    make_rule = _linear_rule if shared else _quadratic_rule
    rule = make_rule(means, inverse, np.log(priors))
    if isinstance(inverse, Whitening):
        amounts = inverse.shrinkage
    else:
        amounts = np.array([thin.shrinkage for thin in inverse])
    return GaussianFit(rule, priors, means, amounts, source)


def _is_wide(covariance: str, counts: Ints, features: int) -> bool:
    """Whether the covariances are better kept as the rows that give them."""
    if covariance == "diagonal" or features <= FEW_FEATURES:
        return False
    if covariance == "per_class" and features > 2 * counts.max():
        return True
    return bool(features > counts.sum())


def _scatter_weights(counts: Ints, pooling: str | None) -> Floats:
    """What each class's scatter matrix is multiplied by. `pooling` is None if not shared."""
    freedom = counts - 1
    if pooling == "unbiased":
        return np.full(len(counts), 1 / max(freedom.sum(), 1))
    weights = 1 / np.maximum(freedom, 1)
    if pooling == "notebook":
        weights *= np.where(counts > 1, counts / counts.sum(), 0.0)
    return weights


def _linear_rule(
    means: Floats, inverse: Whitening | list[ThinCovariance], log_priors: Floats
) -> Rule:
    """With one covariance, the quadratic terms of the classes' log densities cancel."""
    centre = means.sum(axis=0) / len(means)
    offsets = means - centre
    if isinstance(inverse, Whitening):
        white = offsets @ inverse.transforms[0]
        coef = white @ inverse.transforms[0].T
        distances = np.einsum("kr,kr->k", white, white)
    else:
        coef = inverse[0].solve(offsets)
        distances = np.einsum("kj,kj->k", coef, offsets)
    intercept = log_priors - 0.5 * distances - coef @ centre
    if len(means) == 2:
        return Linear(coef[1:] - coef[:1], intercept[1:] - intercept[:1])
    return Linear(coef, intercept)


def _quadratic_rule(
    means: Floats, inverse: Whitening | list[ThinCovariance], log_priors: Floats
) -> Rule:
    if isinstance(inverse, Whitening):
        transforms = np.ascontiguousarray(inverse.transforms)
        return Quadratic(means, transforms, log_priors - 0.5 * inverse.log_determinants)
    directions, log_determinants = zip(*(thin.inverse() for thin in inverse), strict=True)
    return LowRank(
        means=means,
        scales=np.array([thin.scales for thin in inverse]),
        directions=np.vstack(directions),
        ranks=np.array([len(rows) for rows in directions], np.float64),
        offsets=log_priors - 0.5 * np.array(log_determinants),
    )
