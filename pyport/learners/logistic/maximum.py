"""Logistic regression by maximum likelihood, as R's `glm`; multinomial for more than two classes.

Where the likelihood has no maximum, the fit is penalised instead.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import Design
from pyport.learners.gaussian.whitening import NO_VARIANCE
from pyport.learners.logistic.likelihood import likelihood_of
from pyport.learners.logistic.newton import maximise
from pyport.learners.logistic.newton_steps import Objective
from pyport.learners.logistic.separation import columns_lacking_a_class
from pyport.learners.rules import Linear

PENALTY = 1.0  # On standardised numbers and 0/1 categories, this is scikit-learn's default, C=1.
PENALTY_IN_WORDS = (
    "a ridge penalty of half the sum of the squared weights on the standardised features "
    "(scikit-learn's C=1)"
)


class LogisticFit(NamedTuple):
    rule: Linear
    penalised: bool
    lacking_columns: list[
        int
    ]  # Those with a value that some class never has, if that is the cause.


def fit_logistic(design: Design, codes: Ints) -> LogisticFit:
    """Every code from 0 to the largest must occur."""
    counts = np.bincount(codes)
    lacking = columns_lacking_a_class(design, codes, len(counts))
    if has_too_many_terms(design):
        space = design.row_space
        # Rows that span all that centred rows can are separable whatever their classes.
        separable = space.coordinates.shape[1] >= len(design) - 1
        reduced = Design.of(space.coordinates)
        weights, penalised = _fit(reduced, codes, counts, separable or bool(lacking))
        weights = np.hstack([weights[:, :1], space.expand(weights[:, 1:])])
    else:
        weights, penalised = _fit(design, codes, counts, bool(lacking))

    # Centring a column's weights changes no score, but a category that training never saw then
    # scores as a missing one does, and not as the reference level.
    slopes = weights[:, 1:]
    slopes -= design.layout.column_totals(slopes * design.scaling.centres)
    slopes[:, design.scaling.factors == 0] = 0
    return LogisticFit(Linear.from_weights(weights), penalised, lacking)


def has_too_many_terms(design: Design) -> bool:
    """Whether there are more weights than rows to determine them."""
    return 1 + len(contrast_features(design)) > len(design)


def reference_features(design: Design) -> Ints:
    """For each feature, the first category of its column that some row has; -1 for a number."""
    layout = design.layout
    positions = np.arange(layout.features)
    occurring = np.where(design.scaling.centres > 0, positions, layout.features - 1)
    firsts = np.repeat(np.minimum.reduceat(occurring, layout.starts), layout.widths)
    return np.where(layout.is_number, -1, firsts)


def contrast_features(design: Design) -> Ints:
    """The features that `glm` has a term for: numbers, and categories other than the reference."""
    is_reference = reference_features(design) == np.arange(design.layout.features)
    occurs = design.scaling.centres > 0
    return np.flatnonzero(design.layout.is_number | (occurs & ~is_reference))


def independent_terms(gram: Floats, terms: Ints) -> Ints:
    """The terms that are not combinations of earlier ones. `glm` gives the others NA."""
    terms = terms[gram.diagonal()[terms] > 0]
    lengths = np.sqrt(gram.diagonal()[terms])
    correlation = gram[terms[:, None], terms] / lengths / lengths[:, None]
    try:
        if np.linalg.cholesky(correlation).diagonal().min() ** 2 > NO_VARIANCE:
            return terms
    except np.linalg.LinAlgError:
        pass

    # Cholesky's method, passing over each column that the earlier ones explain.
    factor = np.zeros(correlation.shape)
    for j in range(len(terms)):
        unexplained = correlation[j:, j] - factor[j:, :j] @ factor[j, :j]
        if unexplained[0] > NO_VARIANCE:
            factor[j:, j] = unexplained / np.sqrt(unexplained[0])
    return terms[factor.diagonal() > 0]


def with_intercept(features: Ints) -> Ints:
    """The columns of the weights for the intercept and these features."""
    return np.concatenate([[0], 1 + features])


def _fit(design: Design, codes: Ints, counts: Ints, separable: bool) -> tuple[Floats, bool]:
    """The weights, and whether they are penalised."""
    with likelihood_of(design, codes, len(counts)) as likelihood:
        gram = likelihood.gram()
        # The penalty treats a column's categories alike, so it needs no reference level.
        penalised = Objective(
            likelihood,
            columns=design.layout.columns,
            class_counts=counts,
            gram=gram,
            terms=with_intercept(np.flatnonzero(design.scaling.factors)),
            penalty=PENALTY,
        )
        if not separable:
            terms = independent_terms(gram, with_intercept(contrast_features(design)))
            weights = maximise(replace(penalised, terms=terms, penalty=0.0))
            if weights is not None:
                return weights, False
        weights = maximise(penalised)
        assert weights is not None
        return weights, True
