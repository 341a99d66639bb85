"""Logistic regression by maximum likelihood, as R's `glm`; multinomial for more than two classes.

Where the likelihood has no maximum, the fit is penalised instead.
"""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import FEW_FEATURES, Design
from pyport.learners.logistic.likelihood import likelihood_of
from pyport.learners.logistic.newton import Objective, lbfgs, newton, without_slopes
from pyport.learners.logistic.separation import columns_lacking_a_class
from pyport.learners.logistic.terms import contrast_features, independent_terms, with_intercept
from pyport.learners.rules import Linear

PENALTY = 1.0  # On standardised numbers and 0/1 categories, this is scikit-learn's default, C=1.
PENALTY_IN_WORDS = (
    "a ridge penalty of half the sum of the squared weights on the standardised features "
    "(scikit-learn's C=1)"
)


class LogisticFit(NamedTuple):
    rule: Linear
    penalised: bool
    lacking_columns: list[int]  # Those with a value that some class never has.


def fit_logistic(design: Design, codes: Ints) -> LogisticFit:
    """Every code from 0 to the largest must occur."""
    classes = int(codes.max()) + 1
    lacking = columns_lacking_a_class(design, codes, classes)
    if len(_contrast_terms(design)) > len(design):
        space = design.row_space
        # Rows that span all that centred rows can are separable whatever their classes.
        separable = space.coordinates.shape[1] >= len(design) - 1 or bool(lacking)
        weights, penalised = _fit(Design.of(space.coordinates), codes, classes, separable)
        weights = np.hstack([weights[:, :1], space.expand(weights[:, 1:])])
    else:
        weights, penalised = _fit(design, codes, classes, bool(lacking))

    # Centring a column's weights changes no score, but a category that training never saw then
    # scores as a missing one does, and not as the reference level.
    slopes = weights[:, 1:]
    slopes -= design.layout.column_totals(slopes * design.scaling.centres)
    slopes[:, design.scaling.factors == 0] = 0
    return LogisticFit(Linear.from_weights(weights), penalised, lacking)


class _Solution(NamedTuple):
    weights: Floats
    penalised: bool


def _fit(design: Design, codes: Ints, classes: int, separable: bool) -> _Solution:
    penalties = [PENALTY] if separable else [0, PENALTY]
    with likelihood_of(design, codes, classes) as likelihood:
        start = without_slopes(likelihood)
        for penalty in penalties:
            objective = Objective(likelihood, penalty)
            # With many columns, one Newton step costs more than all of L-BFGS usually does.
            if design.layout.columns > FEW_FEATURES:
                attempt = lbfgs(objective, start)
                start = attempt.weights
                if attempt.is_maximum:
                    break
                if attempt.is_separated:
                    continue
            terms = _free_terms(objective)
            attempt = newton(objective, start, terms)
            if attempt.is_maximum:
                break
            # To Newton's method, one very far outlier looks like a few separated rows.
            if classes == 2 and not attempt.is_separated:
                from pyport.learners.logistic.glm import proved_maximum  # Slow to load.

                weights = proved_maximum(design, terms, codes == 1, attempt.weights[0])
                if weights is not None:
                    return _Solution(weights[None], penalised=False)
    return _Solution(attempt.weights, penalised=penalty > 0)


def _free_terms(objective: Objective) -> Ints:
    design = objective.likelihood.design
    if objective.penalty:  # It treats a column's categories alike, so it needs no reference level.
        return with_intercept(np.flatnonzero(design.scaling.factors))
    return independent_terms(objective.likelihood.gram(), _contrast_terms(design))


def _contrast_terms(design: Design) -> Ints:
    return with_intercept(contrast_features(design.layout, occurs=design.scaling.centres > 0))
