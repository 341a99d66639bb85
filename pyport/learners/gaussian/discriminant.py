"""Gaussian classes with a shared, a per-class or a diagonal covariance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyport import limits
from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.learners.design import FEW_FEATURES
from pyport.learners.design.blocks import Matrix, block, check_finite
from pyport.learners.design.scatter import (
    class_moments,
    deviations,
    scatter,
    underflowing_columns,
    unit_factors,
)
from pyport.learners.gaussian import whitening
from pyport.learners.gaussian.whitening import Whitening
from pyport.learners.gaussian.woodbury import LowRankInverse, principal_factor, whiten_factors
from pyport.learners.rules import Linear, LowRank, Quadratic, Rule

COVARIANCES = ("shared", "per_class", "diagonal")
POOLINGS = ("notebook", "unbiased")


@dataclass(frozen=True)
class GaussianFit:
    rule: Rule
    priors: Floats
    means: Floats
    shrinkage: Floats  # For each covariance.
    spreads: Floats | list[Floats]  # The covariances or, for wide data, a factor of each.

    def covariances(self) -> Floats:
        """Before shrinking. The first axis has length one if shared."""
        if not isinstance(self.spreads, list):
            return self.spreads
        cells = len(self.spreads) * self.means.shape[1] ** 2
        limits.enforce(cells, limits.CELLS, "cells would be in covariance_", "use fewer features")
        return scatter(self.spreads, diagonal=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from 0.2.0 has `source`, which for wide data is the centred training rows."""
        if "source" in state:
            spreads = state.pop("source")
            if isinstance(spreads, list):
                units = unit_factors(scatter(spreads, diagonal=True).sum(axis=0), state["means"][0])
                spreads = [principal_factor(rows, units) for rows in spreads]
            state.pop("covariances", None)  # Its cache would hide the method.
            state["spreads"] = spreads
        vars(self).update(state)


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

    spreads: Floats | list[Floats]
    if _is_wide(covariance, counts, X.shape[1]):
        centred = deviations(block(X, slice(None)), codes, weights)
        means, spreads = centred.means, centred.groups(pooled=shared)
        variances = scatter(spreads, diagonal=True)
        with np.errstate(all="ignore"):
            check_finite(variances, X)
    else:
        means, spreads = class_moments(X, codes, weights, pooled=shared, diagonal=diagonal)
        variances = spreads if diagonal else spreads.diagonal(axis1=1, axis2=2)

    within_variances = np.maximum(whitening.pooled(variances, freedom), 0)
    tiny = underflowing_columns(X, within_variances, means)
    if len(tiny):
        raise InputError(f"X[:, {tiny[0]}] holds values too small to square: change their unit")
    columns = whitening.varying_columns(within_variances, means, counts)

    if isinstance(spreads, list):
        spreads = [principal_factor(rows, columns.target_units) for rows in spreads]

    inverse: Whitening | LowRankInverse
    if not len(columns.kept):  # With nothing to go on, the priors decide.
        shape = variances.shape if diagonal else (*variances.shape, 1)
        inverse = Whitening(np.zeros(shape), np.zeros(len(freedom)), np.zeros(len(freedom)))
    elif isinstance(spreads, list):
        inverse = whiten_factors(spreads, freedom, columns, shrinkage)
    elif diagonal:
        inverse = whitening.whiten_diagonals(spreads, freedom, columns, shrinkage)
    else:
        inverse = whitening.whiten_matrices(spreads, freedom, columns, len(X), shrinkage)

    if priors is None:
        priors = counts / len(codes)
    make_rule = _linear_rule if shared else _quadratic_rule
    rule = make_rule(means, inverse, np.log(priors))
    return GaussianFit(rule, priors, means, inverse.shrinkage, spreads)


def _is_wide(covariance: str, counts: Ints, features: int) -> bool:
    """Whether the covariances are better kept as factors, which have a row for each row."""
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


def _linear_rule(means: Floats, inverse: Whitening | LowRankInverse, log_priors: Floats) -> Rule:
    """With one covariance, the quadratic terms of the classes' log densities cancel."""
    centre = means.sum(axis=0) / len(means)
    offsets = means - centre
    coef = inverse.solve(offsets)
    distances = np.einsum("kj,kj->k", coef, offsets)
    intercept = log_priors - 0.5 * distances - coef @ centre
    if len(means) == 2:
        return Linear(coef[1:] - coef[:1], intercept[1:] - intercept[:1])
    return Linear(coef, intercept)


def _quadratic_rule(means: Floats, inverse: Whitening | LowRankInverse, log_priors: Floats) -> Rule:
    offsets = log_priors - 0.5 * inverse.log_determinants
    if isinstance(inverse, Whitening):
        return Quadratic(means, inverse.transforms, offsets)
    ranks = np.array([len(directions) for directions in inverse.directions], np.float64)
    return LowRank(means, inverse.scales, np.vstack(inverse.directions), ranks, offsets)
