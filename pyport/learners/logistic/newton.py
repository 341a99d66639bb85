"""Maximising the logistic likelihood, and finding out if it has no maximum.

Near a maximum, both the gain of a Newton step and its change to the scores shrink quickly. Where
there is none, the gain shrinks while each step still moves some row's score by about 1.

The methods are those of Nocedal and Wright, "Numerical Optimization" (2006): line search (chapter
3), Newton steps by conjugate gradients (7.1) and L-BFGS (7.2).
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.logistic.likelihood import Evaluation, Likelihood
from pyport.learners.logistic.separation import weakest_cut
from pyport.learners.logistic.terms import cholesky

_MOST_STEPS = 100  # A maximum takes 5 to 15, and an outlier 2 more for each power of ten.

# These two are the largest change that a step makes to any row's score.
_SETTLED = 1e-5  # After so small a step, the next would be a hundred times smaller or less.
_STILL_MOVING = 0.1

_FLAT = 1e-10  # A gain below this share of the cost is none. R's glm stops at 1e-8.
_FLAT_STEPS = 3  # Near a maximum, the scores settle within this many steps that gain nothing.
_FLAT_GRADIENT = 1e-8  # For each row.

# These two end a run of conjugate gradients.
_ROUGHEST_STEP = 0.1  # The share of the gradient that it may leave unexplained.
_MOST_PRODUCTS = 250

# These two are the probability that two groups of classes give each other, summed over their rows.
_LITTLE_CONFUSION = 5.0  # It is worth fitting one group against the other.
_NO_CONFUSION = 1e-4  # They are apart.


@dataclass(frozen=True)
class Objective:
    """The cost, plus penalty / 2 times the sum of the squared slopes."""

    likelihood: Likelihood
    penalty: float

    def evaluate(self, weights: Floats) -> Evaluation:
        plain = self.likelihood.evaluate(weights)
        pull = self.pull(weights)
        cost = plain.cost + 0.5 * float(np.vdot(pull, weights))
        return plain._replace(cost=cost, gradient=plain.gradient + pull)

    def pull(self, weights: Floats) -> Floats:
        """The penalty's gradient."""
        pull = self.penalty * weights
        pull[..., 0] = 0
        return pull


def without_slopes(likelihood: Likelihood) -> Floats:
    """The best weights that have only intercepts."""
    log_counts = np.log(likelihood.class_counts)
    weights = np.zeros((likelihood.width, 1 + likelihood.design.shape[1]))
    if likelihood.width == 1:
        weights[0, 0] = log_counts[1] - log_counts[0]
    else:
        weights[:, 0] = log_counts - log_counts.mean()
    return weights


class Attempt(NamedTuple):
    weights: Floats
    last_move: Floats  # Where there is no maximum, this points the way that the weights run.
    is_maximum: bool
    is_separated: bool = False  # The weights classify every row, and no penalty holds them.


def lbfgs(objective: Objective, start: Floats) -> Attempt:
    """Try for the maximum without forming the Hessian, which needs a well-conditioned design."""
    from scipy.optimize import minimize  # Slow to load, and few tables need it.

    rows = len(objective.likelihood.design)
    path = [start.ravel()]
    is_separated = False

    def cost_and_gradient(flat: Floats) -> tuple[float, Floats]:
        nonlocal is_separated
        now = objective.evaluate(flat.reshape(start.shape))
        is_separated = objective.penalty == 0 and now.misclassified == 0
        return now.cost / rows, now.gradient.ravel() / rows

    def after_step(flat: Floats) -> None:
        path.append(flat)
        if is_separated:
            raise StopIteration

    options = {"maxfun": _MOST_STEPS, "gtol": _FLAT_GRADIENT, "ftol": 0}
    result = minimize(
        cost_and_gradient,
        path[0],
        method="L-BFGS-B",
        jac=True,
        callback=after_step,
        options=options,
    )
    weights = result.x.reshape(start.shape)
    second_half = weights - path[len(path) // 2].reshape(start.shape)
    is_maximum = result.success and not is_separated
    if is_maximum and objective.penalty == 0:  # The gradient also vanishes as scores run away.
        is_maximum = objective.likelihood.largest_change(second_half) < _STILL_MOVING
    return Attempt(weights, second_half, is_maximum, is_separated)


def newton(objective: Objective, start: Floats, terms: Ints) -> Attempt:
    """Seek the best weights that differ from `start` in these terms."""
    is_penalised = objective.penalty > 0
    weights, step = start.copy(), np.zeros(start.shape)
    now = objective.evaluate(weights)
    tried_cuts: set[bytes] = set()
    flat_steps = 0
    for _ in range(_MOST_STEPS):
        if not is_penalised and _shows_separation(objective, terms, now, tried_cuts):
            break
        solution = _newton_step(objective, terms, now.gradient)
        if not np.isfinite(solution).all():  # Some direction has no curvature left at all.
            break
        step[:, terms] = solution
        change = objective.likelihood.largest_change(step)
        if change < _SETTLED:
            return Attempt(weights + step, step, is_maximum=True)

        rounding = _FLAT * (now.cost + 1)
        flat_steps = flat_steps + 1 if -np.vdot(now.gradient, step) < rounding else 0
        if flat_steps == _FLAT_STEPS:
            return Attempt(weights, step, is_maximum=is_penalised or change <= _STILL_MOVING)

        highest_cost = now.cost + rounding
        while (now := objective.evaluate(weights + step)).cost > highest_cost:
            step /= 2
        weights += step
    is_separated = not is_penalised and now.misclassified == 0
    return Attempt(weights, step, is_maximum=is_penalised, is_separated=is_separated)


def _newton_step(objective: Objective, terms: Ints, gradient: Floats) -> Floats:
    """Solve H step = -gradient for these terms, where H is the Hessian.

    With many classes H is too large to form, so the mean of its diagonal blocks preconditions.
    """
    from scipy.linalg import cho_solve  # Slow to load, and no other model needs it.

    likelihood, width = objective.likelihood, objective.likelihood.width
    curvature = likelihood.mean_curvature()[np.ix_(terms, terms)]
    curvature[np.diag_indices(len(terms))] += objective.pull(np.ones(len(terms)))
    solve = partial(cho_solve, (cholesky(curvature), False), check_finite=False)
    if width == 1:
        return solve(-gradient[0, terms])

    from scipy.sparse.linalg import LinearOperator, cg

    sizes = likelihood.class_counts / likelihood.class_counts.mean()

    def precondition(flat: Floats) -> Floats:
        # A class's block is about in proportion to its rows.
        return _centred(solve(flat.reshape(width, -1).T).T / sizes[:, None])

    def curvature_times(flat: Floats) -> Floats:
        direction = np.zeros(gradient.shape)
        direction[:, terms] = flat.reshape(width, -1)
        product = likelihood.curvature_times(direction) + objective.pull(direction)
        return _centred(product[:, terms])

    shape = (width * len(terms),) * 2
    hessian = LinearOperator(shape, curvature_times, dtype=float)
    inverse = LinearOperator(shape, precondition, dtype=float)
    downhill = _centred(-gradient[:, terms])
    # Far from the maximum, a rough step does as well as an exact one.
    tolerance = min(_ROUGHEST_STEP, np.linalg.norm(downhill) ** 0.5)
    with np.errstate(all="ignore"):
        step, _ = cg(hessian, downhill, M=inverse, rtol=tolerance, maxiter=_MOST_PRODUCTS)
    return step.reshape(width, -1)


def _centred(vectors: Floats) -> Floats:
    """Flat, and less their mean, since adding one vector to every class changes no probability."""
    return (vectors - vectors.mean(axis=0)).ravel()


def _shows_separation(
    objective: Objective, terms: Ints, now: Evaluation, tried_cuts: set[bytes]
) -> bool:
    """Look for signs that there is no maximum, which show long before the steps go flat."""
    if now.misclassified == 0:
        return True
    if objective.likelihood.width == 1:
        return False
    cut = weakest_cut(now.confusion)
    if cut.confusion < _NO_CONFUSION:
        return True
    if cut.confusion > _LITTLE_CONFUSION or cut.in_second_group.tobytes() in tried_cuts:
        return False
    tried_cuts.add(cut.in_second_group.tobytes())
    # If one group of classes against the other has no maximum, the classes have none.
    groups = objective.likelihood.of_groups(cut.in_second_group)
    return not newton(Objective(groups, penalty=0), without_slopes(groups), terms).is_maximum
