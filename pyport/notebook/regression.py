"""Cell 4: logistic regression by stochastic gradient descent."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyport import columns, defaults
from pyport.checks import Bools, Floats, real_number, whole_number
from pyport.errors import InputError
from pyport.notebook.arguments import feature_matrix, in_class_0, label_series
from pyport.notebook.dataset import Dataset
from pyport.notebook.descent import Descent, Schedule
from pyport.notebook.linear import equals_as_in_r
from pyport.rbase.stream import RandomStream, generator_of
from pyport.rbase.twister import fill_uniform


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of the notebook's descent.

    Parameters
    ----------
    eta : float
        The first learning rate, 0 or more.
    epsilon : float
        The descent stops early once its cost is this or less.
    tau_max : int
        One more than the most updates: the notebook counts the initial weights as an iteration.

    Raises
    ------
    InputError
        If a setting is not a finite number in its range.
    """

    eta: float = defaults.ETA
    epsilon: float = defaults.EPSILON
    tau_max: int = defaults.TAU_MAX

    def __post_init__(self) -> None:
        object.__setattr__(self, "eta", real_number("eta", self.eta, 0))
        object.__setattr__(self, "epsilon", real_number("epsilon", self.epsilon))
        object.__setattr__(self, "tau_max", whole_number("tau_max", self.tau_max, 1))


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
    settings = Settings(eta=eta, epsilon=epsilon, tau_max=tau_max)
    return fit_weights(X[rows], is_c0, stop_targets(is_c0, c0), settings, rng)


def weights_after(
    updates: int, data: Dataset, size: int, settings: Settings, rng: RandomStream
) -> Floats:
    """The weights after `updates` updates on the first `size` rows, or at an earlier stop.

    The descent starts from a copy of `rng`, and `updates` takes the place of the settings' limit.
    """
    is_c0 = data.train.is_c0[:size]
    stops = stop_targets(is_c0, data.c0)
    shortened = replace(settings, tau_max=updates + 1)
    return fit_weights(data.train.scaled[:size], is_c0, stops, shortened, rng.copy())


def stop_targets(is_c0: Bools, c0: Any) -> Bools:
    """What the notebook's stop test takes for the targets.

    It codes c0 as 0 and c1 as 1, and then compares these codes with the label c0 itself.
    """
    for_c0, for_c1 = equals_as_in_r(np.array([0, 1]), c0)
    return np.where(is_c0, for_c0, for_c1)


def fit_weights(
    X: Floats, is_c0: Bools, stops: Bools, settings: Settings, rng: RandomStream
) -> Floats:
    """`logistic`, on checked arguments. `stops` is the result of `stop_targets`."""
    weights = np.empty(1 + X.shape[1])
    fill_uniform(generator_of(rng).state, weights)  # runif, without its checks.
    schedule = Schedule(
        eta=settings.eta,
        decay=defaults.DECAY,
        epsilon=settings.epsilon,
        max_updates=settings.tau_max - 1,
    )
    Descent(weights, X, ~is_c0, stops, rng, schedule).run()
    return weights


# For parity/, until it takes Settings.
def checked_settings(epsilon: float, eta: float, tau_max: int) -> tuple[float, float, int]:
    settings = Settings(eta=eta, epsilon=epsilon, tau_max=tau_max)
    return settings.epsilon, settings.eta, settings.tau_max


def fit_logistic(X: Floats, is_c0: Bools, stops: Bools, rng: RandomStream, **given: Any) -> Floats:
    return fit_weights(X, is_c0, stops, Settings(**given), rng)
