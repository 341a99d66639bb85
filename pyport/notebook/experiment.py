"""Cell 5: both classifiers' test error over growing training sizes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import Floats, check_hook
from pyport.notebook.dataset import Dataset, load_dataset
from pyport.notebook.features import Checked
from pyport.notebook.gaussian import bayesian, error_rate
from pyport.notebook.linear import predict
from pyport.notebook.regression import logistic
from pyport.notebook.remarks import DefectLog, Remark
from pyport.notebook.settings import Settings
from pyport.notebook.step import Step
from pyport.schema import Level, TableLike


def steps(data: Dataset, settings: Settings) -> Iterator[Step]:
    """The notebook's loop over the training sizes."""
    c0, c1, train = data.c0, data.c1, data.train
    test_data, test_label = Checked(data.test.scaled), Checked(data.test.is_c0)
    epsilon, eta, tau_max = settings.epsilon, settings.eta, settings.tau_max
    rng = settings.stream()
    fits = []

    for size in settings.sizes_for(data):
        X, y = Checked(train.scaled[:size]), Checked(train.is_c0[:size])
        stream_before = rng.copy()
        w = logistic(X, y, size, c0, epsilon, eta, tau_max, rng=rng)
        predicts_c0 = predict(w, test_data, c0=True, c1=False)  # Whatever the labels are.
        logistic_error = error_rate(predicts_c0, data.test.is_c0)
        bayesian_error = bayesian(
            X, y, test_data, test_label, c0, c1, on_fit=lambda *fit: fits.append(fit)
        )
        gaussians, classification = fits.pop()
        yield Step(
            size=size,
            stream_before=stream_before,
            stream_after=rng.copy(),
            weights=w,
            gaussians=gaussians,
            bayesian=classification,
            logistic_predicts_c0=predicts_c0,
            bayesian_error=bayesian_error,
            logistic_error=logistic_error,
        )


def weights_after(updates: int, data: Dataset, settings: Settings, step: Step) -> Floats:
    """A step's weights, had its descent been cut short after so many updates."""
    X, y = Checked(data.train.scaled), Checked(data.train.is_c0)
    rng = step.stream_before.copy()
    return logistic(X, y, step.size, data.c0, settings.epsilon, settings.eta, updates + 1, rng=rng)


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
    settings = Settings(
        seed=seed,
        label=label,
        c0=c0,
        c1=c1,
        sizes=sizes,
        eta=eta,
        epsilon=epsilon,
        tau_max=tau_max,
        sample_kind=sample_kind,
    )
    check_hook("on_step", on_step)
    data = load_dataset(train, test, label, c0, c1)
    return run_experiment(data, settings, on_step)


def run_experiment(
    data: Dataset, settings: Settings, on_step: Callable[[Step], object] | None = None
) -> Replay:
    """`replay`, on data that are loaded already."""
    defects = DefectLog(data, settings.epsilon)
    sizes, bayesian_errors, logistic_errors, weights = [], [], [], []
    for step in steps(data, settings):
        sizes.append(step.size)
        bayesian_errors.append(step.bayesian_error)
        logistic_errors.append(step.logistic_error)
        weights.append(step.weights.copy())
        defects.inspect(step)
        if on_step is not None:
            on_step(step)

    errors = {
        "Train.len": np.array(sizes),
        "Bayesian": np.array(bayesian_errors),
        "Logistic Regression": np.array(logistic_errors),
    }
    index = pd.Index(np.array(sizes), name="Train.len")
    return Replay(
        errors=pd.DataFrame(errors),
        weights=pd.DataFrame(np.array(weights), index, ["(Intercept)", *data.features]),
        remarks=defects.remarks(),
        data=data,
    )
