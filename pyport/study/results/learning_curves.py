"""What `compare` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyport.study.results.summary import Result, folded, number, short, span, wrapped
from pyport.study.validation.metrics import BASELINE, METRICS
from pyport.study.validation.verdict import Verdict, joined
from pyport.text import aligned, counted, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """What `compare` found. It prints as the command does: the remarks, then the summary.

    Attributes
    ----------
    curve : DataFrame
        A row for each size and model: `size`, `model`, the metric (`error`, `auc` or `log_loss`),
        and its 95% interval, `low` and `high`.
    scores : DataFrame
        A row for each model at the judged size: `error`, `auc` and `log_loss`. A score is NaN if
        the model cannot give it.
    baseline : Series
        The same scores for always choosing the most common class.
    verdict : Verdict
        The best model at the judged size, or those too close to call.
    metric : str
        The metric of the curve and the verdict.
    repeats : int
        The number of splits at each size.
    test_rows : int or None
        The number of rows of the test data, if there were any.
    problem : Problem
        The rows as they were read, their groups and the positive class.
    remarks : list of str
        What was left out, imputed or grouped.
    """

    curve: pd.DataFrame
    scores: pd.DataFrame
    baseline: pd.Series
    verdict: Verdict
    metric: str
    repeats: int
    test_rows: int | None

    def _paragraphs(self) -> list[list[str]]:
        verdict = [*_against_baseline(self), str(self.verdict)]
        return [_curve_table(self), _judged_table(self), verdict]

    def plot(self) -> "Figure":
        """Draw each model's curve and interval, and the models side by side at the judged size.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from pyport.plots import learning_curves

        metric = METRICS[self.metric]
        baseline = self.baseline[metric.column]
        return learning_curves(self.curve, metric.column, self.verdict.size, baseline)


def _curve_table(result: Comparison) -> list[str]:
    metric = METRICS[result.metric]
    names = [short(name) for name in result.scores.index]
    rows = [["rows", *names]]
    for size, models in result.curve.groupby("size"):
        rows.append([f"{size:,}", *map(number, models[metric.column])])
    scored = "held-out rows" if result.test_rows is None else counted(result.test_rows, "test row")
    return [f"Mean {metric.title} on {scored}, over {result.repeats:,} splits:", *folded(rows)]


def _judged_table(result: Comparison) -> list[str]:
    metric, size = METRICS[result.metric], result.verdict.size
    others = [other for other in METRICS.values() if other is not metric]
    judged = result.curve[result.curve["size"] == size].set_index("model")
    ranked = judged.sort_values(metric.column, ascending=not metric.higher_is_better, kind="stable")

    def row(name: str, scores: pd.Series, interval: str) -> list[str]:
        other_scores = [number(scores[other.column]) for other in others]
        return [short(name), number(scores[metric.column]), interval, *other_scores]

    rows = [[f"at {size:,} rows", metric.title, "95% interval", *(m.title for m in others)]]
    for name, model in ranked.iterrows():
        rows.append(row(name, result.scores.loc[name], span(model["low"], model["high"])))
    if BASELINE not in judged.index:
        rows.append(row(f"({BASELINE})", result.baseline, ""))
    return aligned(rows)


def _against_baseline(result: Comparison) -> list[str]:
    table, better = result.problem.table, result.verdict.above_baseline
    commonest = listing([table.classes[np.bincount(table.codes).argmax()]])
    baseline = f"always saying {commonest}"
    title = METRICS[result.metric].title
    if better:
        return wrapped(f"Clearly better in {title} than {baseline}: {joined(better)}.")
    hint = " --metric auc can show a weaker signal." if result.metric == "error" else ""
    return wrapped(f"No model is clearly better in {title} than {baseline}.{hint}")
