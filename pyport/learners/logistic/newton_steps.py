"""Solving H step = -gradient, for the Hessian H of the logistic cost.

Forming H is dear when there are many weights, so the step usually comes from conjugate gradients,
which need only products with H. They are preconditioned by an older or a rougher H, and that is
renewed once they have cost as much as a better one would. A small problem renews it at every step.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.logistic.likelihood import Evaluation, Likelihood

_MOST_PRODUCTS = 250  # In one run of conjugate gradients.
_FEWEST_PRODUCTS = 3  # That a run is expected to take.
_MOST_FACTOR_CELLS = 2**24  # 128 MB, unless there is only one score.
_ROWS_PER_TERM = 10  # With fewer, a factor for each class is dearer to apply than it is worth.

# A run ends when the squared residual has fallen to a share between these two.
_ROUGHEST_RESIDUAL = 0.1
_FINEST_RESIDUAL = 1e-4

_STALE = 3.0  # Once a score has moved this far, an old H may hide a direction that has gone flat.


@dataclass(frozen=True)
class Objective:
    """The penalised cost, as a function of the fitted terms alone."""

    likelihood: Likelihood
    columns: int  # Of the table, which set the work of a pass over it.
    class_counts: Ints
    gram: Floats  # Of the design, with the intercept first.
    terms: Ints  # The columns of the weights that are fitted. The intercept is the first.
    penalty: float  # The cost gains penalty / 2 times the sum of the squared slopes.

    @property
    def width(self) -> int:
        """The number of scores for each row."""
        return 1 if len(self.class_counts) == 2 else len(self.class_counts)

    @cached_property
    def penalties(self) -> Floats:
        """For each column of the weights."""
        penalties = self.penalty * self._is_fitted
        penalties[0] = 0
        return penalties

    @cached_property
    def _is_fitted(self) -> Floats:
        is_fitted = np.zeros(len(self.gram))
        is_fitted[self.terms] = 1
        return is_fitted

    def evaluate(self, weights: Floats) -> Evaluation:
        """`Likelihood.evaluate`, with the penalty."""
        plain = self.likelihood.evaluate(weights)
        pull = self.penalties * weights
        return plain._replace(
            cost=plain.cost + 0.5 * float(np.vdot(pull, weights)),
            gradient=plain.gradient * self._is_fitted + pull,
        )

    def curvature_times(self, direction: Floats) -> Floats:
        """`Likelihood.curvature_times`, with the penalty."""
        plain = self.likelihood.curvature_times(direction)
        return plain * self._is_fitted + self.penalties * direction


class _Prices(NamedTuple):
    """Rough times in nanoseconds, from the shape alone, so that no result depends on a clock."""

    product: float
    one_block: float  # Forming and factorising the part of H for one score.
    by_class: float  # The same for every score. This and the next are infinite if out of reach.
    whole: float

    @classmethod
    def of(cls, objective: Objective) -> "_Prices":
        """The coefficients were measured on one core. Being off by half costs little."""
        rows, columns = int(objective.class_counts.sum()), objective.columns
        width, terms = objective.width, len(objective.terms)
        weights = width * terms
        product = 40_000 + rows * (0.5 * columns + 0.15 * width * columns + 3 * width)
        one_block = 30_000 + rows * (2 * columns + 0.03 * columns**2 + 8) + 0.015 * terms**3
        if width == 1:
            return cls(product, one_block, one_block, one_block)

        by_class = width * one_block
        if width * terms**2 > _MOST_FACTOR_CELLS or rows < _ROWS_PER_TERM * terms:
            by_class = np.inf
        whole = 20_000 * width + rows * (3 * weights + 0.03 * weights**2) + 0.015 * weights**3
        if weights**2 > _MOST_FACTOR_CELLS:
            whole = np.inf
        return cls(product, one_block, by_class, whole)


class _Preconditioner:
    """Cholesky factors of H: of all of it, of each class's block, or of their mean block."""

    def __init__(self, objective: Objective, factors: list[Floats], *, is_whole: bool) -> None:
        self._objective = objective
        self._factors = factors
        self.is_whole = is_whole

    @classmethod
    def of_blocks(cls, objective: Objective, blocks: Floats) -> "_Preconditioner":
        terms = objective.terms
        penalties = objective.penalties[terms]
        factors = [_cholesky(block[terms[:, None], terms], penalties) for block in blocks]
        return cls(objective, factors, is_whole=objective.width == 1)

    @classmethod
    def of_whole(cls, objective: Objective) -> "_Preconditioner":
        width, terms = objective.width, objective.terms
        if width == 1:
            return cls.of_blocks(objective, objective.likelihood.class_curvatures())
        curvature = objective.likelihood.curvature(terms)
        # Adding one vector to every class's weights changes nothing, so H is singular. Any
        # curvature may be put on those directions, as the gradient has no part in them.
        blocks = curvature.reshape(width, len(terms), width, len(terms))
        mean_block = np.einsum("kikj->ij", blocks) / width
        blocks += mean_block[:, None, :] / width
        factor = _cholesky(curvature, np.tile(objective.penalties[terms], width))
        return cls(objective, [factor], is_whole=True)

    def solve(self, residual: Floats) -> Floats:
        """The inverse of the factorised matrix, times an array of the weights' shape."""
        from scipy.linalg.lapack import dpotrs  # Slow to load, and no other model needs it.

        objective, factors = self._objective, self._factors
        parts = residual[:, objective.terms]
        if self.is_whole:
            solved = dpotrs(factors[0], parts.ravel())[0].reshape(parts.shape)
        elif len(factors) == 1:  # A class's block is about in proportion to its rows.
            sizes = objective.class_counts / objective.class_counts.mean()
            solved = dpotrs(factors[0], parts.T)[0].T / sizes[:, None]
        else:
            solved = np.array([dpotrs(*pair)[0] for pair in zip(factors, parts, strict=True)])
        if objective.width > 1:
            solved -= solved.mean(axis=0)
        solution = np.zeros(residual.shape)
        solution[:, objective.terms] = solved
        return solution


class StepSolver:
    """Finds Newton steps, and decides when to renew the preconditioner."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._prices = _Prices.of(objective)
        # At the start all rows have the same probabilities, so the Gram matrix gives H's blocks.
        shares = objective.class_counts / objective.class_counts.sum()
        block = np.mean(shares * (1 - shares)) * objective.gram
        self._preconditioner = _Preconditioner.of_blocks(objective, block[None])
        self._drift = 0.0  # How far the scores have moved since it was made.
        self._last_move = np.inf
        self._spent = 0.0  # On conjugate gradients since it was made.
        self._spent_in_all = 0.0
        self._solved = True

    @property
    def can_be_trusted(self) -> bool:
        """Whether the last step was near enough to Newton's to show that the fit has settled."""
        return self._solved and not self._may_hide_separation

    @property
    def _may_hide_separation(self) -> bool:
        return self._objective.penalty == 0 and self._drift > _STALE

    def note_move(self, change: float) -> None:
        """Record the most that the step taken moved any score."""
        self._drift += change
        self._last_move = change

    def step(self, now: Evaluation) -> Floats:
        """The Newton step from the weights that were last evaluated."""
        renewed = self._renewed_preconditioner()
        if renewed is not None:
            self._preconditioner = renewed
            self._drift = 0.0
            self._spent = 0.0
        if self._preconditioner.is_whole and self._drift == 0:
            self._solved = True
            return self._preconditioner.solve(-now.gradient)
        return self._conjugate_gradients(now)

    def _renewed_preconditioner(self) -> _Preconditioner | None:
        """The best one that is due, if any is."""
        objective, prices = self._objective, self._prices
        next_run = _FEWEST_PRODUCTS * prices.product
        needs_fresh_look = self._may_hide_separation and self._last_move < _STALE / 2
        if self._preconditioner.is_whole:
            has_paid = self._drift > 0 and self._spent + next_run >= prices.whole
            return _Preconditioner.of_whole(objective) if has_paid or needs_fresh_look else None
        if self._spent_in_all + next_run >= prices.whole:
            return _Preconditioner.of_whole(objective)

        if prices.by_class < np.inf:
            if self._spent >= prices.by_class or needs_fresh_look:
                return _Preconditioner.of_blocks(objective, objective.likelihood.class_curvatures())
        elif self._spent >= prices.one_block or needs_fresh_look:
            return _Preconditioner.of_blocks(objective, objective.likelihood.mean_curvature()[None])
        return None

    def _conjugate_gradients(self, now: Evaluation) -> Floats:
        prices = self._prices
        residual = -now.gradient
        direction = self._preconditioner.solve(residual)
        size = float(np.vdot(residual, direction))
        # Far from the maximum, a rough step does as well as an exact one.
        distance = (abs(size) / (now.cost + 1)) ** 0.5
        goal = size * min(max(distance, _FINEST_RESIDUAL), _ROUGHEST_RESIDUAL)
        step = np.zeros(residual.shape)
        for _ in range(int(min(_FEWEST_PRODUCTS + prices.whole / prices.product, _MOST_PRODUCTS))):
            if size <= goal:
                break
            product = self._objective.curvature_times(direction)
            self._spent += prices.product
            self._spent_in_all += prices.product
            curvature = float(np.vdot(direction, product))
            if curvature <= 0:  # Flat, but for rounding.
                break
            step += size / curvature * direction
            residual -= size / curvature * product
            preconditioned = self._preconditioner.solve(residual)
            new_size = float(np.vdot(residual, preconditioned))
            direction = preconditioned + new_size / size * direction
            size = new_size
        self._solved = size <= goal
        return step


def _cholesky(matrix: Floats, penalties: Floats) -> Floats:
    """The upper factor, in Fortran order. The diagonal is raised if rounding leaves it singular."""
    diagonal = matrix.diagonal() + penalties + np.finfo(float).tiny
    lift = np.finfo(float).eps
    while True:
        np.fill_diagonal(matrix, diagonal)
        try:
            return np.asarray(np.linalg.cholesky(matrix).T, np.float64)
        except np.linalg.LinAlgError:
            diagonal = diagonal + lift * diagonal.max()
            lift *= 10
