"""Gaussian classes with a shared, a per-class or a diagonal covariance."""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.blocks import Features
from pyport.learners.moments import class_moments
from pyport.learners.rules import Linear, Quadratic
from pyport.learners.whitening import whiten
from pyport.notebook.gaussian import pooling_weight

COVARIANCES = ("shared", "per_class", "diagonal")
POOLINGS = ("notebook", "unbiased")


class GaussianFit(NamedTuple):
    rule: Linear | Quadratic
    priors: Floats
    means: Floats
    covariances: Floats  # Before shrinking. The first axis has length one if shared.
    shrinkage: Floats


def fit_gaussian(
    X: Features,
    codes: Ints,
    covariance: str,
    pooling: str = "unbiased",
    priors: Floats | None = None,
    shrinkage: float | None = None,
) -> GaussianFit:
    """Every code from 0 to the largest must occur. A `shrinkage` of None is automatic."""
    counts, shared = np.bincount(codes), covariance == "shared"
    freedom = counts - 1
    weights = 1 / np.maximum(freedom, 1)
    if shared:
        freedom = freedom.sum(keepdims=True)
        if pooling == "notebook":
            weights *= [pooling_weight(count, len(codes)) for count in counts.tolist()]
        else:
            weights[:] = 1 / max(freedom[0], 1)
    means, covariances = class_moments(
        X, codes, weights, pooled=shared, diagonal=covariance == "diagonal"
    )
    transforms, log_determinants, amounts = whiten(covariances, freedom, means, counts, shrinkage)

    priors = counts / len(codes) if priors is None else priors
    rule = (
        _linear_rule(means, transforms[0], np.log(priors))
        if shared
        else Quadratic(
            means, np.ascontiguousarray(transforms), np.log(priors) - 0.5 * log_determinants
        )
    )
    return GaussianFit(rule, priors, means, covariances, amounts)


def _linear_rule(means: Floats, transform: Floats, log_priors: Floats) -> Linear:
    """The article's closed form: with one covariance, the quadratic terms cancel."""
    centre = means.sum(axis=0) / len(means)
    white = (means - centre) @ transform
    coef = white @ transform.T
    intercept = log_priors - 0.5 * np.einsum("kr,kr->k", white, white) - coef @ centre
    if len(means) == 2:
        return Linear(coef[1:] - coef[:1], intercept[1:] - intercept[:1])
    return Linear(coef, intercept)
