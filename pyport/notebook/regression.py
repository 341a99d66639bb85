"""Cell 4: logistic regression by stochastic gradient descent."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyport import defaults
from pyport.checks import Bools, Floats, Ints, whole_number
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.notebook.features import Checked, feature_matrix
from pyport.notebook.kernels import cost_is_low, inverse_logit, prefetch_row, reshuffle, two_scores
from pyport.notebook.labels import check_label, targets_of_cost, vector_in_class_0
from pyport.notebook.settings import check_descent
from pyport.rbase.stream import RandomStream, generator_of
from pyport.rbase.twister import State
from pyport.schema import Level, TableLike


def logistic(
    train_data: TableLike | Checked,
    train_label: ArrayLike | Checked,
    train_len: int,
    c0: Level,
    epsilon: float,
    eta: float,
    tau_max: int,
    *,
    rng: RandomStream,
) -> Floats:
    """Learn weights by stochastic gradient descent, from a uniform random start.

    Parameters
    ----------
    train_data : array_like or DataFrame of shape (rows, features)
        The training rows.
    train_label : array_like of shape (rows,)
        Their labels, of two classes at most.
    train_len : int
        How many of the first rows to use.
    c0 : bool, number or str
        The class that the weights do not model.
    epsilon : float
        The descent stops early once `cost` is this or less.
    eta : float
        The first learning rate. It shrinks by a factor of 0.999 after each update.
    tau_max : int
        One more than the most updates.
    rng : RandomStream
        Gives the start and the shuffles, and advances as R's stream does.

    Returns
    -------
    ndarray of shape (1 + features,)
        The weights, intercept first. Their sigmoid is the probability of the other class than `c0`.

    Raises
    ------
    InputError
        If a feature is not a finite number, there is a third class, a setting is out of range, or
        the weights overflow.
    """
    check_label("c0", c0)
    check_descent(epsilon, eta, tau_max)
    if not isinstance(rng, RandomStream):
        raise InputError(f"rng must be an rbase.RandomStream, not {type(rng).__name__}")
    rows = feature_matrix(train_data, "train_data")
    size = whole_number("train_len", train_len, 1, len(rows))
    is_c0 = vector_in_class_0(train_label, len(rows), c0, None, "train_label")

    X = np.ascontiguousarray(rows[:size])
    T = ~is_c0[:size]
    cost_targets = targets_of_cost(T, c0)
    w = rng.runif(1 + X.shape[1])
    descent = Descent(
        w, X, T, cost_targets, rng, epsilon=epsilon, eta=eta, max_updates=int(tau_max) - 1
    )
    descent.run()
    return w


@kernel()
def _update_until(
    pause: int,
    w: Floats,
    X: Floats,
    T: Bools,
    cost_targets: Bools,
    order: Ints,
    spare: Ints,
    stream: State,
    descent: Any,
) -> bool:
    """The notebook's loop, which goes on from where `descent` stands. True once it has ended."""
    while descent.updates < pause:
        if descent.position == len(X):  # Before the tests, so the last shuffle may go unused.
            reshuffle(stream, descent.rejection, order, spare)
            descent.position = 0
        if descent.updates == descent.max_updates:
            return True

        i = order[descent.position]
        prefetch_row(X, T, order, descent.position)
        score, witness_score = two_scores(w, X, i, descent.witness)
        sigmoid = inverse_logit(score)
        if cost_is_low(w, X, cost_targets, order, witness_score, descent):
            return True

        step = descent.eta * (sigmoid - T[i])
        w[0] -= step
        for j in range(X.shape[1]):
            w[j + 1] -= step * X[i, j]
        descent.eta *= descent.decay

        descent.safe_distance -= abs(step)
        descent.updates += 1
        descent.position += 1
    return False


_DESCENT = np.dtype(
    [
        ("epsilon", float),
        ("eta", float),
        ("decay", float),
        ("max_updates", int),
        ("updates", int),
        ("position", int),  # In the present pass.
        ("witness", int),
        ("safe_distance", float),
        ("rejection", bool),  # R's sampler.
    ],
    align=True,
)
_CELLS_BETWEEN_PAUSES = 5_000_000  # Python sees a Ctrl-C only during a pause.


class Descent:
    """Runs the notebook's loop on the weights `w`, in place. The SGD estimator runs it too.

    The sigmoid moves towards `T`, and the cost is its summed distance from `cost_targets`.
    """

    def __init__(
        self,
        w: Floats,
        X: Floats,
        T: Bools,
        cost_targets: Bools,
        rng: RandomStream,
        *,
        epsilon: float,
        eta: float,
        max_updates: int,
        decay: float = defaults.DECAY,
    ) -> None:
        generator = generator_of(rng)
        self._record = record = np.zeros(1, _DESCENT)[0]
        record["epsilon"] = epsilon
        record["eta"] = eta
        record["decay"] = decay
        record["max_updates"] = max_updates
        record["position"] = len(X)
        record["rejection"] = generator.rejection
        order = np.arange(len(X))
        self._arrays = w, X, T, cost_targets, order, order.copy(), generator.state
        self._w = w
        self._ended = False
        self.updates = 0  # How many have been made.

    def run(self, pause_at: float = math.inf) -> None:
        """Go on to the end, or until `pause_at` updates have been made in all."""
        stretch = 1 + _CELLS_BETWEEN_PAUSES // len(self._w)
        while not self._ended and self.updates < pause_at:
            pause = int(min(pause_at, self.updates + stretch))
            self._ended = _update_until(pause, *self._arrays, self._record)
            self.updates = int(self._record["updates"])
        check_weights(self._w)


def check_weights(w: Floats) -> None:
    """Raise InputError if the weights have overflowed."""
    if not math.isfinite(sum(w.tolist())):
        raise InputError("the weights overflowed: lower the learning rate or scale the data")
