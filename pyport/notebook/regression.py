"""Cell 4: logistic regression by stochastic gradient descent."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyport import columns
from pyport.checks import Bools, Floats, real_number, whole_number
from pyport.defaults import DECAY
from pyport.errors import InputError
from pyport.notebook.arguments import feature_matrix, in_class_0, label_series
from pyport.notebook.descent import Descent
from pyport.notebook.linear import equals_as_in_r
from pyport.rbase import RandomStream


def logistic(
    train_data: ArrayLike,
    train_label: ArrayLike,
    train_len: int,
    c0: Any,
    epsilon: float,
    eta: float,
    tau_max: int,
    *,
    rng: RandomStream,
) -> Floats:
    """The weights, intercept first, learnt from the first `train_len` rows.

    They give the probability of the class that is not `c0`. `rng` advances as R's stream does.
    """
    X = feature_matrix(train_data, "train_data")
    labels = label_series(train_label, len(X), "train_label")
    if not isinstance(rng, RandomStream):
        raise InputError(f"rng must be an rbase.RandomStream, not {type(rng).__name__}")
    found = columns.levels(labels)
    [position] = columns.positions([c0], found)
    c1 = next((level for i, level in enumerate(found) if i != position), None)
    rows = slice(whole_number("train_len", train_len, 1, len(X)))
    is_c0 = in_class_0(labels, c0, c1, "train_label")[rows]
    settings = checked_settings(epsilon, eta, tau_max)
    return fit_logistic(X[rows], is_c0, stop_targets(is_c0, c0), *settings, rng)


def checked_settings(epsilon: float, eta: float, tau_max: int) -> tuple[float, float, int]:
    return (
        real_number("epsilon", epsilon),
        real_number("eta", eta, 0),
        whole_number("tau_max", tau_max, 1),
    )


def stop_targets(is_c0: Bools, c0: Any) -> Bools:
    """What the notebook's stop test takes for the targets: it compares 0 or 1 with the label c0."""
    for_c0, for_c1 = equals_as_in_r(np.array([0, 1]), c0)
    return np.where(is_c0, for_c0, for_c1)


def fit_logistic(
    X: Floats,
    is_c0: Bools,
    stops: Bools,
    epsilon: float,
    eta: float,
    tau_max: int,
    rng: RandomStream,
) -> Floats:
    updates = tau_max - 1  # The notebook counts the initial weights as its first iteration.
    descent = Descent(
        X, ~is_c0, stops, rng, eta=eta, decay=DECAY, epsilon=epsilon, max_updates=updates
    )
    descent.run()
    return descent.weights
