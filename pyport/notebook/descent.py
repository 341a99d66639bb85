"""The notebook's stochastic gradient descent, which the SGD estimator runs too."""

import math
from functools import partial

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.compiled import kernel, prefetch
from pyport.errors import InputError
from pyport.notebook.linear import probability, scores, squash
from pyport.rbase import RandomStream
from pyport.rbase import long_double as ld
from pyport.rbase.sampling import deal
from pyport.rbase.twister import State

_WORK_PER_CALL = 20_000_000  # Cells read before the kernel lets Python see a Ctrl-C.
_LOOK_AHEAD = 8  # Rows.

# Updates made, position in the pass, learning rate, witness row, slack, and whether it is over.
_Progress = tuple[int, int, float, int, float, bool]


class Descent:
    """One row an update, from uniform weights, reshuffling before each pass.

    It moves the sigmoid towards `targets`, and stops early once the absolute errors against
    `stop_targets` sum to `epsilon` or less.
    """

    def __init__(
        self,
        X: Floats,
        targets: Bools,
        stop_targets: Bools,
        rng: RandomStream,
        *,
        eta: float,
        decay: float,
        epsilon: float,
        max_updates: int,
    ) -> None:
        self.weights = rng.runif(X.shape[1] + 1)
        rows = len(X)
        order, spare = np.arange(rows), np.empty(rows, np.int64)
        problem = X, targets, stop_targets, decay, epsilon, max_updates
        self._advance = partial(
            _descend, self.weights, *problem, rng.state, rng.rejects, order, spare
        )
        self._progress: _Progress = 0, rows, eta, 0, 0.0, False

    @property
    def updates(self) -> int:
        return self._progress[0]

    @property
    def finished(self) -> bool:
        return self._progress[-1]

    def run(self, pause_at: int = 2**63 - 1) -> None:
        """Go on to the end, or until `pause_at` updates are made."""
        while not self.finished and self.updates < pause_at:
            self._progress = self._advance(self._progress, pause_at)
        check_weights(self.weights)


def check_weights(weights: Floats) -> None:
    if not math.isfinite(sum(weights.tolist())):
        raise InputError("the weights overflowed: lower the learning rate or scale the data")


@kernel()
def _descend(
    w: Floats,
    X: Floats,
    targets: Bools,
    stop_targets: Bools,
    decay: float,
    epsilon: float,
    max_updates: int,
    state: State,
    rejection: bool,
    order: Ints,
    spare: Ints,
    progress: _Progress,
    pause_at: int,
) -> _Progress:
    updates, position, eta, witness, slack, _ = progress
    rows, features = X.shape
    work = 0
    while updates < pause_at and work < _WORK_PER_CALL:
        if position == rows:  # Before the stop test, so the last shuffle may go unused.
            deal(state, rejection, order, spare)  # It shuffles the last pass's order.
            for i in range(rows):
                order[i] = spare[i]
            position = 0
        if updates >= max_updates:
            return updates, position, eta, witness, slack, True
        if position + _LOOK_AHEAD < rows:
            ahead = order[position + _LOOK_AHEAD]
            prefetch(targets, ahead)
            for j in range(0, features + 7, 8):
                prefetch(X, ahead * features + j)

        row = order[position]
        score, witness_score = scores(w, X, row, witness)
        sigmoid = squash(score)
        # No error is negative, so any one above epsilon settles the stop test. The witness is
        # the row that settled it last.
        if slack <= 0 and abs(squash(witness_score) - stop_targets[witness]) <= epsilon:
            cost, witness, slack = _survey(w, X, stop_targets, order, epsilon)
            work += rows * (features + 8)
            if cost <= epsilon:
                return updates, position, eta, witness, slack, True

        step = eta * (sigmoid - targets[row])
        w[0] -= step
        for j in range(features):
            w[j + 1] -= step * X[row, j]
        eta *= decay
        slack -= abs(step)
        updates, position, work = updates + 1, position + 1, work + features + 8
    return updates, position, eta, witness, slack, False


@kernel()
def _survey(
    w: Floats, X: Floats, targets: Bools, order: Ints, epsilon: float
) -> tuple[float, int, float]:
    """The cost, cut short at a row that settles the stop test; that row; and the slack.

    The slack is a sum of step sizes that cannot bring the cost down to epsilon: a step s moves
    no score by more than s * reach, and so shrinks no error by more than exp(s * reach).
    """
    total, reach = ld.zero(), 1.0
    for row in order:
        error = abs(probability(w, X, row) - targets[row])
        if error > epsilon:
            return error, row, 0.0
        total = ld.add(total, error)
        squared_length = 1.0
        for j in range(X.shape[1]):
            squared_length += X[row, j] * X[row, j]
        reach = squared_length if squared_length > reach else reach
    cost = ld.to_double(total)
    rounding = 1e-6 * epsilon + len(order) * 2.0**-50
    return cost, order[0], math.log(cost / (epsilon + rounding)) / (2 * reach)
