"""Cell 5: both classifiers' test error over growing training sizes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import training_sizes
from pyport.errors import InputError
from pyport.notebook.dataset import Dataset, load_dataset
from pyport.notebook.gaussian import TrainingRows, error_rate
from pyport.notebook.linear import predicts_c0
from pyport.notebook.regression import Settings, fit_weights, stop_targets
from pyport.notebook.remarks import DefectLog, Remark
from pyport.notebook.step import Step
from pyport.rbase import RandomStream
from pyport.schema import Level, TableLike

_NOTEBOOK_SIZES = range(5, 501, 5)


@dataclass(frozen=True)
class Replay:
    """The outcome of the notebook's experiment.

    Attributes
    ----------
    errors : DataFrame
        The notebook's `Error`: a row for each size, with the columns "Train.len", "Bayesian" and
        "Logistic Regression". NaN stands for R's NA.
    weights : DataFrame
        Logistic regression's weights, with a row for each size and the intercept first.
    remarks : list of Remark
        The defects of the notebook that touched this run.
    data : Dataset
        The scaled data, the two classes, and what was skipped or left out in reading.
    """

    errors: pd.DataFrame
    weights: pd.DataFrame
    remarks: list[Remark]
    data: Dataset


def replay(
    train: TableLike,
    test: TableLike,
    seed: int = defaults.SEED,
    *,
    label: str | int | None = None,
    c0: Level | None = None,
    c1: Level | None = None,
    sizes: Iterable[int] | None = None,
    eta: float = defaults.ETA,
    epsilon: float = defaults.EPSILON,
    tau_max: int = defaults.TAU_MAX,
    sample_kind: str = "rejection",
    on_step: Callable[[Step], object] | None = None,
) -> Replay:
    """Run the notebook on two unscaled tables, as R does after `set.seed(seed)`.

    Parameters
    ----------
    train, test : path, DataFrame, array or list of rows
        Two tables with the same columns: numeric features, and a label with two classes. From a
        path, numbers and labels are read as R's `read.csv` reads them.
    seed : int
        Seeds R's random stream.
    label : str, optional
        The name of the label column. By default it is the last.
    c0, c1 : bool, number or str, optional
        The two classes. By default `c0` is the later in sorted order. The weights model `c1`.
    sizes : iterable of int, optional
        How many of the first training rows to use at each step. By default 5, 10, ... 500, as far
        as there are rows.
    eta : float
        The first learning rate.
    epsilon : float
        The descent stops early once its cost is this or less.
    tau_max : int
        One more than the most updates at each size.
    sample_kind : {"rejection", "rounding"}
        R's sampler. Before R 3.6 it was "rounding".
    on_step : callable, optional
        Is called with the `Step` of each size, which holds everything computed there.

    Returns
    -------
    Replay
        The error table, the weights, remarks on the notebook's defects, and the scaled data.

    Raises
    ------
    InputError
        If a file cannot be read, a setting is out of range, the labels are not two classes, or a
        feature is constant or has a cell that is not a finite number.
    """
    rng = RandomStream(seed, sample_kind)
    settings = Settings(eta=eta, epsilon=epsilon, tau_max=tau_max)
    if on_step is not None and not callable(on_step):
        raise InputError(f"on_step must be a function, not {type(on_step).__name__}")
    data = load_dataset(train, test, label, c0, c1)
    checked_sizes = notebook_sizes(sizes, len(data.train.scaled))
    return run_experiment(data, checked_sizes, settings, rng, on_step)


def notebook_sizes(sizes: Iterable[int] | None, rows: int) -> list[int]:
    """The sizes asked for, or the notebook's, cut to the rows there are."""
    if sizes is not None:
        return training_sizes(sizes, 1, rows)
    return [size for size in _NOTEBOOK_SIZES if size <= rows] or [rows]


def steps(data: Dataset, sizes: list[int], settings: Settings, rng: RandomStream) -> Iterator[Step]:
    """Fit and test both classifiers at each size in turn, drawing from `rng`."""
    train, test = data.train, data.test
    stops = stop_targets(train.is_c0, data.c0)
    training_rows = TrainingRows(train.scaled, train.is_c0)
    for size in sizes:
        stream_before = rng.copy()
        weights = fit_weights(train.scaled[:size], train.is_c0[:size], stops[:size], settings, rng)
        logistic_predicts_c0 = predicts_c0(weights, test.scaled)
        gaussians = training_rows.fit(size)
        bayesian = gaussians.classify(test.scaled)
        yield Step(
            size=size,
            stream_before=stream_before,
            stream_after=rng.copy(),
            weights=weights,
            gaussians=gaussians,
            bayesian=bayesian,
            logistic_predicts_c0=logistic_predicts_c0,
            bayesian_error=error_rate(bayesian.predicts_c0, test.is_c0),
            logistic_error=error_rate(logistic_predicts_c0, test.is_c0),
        )


def run_experiment(
    data: Dataset,
    sizes: list[int],
    settings: Settings,
    rng: RandomStream,
    on_step: Callable[[Step], object] | None = None,
) -> Replay:
    """`replay`, on checked arguments."""
    defects = DefectLog(data, settings.epsilon)
    bayesian_errors = np.empty(len(sizes))
    logistic_errors = np.empty(len(sizes))
    weights = np.empty((len(sizes), 1 + len(data.features)))
    for i, step in enumerate(steps(data, sizes, settings, rng)):
        bayesian_errors[i] = step.bayesian_error
        logistic_errors[i] = step.logistic_error
        weights[i] = step.weights
        defects.inspect(step)
        if on_step is not None:
            on_step(step)

    index = pd.Index(np.array(sizes), name="Train.len")
    errors = {
        "Train.len": np.array(sizes),
        "Bayesian": bayesian_errors,
        "Logistic Regression": logistic_errors,
    }
    return Replay(
        errors=pd.DataFrame(errors),
        weights=pd.DataFrame(weights, index, ["(Intercept)", *data.features]),
        remarks=defects.remarks(),
        data=data,
    )
