"""Two-class logistic regression as R's `glm` reports it: no penalty, and Wald's tests.

Under separation the likelihood has no maximum. Its limit fits the separated rows perfectly, and is
the usual fit to the others. A term has a finite estimate if those other rows determine it (Geyer
2009, "Likelihood inference in exponential families and directions of recession").
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, stdtr, stdtrit

from pyport import limits
from pyport.checks import Bools, Floats, Ints
from pyport.learners.design import Design, Layout, Scaling
from pyport.learners.design.sums import gram
from pyport.learners.logistic.likelihood import likelihood_of
from pyport.learners.logistic.newton import Objective, newton
from pyport.learners.logistic.terms import Basis, contrast_features, with_intercept
from pyport.threads import row_blocks

_UPPER_TAIL = 0.975  # Of a 95% interval.
_MOST_RUNS = 30  # Of Newton's method. One is usual, and a far outlier takes a few.

# These are log-odds of single rows. Under separation, each step moves some row by about 1.
_NO_CHANGE = 1e-3
_CERTAIN = 20  # Such a row weighs so little that the steps may overlook it.


class GlmFit(NamedTuple):
    """For the log-odds of a true target, in the table's units, with the intercept first.

    An aliased or an unbounded term has NaN for every number. One that rests on too few groups has
    no p-value or interval.
    """

    features: Ints  # The feature of each term after the intercept.
    estimates: Floats
    std_errors: Floats
    p_values: Floats
    low: Floats  # The ends of the 95% interval.
    high: Floats
    is_aliased: Bools  # It is a combination of earlier terms.
    is_unbounded: Bools  # Separation leaves it without a finite estimate.
    separated_rows: int


def fit_glm(
    values: Floats, category_counts: ArrayLike, targets: Bools, groups: Ints | None = None
) -> GlmFit:
    """Fit to complete rows, given as `TrainingSet` takes them. `groups` make the errors robust."""
    layout = Layout(np.asarray(category_counts, np.int64))
    limits.enforce(layout.features, limits.MATRIX_SIDE, "features need estimates", "drop columns")
    design = _uncentred_design(values, layout)
    occurs = np.bincount(design.slots.ravel(), minlength=layout.features) > 0
    features = contrast_features(layout, occurs)
    terms = with_intercept(features)
    signs = np.where(targets, 1.0, -1.0)

    basis = Basis(design, terms)
    unaliased = basis.terms
    rows = np.arange(len(design))  # Those that are not known to be separated.
    start = np.zeros(1 + layout.features)
    while isinstance(outcome := _maximise(basis, signs[rows], start), _Separation):
        rows = rows[~outcome.is_separated]
        if not len(rows):
            break
        basis = Basis(design[rows], unaliased)

    numbers = np.full((5, 1 + layout.features), np.nan)
    if isinstance(outcome, _Maximum):
        finite = basis.determined_terms(np.setdiff1d(unaliased, basis.terms))
        if groups is None:
            errors = _plain_errors(outcome, finite)
        else:
            errors = _robust_errors(outcome, finite, groups, rows, len(unaliased))
        units = np.concatenate([[1], design.scaling.factors])[finite]
        numbers[:, finite] = _wald_tests(outcome.weights[finite], errors, units)

    estimates, std_errors, p_values, low, high = numbers[:, terms]
    is_aliased = ~np.isin(terms, unaliased)
    return GlmFit(
        features=features,
        estimates=estimates,
        std_errors=std_errors,
        p_values=p_values,
        low=low,
        high=high,
        is_aliased=is_aliased,
        is_unbounded=np.isnan(estimates) & ~is_aliased,
        separated_rows=len(design) - len(rows),
    )


def proved_maximum(design: Design, terms: Ints, targets: Bools, start: Floats) -> Floats | None:
    """The best weights for these terms, or None if some rows are proved to be separated."""
    outcome = _maximise(Basis(design, terms), np.where(targets, 1.0, -1.0), start)
    return outcome.weights if isinstance(outcome, _Maximum) else None


def _uncentred_design(values: Floats, layout: Layout) -> Design:
    """`glm`'s own columns. Numbers are brought near 1 by a power of two, which loses nothing."""
    _, exponents = np.frexp(np.abs(layout.numbers_of(values)).max(axis=1))
    factors = np.ones(layout.features)
    factors[layout.number_features] = np.ldexp(1.0, -exponents)
    return Scaling(np.zeros(layout.features), factors, layout).encode(values)


class _Maximum(NamedTuple):
    basis: Basis
    weights: Floats  # On `basis.plain`.
    root: Floats  # Their covariance is root @ root.T.
    residuals: Floats


class _Separation(NamedTuple):
    is_separated: Bools  # For each row. Others may come to light once these are gone.


def _maximise(basis: Basis, signs: Floats, weights: Floats) -> _Maximum | _Separation:
    """Run Newton's method until it settles, or until some rows are proved to be separated."""
    codes = (signs > 0).astype(np.int64)
    for _ in range(_MOST_RUNS):
        with likelihood_of(basis.design, codes, 2) as likelihood:
            start = basis.from_plain(weights)[None]
            attempt = newton(Objective(likelihood, penalty=0), start, basis.terms)
        reached, move = attempt.weights[0], attempt.last_move[0]
        margins = signs * _scores(basis.design, reached)  # The log-odds of each row's own class.
        if margins.min() > 0:
            return _Separation(margins > 0)
        changes = signs * _scores(basis.design, move)
        is_separated = _separated_by(basis.to_plain(move), changes > _NO_CHANGE, basis, signs)
        if is_separated.any():
            return _Separation(is_separated)

        weights = basis.to_plain(reached)
        variances = expit(margins) * expit(-margins)
        basis.reweigh(gram(basis.design, variances))
        if np.abs(changes).max() < _NO_CHANGE:
            break

    is_separated = _separated_by(weights, margins > _CERTAIN, basis, signs)
    if is_separated.any():
        return _Separation(is_separated)
    root = basis.to_plain(basis.inverse_root(gram(basis.design, variances)))
    return _Maximum(basis, weights, root, residuals=signs * expit(-margins))


def _separated_by(direction: Floats, is_gaining: Bools, basis: Basis, signs: Floats) -> Bools:
    """Those gaining rows that still gain once the direction is made to leave all others alone.

    That is a proof of separation, so an outlier, which also keeps the steps long, is not taken.
    """
    while is_gaining.any() and not is_gaining.all():
        others = Basis(basis.plain[np.flatnonzero(~is_gaining)], basis.terms)
        dropped = np.setdiff1d(basis.terms, others.terms)
        exact = others.null_space(dropped) @ direction[dropped]
        still_gains = signs * _scores(basis.plain, exact) > _NO_CHANGE
        if still_gains[is_gaining].all():
            break
        is_gaining = is_gaining & still_gains
    return is_gaining


def _scores(design: Design, weights: Floats) -> Floats:
    return weights[0] + design.times(weights[None, 1:])[0]


class _Errors(NamedTuple):
    standard: Floats
    for_tests: Floats
    freedom: Floats  # Of Student's t, which is the normal distribution if this is infinite.


def _plain_errors(maximum: _Maximum, terms: Ints) -> _Errors:
    errors = np.linalg.norm(maximum.root[terms], axis=1)
    return _Errors(errors, errors, np.full(len(terms), np.inf))


def _robust_errors(maximum: _Maximum, terms: Ints, groups: Ints, rows: Ints, rank: int) -> _Errors:
    """The sandwich estimate (Liang and Zeger 1986), with statsmodels' small-sample factor.

    It is too small for a term that rests on few groups, so each is tested on its effective number
    of groups (Carter, Schnepel and Steigerwald 2017), with an error widened as simulation requires.
    """
    design, residuals = maximum.basis.plain, maximum.residuals
    found, codes = np.unique(groups, return_inverse=True)
    count, codes = len(found), codes[rows]
    row_variances = np.abs(residuals) * (1 - np.abs(residuals))
    covariances = maximum.root[terms] @ maximum.root.T
    variances, effective_groups = np.empty((2, len(terms)))
    for block in row_blocks(len(terms), len(design)):
        influences = design.times(covariances[block, 1:]) + covariances[block, :1]
        for term, influence in enumerate(influences, block.start):
            variances[term] = np.sum(np.bincount(codes, influence * residuals) ** 2)
            parts = np.bincount(codes, influence**2 * row_variances)
            effective_groups[term] = parts.sum() ** 2 / (parts @ parts)

    factor = count / (count - 1) * (len(groups) - 1) / (len(groups) - rank) if count > 1 else np.nan
    errors = np.sqrt(variances * factor)
    freedom = np.where(effective_groups >= 2, effective_groups - 1, np.nan)
    widening = np.sqrt((count - 1) / (count - rank)) if count > rank else np.nan
    return _Errors(errors, errors * widening * effective_groups / freedom, freedom)


def _wald_tests(weights: Floats, errors: _Errors, units: Floats) -> Floats:
    """A row for each of `GlmFit`'s five arrays of numbers."""
    with np.errstate(divide="ignore", invalid="ignore"):  # Groups can leave an error of 0.
        p_values = 2 * stdtr(errors.freedom, -np.abs(weights) / errors.for_tests)
    reach = stdtrit(errors.freedom, _UPPER_TAIL) * errors.for_tests
    low, high = (weights - reach) * units, (weights + reach) * units
    return np.array([weights * units, errors.standard * units, p_values, low, high])
