"""What `train` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.study.model import Model
from pyport.study.results.coefficients import Regression, regression_lines, weight_lines
from pyport.study.results.summary import MOST_CLASSES, Result, folded, number, short, span, wrapped
from pyport.study.validation.metrics import BASELINE, METRICS
from pyport.text import aligned, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COST_INTERVAL = 1000  # Iterations.
_MOST_MISTAKES = 10


@dataclass(frozen=True, repr=False, eq=False)
class Training(Result):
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
    costs: pd.DataFrame | None

    @property
    def coefficients(self) -> pd.DataFrame | None:
        """For two-class logistic, what R's glm gives for the rows with no missing feature.

        Each term has its `estimate`, `std_error`, `p_value` and `odds_ratio`, and that ratio's 95%
        interval, `low` and `high`.
        """
        return None if self.regression is None else self.regression.table

    @property
    def holdout_accuracy(self) -> float | None:
        """The share of the held-out rows that were classified rightly, if there were any."""
        return 1 - self.scores["error"].iloc[0] if self.holdout_rows else None

    def _paragraphs(self) -> list[list[str]]:
        return [_cost_table(self), _score_table(self), _confusion_table(self), _terms(self)]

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
    lines = aligned(rows)
    trained = counted(len(result.problem.table) - result.holdout_rows, "training row")
    if not result.holdout_rows:
        return [f"Scores on {trained}, which flatter the model, as none is held out:", *lines]
    heading = f"Scores on {counted(result.holdout_rows, 'held-out row')}:"
    return [heading, *lines, f"The error on {trained} is {1 - result.train_accuracy:.3f}."]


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
    mistakes = confusion.mask(np.eye(len(confusion), dtype=bool), 0).stack()
    rows = [["true", "predicted", "rows"]]
    for levels, count in mistakes[mistakes > 0].nlargest(_MOST_MISTAKES).items():
        rows.append([*map(short, levels), f"{count:,}"])
    return ["The most common mistakes:", *aligned(rows)] if mistakes.any() else []


def _terms(result: Training) -> list[str]:
    """glm's table if it has any estimate, and otherwise the saved model's weights."""
    regression, rows = result.regression, len(result.problem.table)
    if regression is None or regression.table["estimate"].isna().all():
        notes = [] if regression is None else regression.notes
        return [*weight_lines(result.weights, result.model, rows), *wrapped(*notes)]
    lines = regression_lines(regression, result.model)
    differences = []
    if regression.rows < rows:
        differences.append("imputes")
    if result.penalised:
        differences.append("takes a penalty")
    if differences:
        how = " and ".join(differences)
        lines.append(f"The saved model {how}, so its weights (.weights) differ from these.")
    return lines
