"""Results in words and tables, as the commands print them. Long tables are cut to what matters."""

import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyport.study.coefficients import clusters, feature_names
from pyport.study.metrics import METRICS
from pyport.study.problem import BASELINE, Problem
from pyport.study.verdict import joined
from pyport.text import aligned, counted, listing, printable

if TYPE_CHECKING:
    from pyport.study.comparison import Comparison
    from pyport.study.training import Training

_LINE_WIDTH = 100
_NO_BREAK = "\N{NO-BREAK SPACE}"
_MOST_CLASSES = 12  # In a list of counts, and across a table.
_MOST_TERMS = 60
_SHOWN_WHEN_CUT = 20
_CLASSES_WHEN_CUT = 6
_NAME_WIDTH = 40
_COST_INTERVAL = 1000  # Iterations.


def comparison_summary(result: "Comparison") -> str:
    """The output of `pyport compare`."""
    return _paragraphs(
        _about_the_table(result.problem),
        _curve_table(result),
        _judged_table(result),
        [*_against_baseline(result), str(result.verdict)],
    )


def training_summary(result: "Training") -> str:
    """The output of `pyport train`."""
    return _paragraphs(
        _about_the_table(result.problem),
        _cost_table(result),
        _score_table(result),
        _confusion_table(result),
        _weight_table(result) if result.coefficients is None else _glm_table(result),
    )


def _paragraphs(*paragraphs: list[str]) -> str:
    return printable("\n\n".join("\n".join(lines) for lines in paragraphs if lines))


def _wrapped(sentence: str) -> list[str]:
    lines = textwrap.wrap(sentence, _LINE_WIDTH, break_on_hyphens=False)
    return [line.replace(_NO_BREAK, " ") for line in lines]


def _folded(rows: list[list[str]]) -> list[str]:
    """A table whose columns carry on below, beside the first again, if they overrun the line."""
    count = len(rows[0])
    while count > 2 and max(map(len, aligned([row[:count] for row in rows]))) > _LINE_WIDTH:
        count -= 1
    lines = aligned([row[:count] for row in rows])
    if count == len(rows[0]):
        return lines
    return [*lines, "", *_folded([[row[0], *row[count:]] for row in rows])]


def _name(value: object, width: int = _NAME_WIDTH) -> str:
    """Cut in the middle, since long names often differ only at one end."""
    text = str(value)
    if len(text) <= width:
        return text
    kept = (width - 3) // 2
    return f"{text[:kept]}...{text[-kept:]}"


def _number(value: float, form: str = ".3f") -> str:
    return "-" if math.isnan(value) else format(value + 0, form)  # Adding 0 turns -0 into 0.


def _span(low: float, high: float, form: str = ".3f") -> str:
    return "-" if math.isnan(low) else f"{low:{form}} to {high:{form}}"


def _about_the_table(problem: Problem) -> list[str]:
    table, grouping = problem.table, problem.grouping
    shape = f"{len(table):,} rows, {counted(len(table.columns), 'feature column')}."
    if grouping.column is not None:
        shape += f" Splits and intervals go by {grouping.column!r}: {grouping.count:,} groups."
    elif grouping.count is not None:
        shape += f" Splits and intervals count copies once: {grouping.count:,} rows."

    counts = np.bincount(table.codes)
    if len(counts) <= _MOST_CLASSES:
        described = [
            f"{count:,} of {listing([level])} ({count / len(table):.1%})".replace(" ", _NO_BREAK)
            for level, count in zip(table.classes, counts, strict=True)
        ]
        classes = f"Label {table.label!r}: {', '.join(described)}."
    else:
        classes = (
            f"Label {table.label!r}: {len(counts)} classes. The largest has "
            f"{counted(counts.max(), 'row')}, and the smallest {counts.min():,}."
        )
    if problem.positive is not None:
        classes += f" The positive class is {listing([table.classes[problem.positive]])}."
    return [*_wrapped(shape), *_wrapped(classes)]


def _curve_table(result: "Comparison") -> list[str]:
    metric = METRICS[result.metric]
    names = [_name(name) for name in result.scores.index]
    rows = [["rows", *names]]
    for size, models in result.curve.groupby("size"):
        rows.append([f"{size:,}", *map(_number, models[metric.column])])
    scored = "held-out rows" if result.test_rows is None else counted(result.test_rows, "test row")
    return [f"Mean {metric.title} on {scored}, over {result.repeats:,} splits:", *_folded(rows)]


def _judged_table(result: "Comparison") -> list[str]:
    metric, size = METRICS[result.metric], result.verdict.size
    others = [other for other in METRICS.values() if other is not metric]
    judged = result.curve[result.curve["size"] == size].set_index("model")
    ranked = judged.sort_values(metric.column, ascending=not metric.higher_is_better, kind="stable")

    def row(name: str, scores: pd.Series, interval: str) -> list[str]:
        other_scores = [_number(scores[other.column]) for other in others]
        return [_name(name), _number(scores[metric.column]), interval, *other_scores]

    rows = [[f"at {size:,} rows", metric.title, "95% interval", *(m.title for m in others)]]
    for name, model in ranked.iterrows():
        rows.append(row(name, result.scores.loc[name], _span(model["low"], model["high"])))
    if BASELINE not in judged.index:
        rows.append(row(f"({BASELINE})", result.baseline, ""))
    return aligned(rows)


def _against_baseline(result: "Comparison") -> list[str]:
    table, better = result.problem.table, result.verdict.above_baseline
    commonest = listing([table.classes[np.bincount(table.codes).argmax()]])
    baseline = f"always saying {commonest}"
    title = METRICS[result.metric].title
    if better:
        return _wrapped(f"Clearly better in {title} than {baseline}: {joined(better)}.")
    hint = " --metric auc can show a weaker signal." if result.metric == "error" else ""
    return _wrapped(f"No model is clearly better in {title} than {baseline}.{hint}")


def _cost_table(result: "Training") -> list[str]:
    if result.costs is None:
        return []
    rows = [["iteration", *result.costs.columns]]
    for iteration, *costs in result.costs[::_COST_INTERVAL].itertuples():
        rows.append([f"{iteration:,}", *(_number(cost, ".4f") for cost in costs)])
    return ["Mean cross-entropy:", *aligned(rows)]


def _score_table(result: "Training") -> list[str]:
    name = result.model.name
    rows = [["", name, "95% interval", f"baseline ({BASELINE})"]]
    for metric in METRICS.values():
        scores = result.scores[metric.column]
        interval = _span(*result.intervals.loc[metric.column])
        rows.append([metric.title, _number(scores[name]), interval, _number(scores[BASELINE])])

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


def _confusion_table(result: "Training") -> list[str]:
    confusion = result.confusion
    if len(confusion) > _MOST_CLASSES:
        return _commonest_mistakes(confusion)
    rows = [["true \\ predicted", *(_name(level, 20) for level in confusion.columns), "right"]]
    for position, (level, counts) in enumerate(confusion.iterrows()):
        right = counts.iloc[position] / counts.sum() if counts.any() else math.nan
        rows.append([_name(level), *(f"{count:,}" for count in counts), _number(right, ".1%")])
    return _folded(rows)


def _commonest_mistakes(confusion: pd.DataFrame) -> list[str]:
    mistakes = confusion.to_numpy().copy()
    np.fill_diagonal(mistakes, 0)
    if not mistakes.any():
        return ["No scored row was misclassified."]
    rows = [["true", "predicted", "rows"]]
    for cell in np.argsort(-mistakes, axis=None, kind="stable")[: _SHOWN_WHEN_CUT // 2]:
        true, predicted = divmod(cell, len(mistakes))
        if count := mistakes[true, predicted]:
            levels = confusion.index[[true, predicted]]
            rows.append([*map(_name, levels), f"{count:,}"])
    return ["The most common mistakes:", *aligned(rows)]


def _weight_table(result: "Training") -> list[str]:
    weights, model = result.weights, result.model
    fitted = f"from all {len(result.problem.table):,} rows"
    factors = model.predictor.scaling.factors
    values = weights.to_numpy()
    if model.predictor.weights() is None:
        heading = f"Class means, {fitted} ({model.name} has no linear weights):"
        influence = np.ptp(values, axis=1) * factors
    else:
        if weights.shape[1] == 1:
            scored = f"the log-odds of {listing(weights.columns.tolist())}"
            spread = np.abs(values[1:, 0])
        else:
            scored = "each class's score"
            spread = np.ptp(values[1:], axis=1)
        heading = f"Weights for {scored}, {fitted}, in the columns' units:"
        influence = np.append(np.inf, spread / np.where(factors > 0, factors, np.inf))

    shown, notes = _most_influential(weights, influence)
    if shown.shape[1] > _MOST_CLASSES:
        shown = shown.iloc[:, :_CLASSES_WHEN_CUT]
        notes.append(f"These are the first {_CLASSES_WHEN_CUT} of {weights.shape[1]} classes.")
    if notes:
        notes.append(_whole_table("weights"))
    rows = [["", *(_name(level, 20) for level in shown.columns)]] if shown.shape[1] > 1 else []
    for name, *numbers in shown.itertuples(name=None):
        rows.append([_name(name), *(_number(number, ".4g") for number in numbers)])
    return [heading, *_folded(rows), *_wrapped(" ".join(notes))]


def _glm_table(result: "Training") -> list[str]:
    table, model = result.coefficients, result.model
    assert table is not None
    factors = dict(zip(feature_names(model), model.predictor.scaling.factors, strict=True))
    factors_of_terms = np.array([factors[term] or np.inf for term in table.index[1:]])
    influence = np.append(np.inf, np.abs(table["estimate"].iloc[1:]) / factors_of_terms)
    shown, notes = _most_influential(table, influence)
    if notes:
        notes.append(_whole_table("coefficients"))

    cells = {
        "": [_name(term) for term in shown.index],
        "estimate": [_number(value, ".4g") for value in shown["estimate"]],
        "std. error": [_number(value, ".4g") for value in shown["std_error"]],
        "p-value": [_number(value, ".3g") for value in shown["p_value"]],
        "odds ratio": [_number(value, ".4g") for value in shown["odds_ratio"]],
        "95% interval": [_span(term.low, term.high, ".4g") for term in shown.itertuples()],
    }
    headings = ["", "estimate", "odds ratio"] if result.penalised else list(cells)
    rows = [headings, *zip(*(cells[heading] for heading in headings), strict=True)]

    event = listing([model.classes[model.positive_code]])
    heading = f"Log-odds of {event}, from all {len(result.problem.table):,} rows:"
    return [heading, *aligned(rows), *_wrapped(" ".join(notes + _glm_notes(result, table)))]


def _glm_notes(result: "Training", table: pd.DataFrame) -> list[str]:
    notes = []
    columns = result.model.schema.columns
    if references := [column.feature_names()[0] for column in columns if column.count]:
        notes.append(f"Reference levels: {listing(references)}.")
    if table["estimate"].isna().any():
        notes.append("A term with no estimate is a combination of those above it.")
    if result.penalised:
        notes.append(
            "The likelihood has no maximum, so these estimates are penalised and have no p-values."
        )
    elif clusters(result.problem) is not None:
        notes.append("The standard errors count groups, not rows.")
    return notes


def _most_influential(table: pd.DataFrame, influence: np.ndarray) -> tuple[pd.DataFrame, list[str]]:
    """The table, or if it is long its rows of most influence, and a note that says so."""
    if len(table) <= _MOST_TERMS:
        return table, []
    order = np.argsort(-influence, kind="stable")[:_SHOWN_WHEN_CUT]
    note = f"These are the {_SHOWN_WHEN_CUT} of {len(table):,} terms that count for most."
    return table.iloc[order], [note]


def _whole_table(attribute: str) -> str:
    return f"--csv writes them all, and in Python they are in .{attribute}."
