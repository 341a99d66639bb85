"""A two-class logistic fit as `glm` reports it: against reference levels, with a covariance."""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import Design
from pyport.learners.logistic import maximum as logistic
from pyport.learners.logistic.likelihood import likelihood_of
from pyport.learners.models import Fit, TrainingSet
from pyport.learners.rules import Linear


class Estimates(NamedTuple):
    """For the log-odds of class 1, in the table's units. The intercept is first in each array.

    A term that is a combination of earlier ones has NaN throughout, unless the fit is penalised.
    """

    features: Ints  # The feature of each term after the intercept.
    estimates: Floats
    std_errors: Floats
    covariance: Floats  # The inverse curvature of the cost, with its penalty if it has one.


def logistic_estimates(training: TrainingSet, fit: Fit) -> Estimates:
    """The terms of `fit_model("logistic", training, ...)` for two classes.

    With more terms than rows, there are no standard errors or covariances, and they are NaN.
    """
    design, rule = training.design, fit.rule
    assert isinstance(rule, Linear)
    features = logistic.contrast_features(design)
    terms = logistic.with_intercept(features)
    weights = np.concatenate([rule.intercept, rule.coef[0]])
    # Applied after the contrasts, so that the standard errors of tiny numbers do not overflow.
    is_number = design.layout.is_number[features]
    units = np.concatenate([[1], np.where(is_number, design.scaling.factors[features], 1)])
    estimates = _contrasts(weights, design, features) * units
    if logistic.has_too_many_terms(design):
        unknown = np.broadcast_to(np.nan, (len(terms), len(terms)))
        return Estimates(features, estimates, np.full(len(terms), np.nan), unknown)

    with likelihood_of(design, training.codes, 2) as likelihood:
        likelihood.evaluate(weights[None])
        curvature = likelihood.class_curvatures()[0]
        if fit.penalised:
            fitted = logistic.with_intercept(np.flatnonzero(design.scaling.factors))
            curvature[fitted[1:], fitted[1:]] += logistic.PENALTY
        else:
            fitted = logistic.independent_terms(likelihood.gram(), terms)
    inverse = np.zeros(curvature.shape)
    inverse[np.ix_(fitted, fitted)] = np.linalg.inv(curvature[np.ix_(fitted, fitted)])
    covariance = _contrasts(_contrasts(inverse, design, features).T, design, features)

    aliased = ~np.isin(terms, fitted)
    estimates[aliased] = covariance[aliased] = covariance[:, aliased] = np.nan
    std_errors = np.sqrt(covariance.diagonal()) * units
    with np.errstate(over="ignore"):
        return Estimates(features, estimates, std_errors, covariance * units * units[:, None])


def _contrasts(weights: Floats, design: Design, features: Ints) -> Floats:
    """From weights on the last axis to `glm`'s terms, but with numbers still standardised."""
    scaling = design.scaling
    slopes = weights[..., 1:]
    references = logistic.reference_features(design)
    is_category = references >= 0
    contrasts = slopes - np.where(is_category, slopes[..., references], 0)
    intercept = weights[..., 0] - contrasts @ (scaling.centres * scaling.factors)
    return np.concatenate([intercept[..., None], contrasts[..., features]], axis=-1)
