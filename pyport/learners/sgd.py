"""Logistic regression by the notebook's descent, with a sound stop test."""

from typing import NamedTuple

import numpy as np

from pyport import defaults
from pyport.checks import Bools, Floats, Ints
from pyport.notebook.descent import Descent, Schedule
from pyport.notebook.linear import absolute_error
from pyport.rbase import RandomStream

_TRACE_STEPS = 1000


class SGDFit(NamedTuple):
    weights: Floats  # Intercept first, for the log-odds of a true target.
    updates: int
    trace_updates: Ints
    trace_costs: Floats


def auto_updates(rows: int) -> int:
    """Enough to forget the random start on a small table, and five passes over a large one."""
    return max(100_000, 5 * rows)


def auto_decay(updates: int) -> float:
    """The rate ends at a hundredth of its start, but never falls faster than the notebook's."""
    return max(defaults.DECAY, 0.01 ** (1 / max(updates, 1)))


def fit_sgd(
    X: Floats,
    targets: Bools,
    rng: RandomStream,
    *,
    eta: float = defaults.ETA,
    decay: float = defaults.DECAY,
    epsilon: float = defaults.EPSILON,
    max_updates: int = defaults.TAU_MAX - 1,
    trace: bool = False,
) -> SGDFit:
    first_class = ~targets  # The notebook models the class that sorts first.
    schedule = Schedule(eta=eta, decay=decay, epsilon=epsilon, max_updates=max_updates)
    descent = Descent(rng.runif(X.shape[1] + 1), X, first_class, first_class, rng, schedule)
    costs = {}
    if trace:
        for step in range(_TRACE_STEPS + 1):
            descent.run(pause_at=step * max_updates // _TRACE_STEPS)
            if descent.updates not in costs:
                costs[descent.updates] = absolute_error(descent.weights, X, first_class)
    descent.run()
    return SGDFit(
        -descent.weights, descent.updates, np.array(list(costs)), np.array(list(costs.values()))
    )
