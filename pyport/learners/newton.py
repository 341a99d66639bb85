"""Newton's method for the logistic likelihood, which also finds out if it has no maximum.

Each step solves H step = -gradient for the Hessian H. Forming H is dear when there are many
weights, so the step usually comes from conjugate gradients, which need only products with H. They
are preconditioned by an older H, which is renewed once they have cost as much as a new one would.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrs

from pyport.checks import Floats, Ints
from pyport.learners.likelihood import Evaluation, Likelihood
from pyport.learners.separation import classes_fall_apart

_MOST_STEPS = 100  # A maximum takes 5 to 15, and up to 50 if there are extreme outliers.
_MOST_HALVINGS = 40
_MOST_PRODUCTS = 250  # In one run of conjugate gradients.
_MOST_WEIGHTS_TOGETHER = 4000  # In a whole Hessian of several classes, which is then 128 MB.

# These three are changes in a row's score.
_SETTLED = 1e-5  # After so small a step, the next would be a hundred times smaller or less.
_STILL_MOVING = 0.5  # Under separation every exact step moves some score by this or more.
_STALE = 3.0  # After this much, an old Hessian may hide a direction that has become flat.

_FLAT = 1e-10  # A gain below this share of the cost is none. R's glm stops at 1e-8.
_FLAT_STEPS = 3  # Near a maximum, the scores settle within this many steps that gain nothing.
_COST_ROUNDING = 1e-13
_SUFFICIENT_GAIN = 1e-4  # Armijo's condition: this share of what the slope promises.


class Problem(NamedTuple):
    likelihood: Likelihood
    rows: int
    columns: int  # Of the table, which set the work of a pass over it.
    class_counts: Ints
    gram: Floats  # Of the design, with the intercept first.
    terms: Ints  # The columns of the weights that are fitted. The intercept is the first.
    penalty: float  # The cost gains penalty / 2 times the sum of the squared slopes.


def maximise(problem: Problem) -> Floats | None:
    """The weights of greatest likelihood, or None if there is no maximum."""
    objective = _Objective(problem)
    weights = objective.start()
    now = objective.evaluate(weights)
    solver = _StepSolver(objective)
    flat_steps = 0
    for _ in range(_MOST_STEPS):
        step = solver.step(now)
        gain = -float(np.vdot(now.gradient, step))
        change = problem.likelihood.largest_change(step)
        if change < _SETTLED and solver.can_be_trusted:
            return weights + step
        flat_steps = flat_steps + 1 if gain < _FLAT * (now.cost + 1) else 0
        if flat_steps >= _FLAT_STEPS:
            if problem.penalty == 0 and change > _STILL_MOVING:
                return None
            if solver.can_be_trusted:  # Only rounding keeps the scores from settling.
                return weights

        length, now = _line_search(objective, weights, step, now.cost, gain)
        weights += length * step
        solver.note_move(length * change)
        if problem.penalty == 0 and _is_separated(now):
            return None
    return None if problem.penalty == 0 else weights


def _is_separated(now: Evaluation) -> bool:
    if now.misclassified == 0:
        return True
    return len(now.confusion) > 2 and classes_fall_apart(now.confusion)


class _Objective:
    """The penalised cost, as a function of the fitted terms alone."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.fitted = np.zeros(len(problem.gram))
        self.fitted[problem.terms] = 1
        self.penalties = problem.penalty * self.fitted
        self.penalties[0] = 0

    def start(self) -> Floats:
        """The best weights that have no slopes."""
        log_counts = np.log(self.problem.class_counts)
        if len(log_counts) == 2:
            intercepts = log_counts[1:] - log_counts[0]
        else:
            intercepts = log_counts - log_counts.mean()
        weights = np.zeros((len(intercepts), len(self.fitted)))
        weights[:, 0] = intercepts
        return weights

    def evaluate(self, weights: Floats) -> Evaluation:
        plain = self.problem.likelihood.evaluate(weights)
        pull = self.penalties * weights
        return plain._replace(
            cost=plain.cost + 0.5 * float(np.vdot(pull, weights)),
            gradient=plain.gradient * self.fitted + pull,
        )

    def curvature_times(self, direction: Floats) -> Floats:
        plain = self.problem.likelihood.curvature_times(direction)
        return plain * self.fitted + self.penalties * direction


def _line_search(
    objective: _Objective, weights: Floats, step: Floats, cost: float, gain: float
) -> tuple[float, Evaluation]:
    """Halve the step until it lowers the cost. Returns its length, and the evaluation there."""
    length = 1.0
    trial = objective.evaluate(weights + step)
    for _ in range(_MOST_HALVINGS):
        if trial.cost <= cost - _SUFFICIENT_GAIN * length * gain + _COST_ROUNDING * (cost + 1):
            break
        length /= 2
        trial = objective.evaluate(weights + length * step)
    return length, trial


class _Prices(NamedTuple):
    """Rough times in nanoseconds, from the shape alone, so that no result depends on a clock."""

    product: float
    class_curvatures: float
    curvature: float

    @classmethod
    def of(cls, problem: Problem, width: int) -> "_Prices":
        rows, columns, terms = problem.rows, problem.columns, len(problem.terms)
        weights = width * terms
        product = 40_000 + rows * (0.5 * columns + 0.15 * width * columns + 3 * width)
        one_class = 30_000 + rows * (2 * columns + 0.03 * columns**2 + 8) + 0.015 * terms**3
        whole = 20_000 * width + rows * (3 * weights + 0.03 * weights**2) + 0.015 * weights**3
        if width == 1:
            whole = one_class
        elif weights > _MOST_WEIGHTS_TOGETHER:
            whole = np.inf
        return cls(product, width * one_class, whole)


class _StepSolver:
    """Finds Newton steps, and decides when to renew its Cholesky factors of the Hessian."""

    def __init__(self, objective: _Objective) -> None:
        problem = objective.problem
        self._objective = objective
        self._terms = problem.terms
        shares = problem.class_counts / problem.rows
        variances = shares * (1 - shares)
        if len(shares) == 2:
            variances = variances[:1]
        self._width = len(variances)
        self._prices = _Prices.of(problem, self._width)

        # At the start all rows have the same probabilities, so the Gram matrix gives the Hessian.
        self._factors = self._factors_by_class(variances[:, None, None] * problem.gram)
        self._is_whole = self._width == 1  # Whether the factors are of the whole Hessian.
        self._drift = 0.0  # How far the scores have moved since the factors were made.
        self._last_move = np.inf
        self._spent = 0.0  # On conjugate gradients since the factors were made.
        self._spent_in_all = 0.0
        self._solved = True

    @property
    def can_be_trusted(self) -> bool:
        """Whether the last step was near enough to Newton's to show that the fit has settled."""
        return self._solved and not self._may_hide_separation

    @property
    def _may_hide_separation(self) -> bool:
        return self._objective.problem.penalty == 0 and self._drift > _STALE

    def note_move(self, change: float) -> None:
        self._drift += change
        self._last_move = change

    def step(self, now: Evaluation) -> Floats:
        self._renew_if_due()
        if self._is_whole and self._drift == 0:
            self._solved = True
            return self._precondition(-now.gradient)
        return self._conjugate_gradients(now)

    def _renew_if_due(self) -> None:
        prices, likelihood = self._prices, self._objective.problem.likelihood
        expected = 3 * prices.product  # The least that another run is likely to cost.
        ending = self._may_hide_separation and self._last_move < _STALE / 2
        if self._is_whole:
            whole = self._drift > 0 and (ending or self._spent + expected >= prices.curvature)
        else:
            whole = self._spent_in_all + expected >= prices.curvature
        by_class = not self._is_whole and (ending or self._spent >= prices.class_curvatures)

        if whole and self._width > 1:
            self._factors = [self._whole_factor(likelihood.curvature(self._terms))]
            self._is_whole = True
        elif whole or by_class:
            self._factors = self._factors_by_class(likelihood.class_curvatures())
        else:
            return
        self._drift = 0.0
        self._spent = 0.0

    def _factors_by_class(self, curvatures: Floats) -> list[Floats]:
        terms = self._terms
        penalties = self._objective.penalties[terms]
        return [_cholesky(matrix[terms[:, None], terms], penalties) for matrix in curvatures]

    def _whole_factor(self, curvature: Floats) -> Floats:
        # Adding one vector to every class's weights changes nothing, so H is singular. Any
        # curvature may be put on those directions, as the gradient has no part in them.
        width, terms = self._width, self._terms
        blocks = curvature.reshape(width, len(terms), width, len(terms))
        mean_block = np.einsum("kikj->ij", blocks) / width
        blocks += mean_block[:, None, :] / width
        return _cholesky(curvature, np.tile(self._objective.penalties[terms], width))

    def _precondition(self, residual: Floats) -> Floats:
        parts = residual[:, self._terms].reshape(len(self._factors), -1)
        for part, factor in zip(parts, self._factors, strict=True):
            part[:], _ = dpotrs(factor, part)
        solution = np.zeros(residual.shape)
        solution[:, self._terms] = parts.reshape(self._width, -1)
        if self._width > 1:
            solution -= solution.mean(axis=0)
        return solution

    def _conjugate_gradients(self, now: Evaluation) -> Floats:
        residual = -now.gradient
        direction = self._precondition(residual)
        size = float(np.vdot(residual, direction))
        # Far from the maximum a rough step does as well as an exact one.
        goal = size * np.clip(np.sqrt(abs(size) / (now.cost + 1)), 1e-4, 0.1)
        step = np.zeros(residual.shape)
        most_products = min(_MOST_PRODUCTS, 3 + self._prices.curvature / self._prices.product)
        for _ in range(int(most_products)):
            if size <= goal:
                break
            product = self._objective.curvature_times(direction)
            self._spent += self._prices.product
            self._spent_in_all += self._prices.product
            curvature = float(np.vdot(direction, product))
            if curvature <= 0:  # Flat, but for rounding.
                break
            step += size / curvature * direction
            residual -= size / curvature * product
            preconditioned = self._precondition(residual)
            new_size = float(np.vdot(residual, preconditioned))
            direction = preconditioned + new_size / size * direction
            size = new_size
        self._solved = size <= goal
        return step


def _cholesky(matrix: Floats, penalties: Floats) -> Floats:
    """The upper factor, in Fortran order. The diagonal is raised if rounding leaves it singular."""
    diagonal = matrix.diagonal() + penalties + np.finfo(float).tiny
    lift = 1e-15
    while True:
        np.fill_diagonal(matrix, diagonal)
        try:
            return np.asarray(np.linalg.cholesky(matrix).T, np.float64)
        except np.linalg.LinAlgError:
            diagonal = diagonal + lift * diagonal.max()
            lift *= 10
