"""The notebook's stochastic gradient descent, which the SGD estimator runs too.

Before every update the notebook sums the absolute errors of all rows, and stops if this cost is
epsilon or less. Two shortcuts give the same answer without visiting every row every time:

- No error is negative, so one row with an error above epsilon proves that the cost is too high.
  That row is the *witness*. It is tried first, until its error has become small.
- If every error is small but their sum is still too high, the weights must move some way before
  the sum can reach epsilon. The test is skipped until the steps add up to that *safe distance*.
"""

import math
from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.compiled import kernel, prefetch
from pyport.errors import InputError
from pyport.notebook.linear import inverse_logit, two_scores
from pyport.rbase import long_double as ld
from pyport.rbase.sampling import deal
from pyport.rbase.stream import RandomStream, generator_of
from pyport.rbase.twister import State

_WORK_PER_CALL = 20_000_000  # Cells read before the kernel returns, so that Python sees a Ctrl-C.
_WORK_PER_ROW = 8  # A sigmoid takes about as long as reading this many cells.
_PREFETCH_ROWS = 8  # Shuffled rows defeat the processor's own prefetching.
_CELLS_PER_CACHE_LINE = 8
_NEVER = 2**63 - 1

# What rounding can hide in a cost: a share of epsilon, and an amount for each row.
_RELATIVE_ROUNDING = 1e-6
_ROUNDING_PER_ROW = 2.0**-50


class Schedule(NamedTuple):
    """How far each update goes, and when the updates end."""

    eta: float  # The first learning rate.
    decay: float  # Multiplies the learning rate after each update.
    epsilon: float  # Stop once the cost is this or less.
    max_updates: int


class _Progress(NamedTuple):
    updates: int
    position: int  # In the present pass.
    eta: float
    witness: int
    safe_distance: float
    finished: bool


class Descent:
    """Updates `weights` in place, from one row of `X` at a time, reshuffling before each pass.

    It moves the sigmoid towards `targets`, and stops early once the absolute errors against
    `stop_targets` sum to the schedule's epsilon or less. The weights start with the intercept.
    """

    def __init__(
        self,
        weights: Floats,
        X: Floats,
        targets: Bools,
        stop_targets: Bools,
        rng: RandomStream,
        schedule: Schedule,
    ) -> None:
        self.weights = weights
        self._X, self._targets, self._stop_targets = X, targets, stop_targets
        self._order = np.arange(len(X))  # Of the rows in the present pass.
        self._next_order = np.empty(len(X), np.int64)
        self._generator = generator_of(rng)
        self._schedule = schedule
        self._progress = _Progress(
            updates=0,
            position=len(X),
            eta=schedule.eta,
            witness=0,
            safe_distance=0.0,
            finished=False,
        )

    @property
    def updates(self) -> int:
        """How many updates have been made."""
        return self._progress.updates

    @property
    def finished(self) -> bool:
        """Whether the stop test or the limit on updates has ended the descent."""
        return self._progress.finished

    def run(self, pause_at: int = _NEVER) -> None:
        """Go on to the end, or until `pause_at` updates have been made in all."""
        while not self.finished and self.updates < pause_at:
            # Named tuples cross into a kernel slowly, and crash on the way out during a Ctrl-C.
            progress = _descend(
                self.weights,
                self._X,
                self._targets,
                self._stop_targets,
                self._order,
                self._next_order,
                self._generator.state,
                self._generator.rejection,
                self._schedule.decay,
                self._schedule.epsilon,
                self._schedule.max_updates,
                self._progress[:],
                pause_at,
            )
            self._progress = _Progress(*progress)
        check_weights(self.weights)


def check_weights(weights: Floats) -> None:
    """Raise InputError if the weights have overflowed."""
    if not math.isfinite(sum(weights.tolist())):
        raise InputError("the weights overflowed: lower the learning rate or scale the data")


@kernel()
def _descend(
    weights: Floats,
    X: Floats,
    targets: Bools,
    stop_targets: Bools,
    order: Ints,
    next_order: Ints,
    state: State,
    rejection: bool,
    decay: float,
    epsilon: float,
    max_updates: int,
    progress: tuple[int, int, float, int, float, bool],
    pause_at: int,
) -> tuple[int, int, float, int, float, bool]:
    updates, position, eta, witness, safe_distance, finished = progress
    rows, features = X.shape
    work = 0
    while updates < pause_at and work < _WORK_PER_CALL:
        # The notebook shuffles before it tests for the end, so its last shuffle may go unused.
        if position == rows:
            deal(state, rejection, order, next_order)  # It shuffles the last pass's order.
            for i in range(rows):
                order[i] = next_order[i]
            position = 0
        if updates >= max_updates:
            finished = True
            break

        if position + _PREFETCH_ROWS < rows:
            coming = order[position + _PREFETCH_ROWS]
            prefetch(targets, coming)
            for j in range(0, features + _CELLS_PER_CACHE_LINE - 1, _CELLS_PER_CACHE_LINE):
                prefetch(X, coming * features + j)

        row = order[position]
        score, witness_score = two_scores(weights, X, row, witness)
        sigmoid = inverse_logit(score)

        if safe_distance <= 0:
            witness_error = abs(inverse_logit(witness_score) - stop_targets[witness])
            if witness_error <= epsilon:
                test = _stop_test(weights, X, stop_targets, order, epsilon)
                if test.passed:
                    finished = True
                    break
                witness = test.witness
                safe_distance = test.safe_distance
                work += rows * (features + _WORK_PER_ROW)

        step = eta * (sigmoid - targets[row])
        weights[0] -= step
        for j in range(features):
            weights[j + 1] -= step * X[row, j]
        eta *= decay
        safe_distance -= abs(step)
        updates += 1
        position += 1
        work += features + _WORK_PER_ROW
    return updates, position, eta, witness, safe_distance, finished


class _StopTest(NamedTuple):
    passed: bool
    witness: int
    safe_distance: float


@kernel(inner=True)
def _stop_test(
    weights: Floats, X: Floats, targets: Bools, order: Ints, epsilon: float
) -> _StopTest:
    """Sum the errors in the notebook's order, but give up at the first row that is a witness."""
    total = ld.zero()
    largest_squared_norm = 1.0
    for i in range(len(order)):
        row = order[i]
        score, _ = two_scores(weights, X, row, row)
        error = abs(inverse_logit(score) - targets[row])
        if error > epsilon:
            return _StopTest(False, row, 0.0)
        total = ld.add(total, error)

        squared_norm = 1.0  # The intercept's share.
        for j in range(X.shape[1]):
            squared_norm += X[row, j] * X[row, j]
        if squared_norm > largest_squared_norm:
            largest_squared_norm = squared_norm

    # A step of size s moves no score by more than s times the largest squared norm, and moving a
    # score by t divides its error by exp(t) at most. Half the resulting bound is taken, for safety.
    cost = ld.to_double(total)
    rounding = _RELATIVE_ROUNDING * epsilon + _ROUNDING_PER_ROW * len(order)
    safe_distance = math.log(cost / (epsilon + rounding)) / (2 * largest_squared_norm)
    return _StopTest(cost <= epsilon, order[0], safe_distance)
