"""What `train` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.study.data.problem import Problem
from pyport.study.model import Model
from pyport.study.results.coefficients import Regression, regression_lines, weight_lines
from pyport.study.results.formatting import (
    MOST_CLASSES,
    about_the_table,
    folded,
    number,
    paragraphs,
    short,
    span,
    wrapped,
)
from pyport.study.validation.metrics import BASELINE, METRICS
from pyport.text import aligned, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COST_INTERVAL = 1000  # Iterations.
_MOST_MISTAKES = 10


@dataclass(frozen=True, repr=False, eq=False)
class Training:
    """What `train` found. It prints as the command does: the remarks, then the summary.

    The scores are those of a fit to the training rows. `model` and `weights` are those of a second
    fit, to all the rows.

    Attributes
    ----------
    model : Model
        The classifier, which can predict and be saved.
    weights : DataFrame
        Its weights in the columns' units, or the class means for qda and naive-bayes.
    regression : Regression or None
        For two-class logistic, `coefficients` with the number of its rows and the notes on it.
    penalised : bool
        Whether `model` took a penalty, because the likelihood has no maximum.
    scores : DataFrame
        `error`, `auc` and `log_loss` on the held-out rows, for the model and for "majority".
        If no row was held out, they are on the training rows.
    intervals : DataFrame
        The 95% interval, `low` and `high`, of each of the model's held-out scores.
    confusion : DataFrame
        Counts of the scored rows, with a row for each true class and a column for each prediction.
    holdout_rows : int
        The number of rows held out.
    train_accuracy : float
        The share of the training rows that were classified rightly.
    holdout_accuracy : float or None
        The same for the held-out rows, if there were any.
    costs : DataFrame or None
        For batch, the mean cross-entropy before each iteration.
    problem : Problem
        The rows as they were read, their groups and the positive class.
    remarks : list of str
        What was left out, imputed, grouped, pooled or penalised.
    """

    model: Model
    weights: pd.DataFrame
    regression: Regression | None
    penalised: bool
    scores: pd.DataFrame
    intervals: pd.DataFrame
    confusion: pd.DataFrame
    holdout_rows: int
    train_accuracy: float
    holdout_accuracy: float | None
    costs: pd.DataFrame | None
    problem: Problem
    remarks: list[str]

    @property
    def coefficients(self) -> pd.DataFrame | None:
        """For two-class logistic, what R's glm gives for the rows with no missing feature.

        Each term has its `estimate`, `std_error`, `p_value` and `odds_ratio`, and that ratio's 95%
        interval, `low` and `high`.
        """
        return None if self.regression is None else self.regression.table

    def __repr__(self) -> str:
        return paragraphs(self.remarks, [self.summary])

    @property
    def summary(self) -> str:
        """What the command writes to standard output."""
        tables = (_cost_table(self), _score_table(self), _confusion_table(self), _terms(self))
        return paragraphs(about_the_table(self.problem), *tables)

    def plot(self) -> "Figure":
        """Draw batch's cost on the training rows and on the held-out rows, by iteration.

        Returns
        -------
        matplotlib.figure.Figure

        Raises
        ------
        InputError
            If the model is not batch.
        """
        from pyport.plots import cost_curves

        if self.costs is None:
            raise InputError(f"{self.model.name} has no cost curves to draw: only batch does")
        return cost_curves(self.costs)


def _cost_table(result: Training) -> list[str]:
    if result.costs is None:
        return []
    rows = [["iteration", *result.costs.columns]]
    for iteration, *costs in result.costs[::_COST_INTERVAL].itertuples():
        rows.append([f"{iteration:,}", *(number(cost, ".4f") for cost in costs)])
    return ["Mean cross-entropy:", *aligned(rows)]


def _score_table(result: Training) -> list[str]:
    name = result.model.name
    rows = [["", name, "95% interval", f"baseline ({BASELINE})"]]
    for metric in METRICS.values():
        scores = result.scores[metric.column]
        interval = span(*result.intervals.loc[metric.column])
        rows.append([metric.title, number(scores[name]), interval, number(scores[BASELINE])])

    trained = counted(len(result.problem.table) - result.holdout_rows, "training row")
    if not result.holdout_rows:
        return [
            f"Scores on {trained}, which flatter the model, as none is held out:",
            *aligned(rows),
        ]
    return [
        f"Scores on {counted(result.holdout_rows, 'held-out row')}:",
        *aligned(rows),
        f"The error on {trained} is {1 - result.train_accuracy:.3f}.",
    ]


def _confusion_table(result: Training) -> list[str]:
    confusion = result.confusion
    if len(confusion) > MOST_CLASSES:
        return _commonest_mistakes(confusion)
    rows = [["true \\ predicted", *(short(level, 20) for level in confusion.columns), "right"]]
    for position, (level, counts) in enumerate(confusion.iterrows()):
        right = counts.iloc[position] / counts.sum() if counts.any() else math.nan
        rows.append([short(level), *(f"{count:,}" for count in counts), number(right, ".1%")])
    return folded(rows)


def _commonest_mistakes(confusion: pd.DataFrame) -> list[str]:
    mistakes = confusion.to_numpy().copy()
    np.fill_diagonal(mistakes, 0)
    if not mistakes.any():
        return ["No scored row was misclassified."]
    rows = [["true", "predicted", "rows"]]
    for cell in np.argsort(-mistakes, axis=None, kind="stable")[:_MOST_MISTAKES]:
        true, predicted = divmod(cell, len(mistakes))
        if count := mistakes[true, predicted]:
            levels = confusion.index[[true, predicted]]
            rows.append([*map(short, levels), f"{count:,}"])
    return ["The most common mistakes:", *aligned(rows)]


def _terms(result: Training) -> list[str]:
    """glm's table if it has any estimate, and otherwise the saved model's weights."""
    regression, rows = result.regression, len(result.problem.table)
    if regression is None:
        return weight_lines(result.weights, result.model, rows)
    if regression.table["estimate"].isna().all():
        return [*weight_lines(result.weights, result.model, rows), *wrapped(*regression.notes)]
    differences = []
    if regression.rows < rows:
        differences.append("imputes")
    if result.penalised:
        differences.append("takes a penalty")
    lines = regression_lines(regression, result.model)
    if differences:
        how = " and ".join(differences)
        lines.append(f"The model that predicts {how}, so its weights (.weights) differ from these.")
    return lines
