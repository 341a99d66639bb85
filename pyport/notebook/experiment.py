"""Cell 5: both classifiers' test error over growing training sizes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import training_sizes
from pyport.notebook.dataset import Dataset, prepare
from pyport.notebook.gaussian import Classes, error_rate
from pyport.notebook.linear import predicts_c0
from pyport.notebook.regression import checked_settings, fit_logistic, stop_targets
from pyport.notebook.remarks import DefectLog, Remark
from pyport.notebook.step import Step
from pyport.rbase import RandomStream


@dataclass(frozen=True)
class Replay:
    """The outcome of the notebook's experiment."""

    errors: pd.DataFrame  # The notebook's Error frame.
    weights: pd.DataFrame  # Logistic regression's, a row for each size.
    remarks: list[Remark]
    data: Dataset


def notebook_sizes(sizes: Iterable[int] | None, rows: int) -> list[int]:
    """The sizes asked for, or the notebook's, cut to the rows there are."""
    default = range(5, min(rows, 500) + 1, 5) or [rows]
    return training_sizes(default if sizes is None else sizes, 1, rows)


def replay(
    train: Any,
    test: Any,
    seed: int = defaults.SEED,
    *,
    label: Any = None,
    c0: Any = None,
    c1: Any = None,
    sizes: Iterable[int] | None = None,
    eta: float = defaults.ETA,
    epsilon: float = defaults.EPSILON,
    tau_max: int = defaults.TAU_MAX,
    sample_kind: str = "rejection",
    on_step: Callable[[Step], object] | None = None,
) -> Replay:
    """Run the notebook on two unscaled tables, as R does after `set.seed(seed)`.

    By default the label is the last column, `c0` is the later label in sorted order, and the
    sizes are 5, 10, ... 500. `on_step` is shown everything that is computed at each size.
    """
    rng = RandomStream(seed, sample_kind)
    settings = checked_settings(epsilon, eta, tau_max)
    data = prepare(train, test, label, c0, c1)
    sizes = notebook_sizes(sizes, len(data.train.scaled))
    stops = stop_targets(data.train.is_c0, data.c0)
    classes, defects = (
        Classes(data.train.scaled, data.train.is_c0),
        DefectLog(data, stops, settings[0]),
    )

    test_X, test_is_c0 = data.test.scaled, data.test.is_c0
    errors, weights = np.empty((len(sizes), 2)), np.empty((len(sizes), len(data.features) + 1))
    for i, size in enumerate(sizes):
        X, is_c0 = data.train.scaled[:size], data.train.is_c0[:size]
        w = fit_logistic(X, is_c0, stops[:size], *settings, rng)
        gaussians = classes.fit(size)
        bayesian, logistic = gaussians.classify(test_X), predicts_c0(w, test_X)
        rates = error_rate(bayesian.predicts_c0, test_is_c0), error_rate(logistic, test_is_c0)
        errors[i], weights[i] = rates, w

        step = Step(size, w, rng.random_seed, gaussians, bayesian, logistic, rates)
        defects.inspect(step)
        if on_step:
            on_step(step)

    index = pd.Index(np.array(sizes), name="Train.len")
    return Replay(
        pd.DataFrame(
            {"Train.len": index, "Bayesian": errors[:, 0], "Logistic Regression": errors[:, 1]}
        ),
        pd.DataFrame(weights, index, ["(Intercept)", *data.features]),
        defects.remarks(),
        data,
    )
