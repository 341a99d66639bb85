"""Newton's method for the logistic likelihood, which also finds out if it has no maximum.

Near a maximum, both the gain of a step and its change to the scores shrink quickly. Where there is
none, the gain shrinks while each step still moves some row's score by about 1.
"""

from dataclasses import replace

import numpy as np

from pyport.checks import Bools, Floats
from pyport.learners.logistic.likelihood import Evaluation
from pyport.learners.logistic.newton_steps import Objective, StepSolver
from pyport.learners.logistic.separation import weakest_split

_MOST_STEPS = 100  # A maximum takes 5 to 15, and up to 50 if there are extreme outliers.

# These two are the largest change that a step makes to any row's score.
_SETTLED = 1e-5  # After so small a step, the next would be a hundred times smaller or less.
_STILL_MOVING = 0.5

_FLAT = 1e-10  # A gain below this share of the cost is none. R's glm stops at 1e-8.
_FLAT_STEPS = 3  # Near a maximum, the scores settle within this many steps that gain nothing.

# These two are the probability that two groups of classes give each other, summed over their rows.
_LITTLE_CONFUSION = 5.0  # It is worth fitting one group against the other.
_NO_CONFUSION = 1e-4  # They are apart.

_MOST_HALVINGS = 40
_SUFFICIENT_GAIN = 1e-4  # Armijo's condition: this share of what the slope promises.


def maximise(objective: Objective) -> Floats | None:
    """The weights of greatest likelihood, or None if there is no maximum."""
    may_have_none = objective.penalty == 0
    weights = _without_slopes(objective)
    now = objective.evaluate(weights)
    solver = StepSolver(objective)
    watch = _SeparationWatch(objective)
    flat_steps = 0
    for _ in range(_MOST_STEPS):
        step = solver.step(now)
        gain = -float(np.vdot(now.gradient, step))
        change = objective.likelihood.largest_change(step)
        if change < _SETTLED and solver.can_be_trusted:
            return weights + step

        flat_steps = flat_steps + 1 if gain < _FLAT * (now.cost + 1) else 0
        if flat_steps >= _FLAT_STEPS:
            if may_have_none and change > _STILL_MOVING:
                return None
            if solver.can_be_trusted:  # Only rounding keeps the scores from settling.
                return weights

        length, now = _line_search(objective, weights, step, now.cost, gain)
        weights += length * step
        solver.note_move(length * change)
        if may_have_none and watch.sees_separation(now):
            return None
    return None if may_have_none else weights


def _without_slopes(objective: Objective) -> Floats:
    """The best weights that have only intercepts."""
    log_counts = np.log(objective.class_counts)
    weights = np.zeros((objective.width, len(objective.gram)))
    if objective.width == 1:
        weights[0, 0] = log_counts[1] - log_counts[0]
    else:
        weights[:, 0] = log_counts - log_counts.mean()
    return weights


def _line_search(
    objective: Objective, weights: Floats, step: Floats, cost: float, gain: float
) -> tuple[float, Evaluation]:
    """Halve the step until it lowers the cost. Returns its length, and the evaluation there."""
    length = 1.0
    trial = objective.evaluate(weights + step)
    rounding = _FLAT * (cost + 1)
    for _ in range(_MOST_HALVINGS):
        if trial.cost <= cost - _SUFFICIENT_GAIN * length * gain + rounding:
            break
        length /= 2
        trial = objective.evaluate(weights + length * step)
    return length, trial


class _SeparationWatch:
    """Looks for signs that there is no maximum, which show long before the steps go flat."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._tried: set[bytes] = set()

    def sees_separation(self, now: Evaluation) -> bool:
        if now.misclassified == 0:
            return True
        if self._objective.width == 1:
            return False
        split = weakest_split(now.confusion)
        if split.confusion < _NO_CONFUSION:
            return True
        if split.confusion > _LITTLE_CONFUSION or split.in_second_group.tobytes() in self._tried:
            return False
        self._tried.add(split.in_second_group.tobytes())
        return self._are_separable(split.in_second_group)

    def _are_separable(self, in_second_group: Bools) -> bool:
        """If one group of classes against the other has no maximum, the classes have none."""
        objective = self._objective
        second_rows = objective.class_counts[in_second_group].sum()
        counts = np.array([objective.class_counts.sum() - second_rows, second_rows])
        likelihood = objective.likelihood.of_groups(in_second_group)
        return maximise(replace(objective, likelihood=likelihood, class_counts=counts)) is None
