"""Training one model on a table, and measuring it on held-out rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import Floats, Ints, real_number, whole_number
from pyport.errors import InputError
from pyport.learners.design import Scaling
from pyport.learners.rules import Linear, Quadratic, Rule
from pyport.learners.separation import NO_MAXIMUM
from pyport.rbase import RandomStream
from pyport.study import catalogue
from pyport.study.encoding import Encoding, Features
from pyport.study.model import Model
from pyport.study.preprocessing import learn_encoding
from pyport.study.splits import Splitter
from pyport.study.table import Table, prepare

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Training:
    """The figures describe the fit to the training rows; `model` is refitted on all rows."""

    name: str
    seed: int
    table: Table
    holdout_rows: int
    train_accuracy: float
    holdout_accuracy: float | None
    weights: pd.DataFrame  # In the table's units. For qda and naive-bayes, the class means.
    costs: pd.DataFrame | None  # For batch: the mean cross-entropy before each iteration.
    remarks: list[str]

    @cached_property
    def model(self) -> Model:
        table = self.table
        encoding, X = learn_encoding(Features(table.columns), table.values, slice(None))
        fitted = catalogue.fit(self.name, X, table.codes, self.seed)
        return Model(self.name, table.label, table.classes, encoding, fitted.rule)

    def plot(self) -> "Figure":
        """The article's figure: the cost on the training rows and on the held-out rows."""
        from pyport.plots import cost_curves

        if self.costs is None:
            raise InputError(f"{self.name} has no cost curves to draw: only batch does")
        return cost_curves(self.costs)


def train(
    frame: Any,
    label: Any = None,
    model: str = "lda",
    *,
    classes: Sequence[Any] | None = None,
    holdout: float = defaults.HOLDOUT,
    seed: int = defaults.SEED,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
) -> Training:
    """Fit a named model. `holdout` is a count of rows or, below 1, a share of them."""
    rng = RandomStream(seed)
    table = prepare(frame, label, drop, categorical, classes)
    features = Features(table.columns)
    catalogue.check_model(model, len(table.classes), len(features.names))
    training, held_out = Splitter(table.codes, rng).split(
        len(table) - _holdout_rows(holdout, table)
    )
    encoding, X = learn_encoding(features, table.values, training)
    seen = X, table.codes[training]
    unseen = encoding.apply(table.values, held_out), table.codes[held_out]
    rule, costs = catalogue.fit(model, *seen, seed, unseen if len(held_out) else None)

    accuracy = _accuracy(rule, *seen)
    separated = accuracy == 1 and model in catalogue.LOGISTIC_MODELS
    return Training(
        model,
        seed,
        table,
        len(held_out),
        accuracy,
        _accuracy(rule, *unseen) if len(held_out) else None,
        _named_weights(rule, encoding, table),
        None
        if costs is None
        else pd.DataFrame(costs, columns=["training", "held out"][: costs.shape[1]]),
        table.remarks + [f"{NO_MAXIMUM.capitalize()}."] * separated,
    )


def _holdout_rows(holdout: float, table: Table) -> int:
    most = len(table) - len(table.classes)
    if 0 < real_number("holdout", holdout) < 1:
        return min(max(round(holdout * len(table)), 1), most)
    return whole_number("holdout", int(holdout) if holdout % 1 == 0 else holdout, 0, most)


def _accuracy(rule: Rule, X: Floats, codes: Ints) -> float:
    return float(np.mean(rule.choices(X) == codes))


def _named_weights(rule: Rule, encoding: Encoding, table: Table) -> pd.DataFrame:
    names, factors = encoding.features.names, encoding.factors
    if isinstance(rule, Quadratic):
        means = rule.means / np.where(factors > 0, factors, 1) + encoding.centres
        return pd.DataFrame(means.T, names, table.classes)
    assert isinstance(rule, Linear)
    raw = Scaling(encoding.centres, factors).unscaled(rule)
    weights = np.vstack([raw.intercept, raw.coef.T])
    return pd.DataFrame(weights, ["(intercept)", *names], table.classes[-rule.width :])
