"""Cell 4: logistic regression by stochastic gradient descent."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pyport import defaults
from pyport.checks import Bools, Floats, real_number, whole_number
from pyport.errors import InputError
from pyport.notebook.dataset import Dataset
from pyport.notebook.descent import Descent, Schedule
from pyport.notebook.features import feature_matrix
from pyport.notebook.labels import check_label, equals_as_in_r, vector_in_class_0
from pyport.rbase.stream import RandomStream, generator_of
from pyport.rbase.twister import fill_uniform
from pyport.schema import Level, TableLike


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
    train_data: TableLike,
    train_label: ArrayLike,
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
    if not isinstance(rng, RandomStream):
        raise InputError(f"rng must be an rbase.RandomStream, not {type(rng).__name__}")
    settings = Settings(eta=eta, epsilon=epsilon, tau_max=tau_max)
    X = feature_matrix(train_data, "train_data")
    size = whole_number("train_len", train_len, 1, len(X))
    is_c0 = vector_in_class_0(train_label, len(X), c0, None, "train_label")[:size]
    rows = np.ascontiguousarray(X[:size])
    return fit_weights(rows, is_c0, stop_targets(is_c0, c0), settings, rng)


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


def stop_targets(is_c0: Bools, c0: Level) -> Bools:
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
