"""A model's weights and `glm`'s coefficients, as tables in the columns' own units."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyport import limits
from pyport.checks import Bools, Floats
from pyport.learners.logistic.glm import fit_glm
from pyport.study.data.problem import Problem
from pyport.study.data.table import Table
from pyport.study.model import Model
from pyport.study.results.summary import MOST_CLASSES, folded, number, short, span, wrapped
from pyport.text import aligned, counted, listing

_INTERCEPT = "(intercept)"
_COLUMNS = ["estimate", "std_error", "p_value", "odds_ratio", "low", "high"]
_FEW_TERMS = 10  # Up to here, the intervals held in every simulation.
_MOST_TERMS = 60
_SHOWN_WHEN_CUT = 20


@dataclass(frozen=True)
class Regression:
    """Two-class logistic regression as R's glm reports it, with odds ratios and Wald intervals."""

    table: pd.DataFrame
    rows: int  # Those with no missing feature, to which it was fitted.
    notes: list[str]
    is_biased: Bools  # For each term, whether it is too far off centre for its interval to hold.


def weight_table(model: Model) -> pd.DataFrame:
    """A linear model's weights, with a column for each score. Any other's class means."""
    weights, features = model.predictor.weights(), _feature_names(model)
    if weights is None:
        return pd.DataFrame(model.predictor.class_means(), features, model.classes)
    terms = [_INTERCEPT, *features]
    if weights.shape[1] > 1:
        return pd.DataFrame(weights, terms, model.classes)
    event = model.positive_code
    return pd.DataFrame(weights if event == 1 else -weights, terms, [model.classes[event]])


def regression(model: Model, pooled: Table, problem: Problem) -> Regression:
    """Fit `glm` to the complete rows of the table that the `model` was fitted to."""
    is_complete = ~np.isnan(pooled.values).any(axis=0)
    complete = pooled if is_complete.all() else pooled.take(np.flatnonzero(is_complete))
    rows, names = len(complete), _feature_names(model)
    if rows <= len(pooled.columns) or len(names) > limits.MATRIX_SIDE:
        table = pd.DataFrame(np.nan, pd.Index([_INTERCEPT, *names], name="term"), _COLUMNS)
        size = f"{counted(len(names), 'feature')} and {counted(rows, 'complete row')}"
        note = f"With {size}, glm's table has no estimates."
        return Regression(table, rows, [note], np.zeros(len(table), bool))

    codes = problem.grouping.codes
    groups = codes[is_complete] if codes is not None and problem.grouping.columns else None
    is_event = complete.codes == problem.positive
    fit = fit_glm(complete.values, pooled.schema.category_counts, is_event, groups)
    terms = pd.Index([_INTERCEPT, *(names[feature] for feature in fit.features)], name="term")
    with np.errstate(over="ignore"):
        ratios = np.exp([fit.estimates, fit.low, fit.high])
    numbers = np.column_stack([fit.estimates, fit.std_errors, fit.p_values, *ratios])
    table = pd.DataFrame(numbers, terms, _COLUMNS)

    # An estimate is too large by a share of about terms / rows (Cordeiro and McCullagh, JRSS B 53,
    # 1991). With twice the rarer class for the rows, this asks if that is half a standard error.
    slopes, rarer = len(fit.features), min(is_event.sum(), (~is_event).sum())
    is_biased = (slopes > _FEW_TERMS) & (np.abs(fit.estimates) * slopes > rarer * fit.std_errors)

    notes = []
    if fit.is_unbounded.any():
        notes.append(
            f"glm has no finite estimate for {listing(terms[fit.is_unbounded])}, as the features "
            f"fix the class of {fit.separated_rows:,} of its {counted(rows, 'row')}."
        )
    if np.isnan(fit.estimates).all():
        return Regression(table, rows, notes, is_biased)
    if rows < len(pooled):
        notes.insert(0, f"Left out {counted(len(pooled) - rows, 'row')} with missing values.")
    if fit.is_aliased.any():
        notes.append(f"Earlier terms determine {listing(terms[fit.is_aliased])}.")
    if is_biased.any():
        notes.append(
            f"With {slopes:,} terms for {counted(rarer, 'row')} of the rarer class, glm overstates "
            "the clearer effects. Their intervals would not hold, and are not shown."
        )
    if groups is not None:
        notes.append("The standard errors count groups. A term in too few of them has no test.")
    references = [
        column.feature_names()[int(cells.min())]
        for column, cells in zip(pooled.columns, complete.values, strict=True)
        if column.categories is not None
    ]
    if references:
        notes.append(f"Reference levels: {listing(references)}.")
    return Regression(table, rows, notes, is_biased)


def regression_lines(fitted: Regression, model: Model) -> list[str]:
    """The table of coefficients as it prints."""
    factors = dict(zip(_feature_names(model), model.predictor.scaling.factors, strict=True))
    of_terms = np.array([factors[term] for term in fitted.table.index[1:]])
    influence = _influence(np.abs(fitted.table["estimate"].to_numpy()[1:]), of_terms)
    table = fitted.table.copy()
    table.loc[fitted.is_biased, ["low", "high"]] = np.nan
    shown = _most_influential(table, influence)
    notes = _notes_on_cut(table, "coefficients")

    rows = [["", "estimate", "std. error", "p-value", "odds ratio", "95% interval"]]
    for term in shown.itertuples():
        form = _ratio_form(term.odds_ratio, term.low, term.high)
        tests = [number(term.std_error, ".4g"), number(term.p_value, ".3g")]
        ratios = [number(term.odds_ratio, form), span(term.low, term.high, form)]
        rows.append([short(term.Index), number(term.estimate, ".4g"), *tests, *ratios])
    event = listing([model.classes[model.positive_code]])
    heading = f"Log-odds of {event}, from {counted(fitted.rows, 'row')}:"
    return [heading, *aligned(rows), *wrapped(*notes, *fitted.notes)]


def weight_lines(weights: pd.DataFrame, model: Model, rows: int) -> list[str]:
    """The table of weights or class means as it prints."""
    factors = model.predictor.scaling.factors
    values = weights.to_numpy()
    if model.predictor.weights() is None:
        heading = f"Class means, from all {rows:,} rows ({model.name} has no linear weights):"
        influence = np.ptp(values, axis=1) * factors
    else:
        if weights.shape[1] == 1:
            scored = f"the log-odds of {listing(weights.columns.tolist())}"
            spread = np.abs(values[1:, 0])
        else:
            scored = "each class's score"
            spread = np.ptp(values[1:], axis=1)
        heading = f"Weights for {scored}, from all {rows:,} rows, in the columns' units:"
        influence = _influence(spread, factors)

    shown = _most_influential(weights, influence)
    notes = _notes_on_cut(weights, "weights")
    if shown.shape[1] > MOST_CLASSES:
        shown = shown.iloc[:, : MOST_CLASSES // 2]
        notes.append(f"These are the first {shown.shape[1]} of {weights.shape[1]} classes.")
    cells = [["", *(short(level, 20) for level in shown.columns)]] if shown.shape[1] > 1 else []
    for name, *numbers in shown.itertuples(name=None):
        cells.append([short(name), *(number(value, ".4g") for value in numbers)])
    return [heading, *folded(cells), *wrapped(*notes)]


def _feature_names(model: Model) -> list[str]:
    return [name for column in model.schema.columns for name in column.feature_names()]


def _ratio_form(*ratios: float) -> str:
    """Four digits, or as many as it takes for two of them to show how a ratio differs from 1."""
    gaps = [abs(ratio - 1) for ratio in ratios if 0 < abs(ratio - 1) < math.inf]
    return f".{max(4, 2 - math.floor(math.log10(min(gaps, default=1))))}g"


def _influence(sizes: Floats, factors: Floats) -> Floats:
    """The slopes' sizes on scaled features, after an intercept that outranks them all."""
    is_constant = factors == 0
    return np.append(np.inf, sizes / np.where(is_constant, np.inf, factors))


def _most_influential(table: pd.DataFrame, influence: Floats) -> pd.DataFrame:
    """The table or, if it is long, its rows of most influence."""
    order = np.argsort(-influence, kind="stable")
    return table if len(table) <= _MOST_TERMS else table.iloc[order[:_SHOWN_WHEN_CUT]]


def _notes_on_cut(table: pd.DataFrame, attribute: str) -> list[str]:
    if len(table) <= _MOST_TERMS:
        return []
    return [
        f"These are the {_SHOWN_WHEN_CUT} of {len(table):,} terms that count for most.",
        f"--csv writes them all, and in Python they are in .{attribute}.",
    ]
