"""Training one model on a table, and measuring it on held-out rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import Ints, real_number, whole_number
from pyport.learners.models import Fit, HeldOut, TrainingSet, check_model, fit_model
from pyport.progress import share_bar
from pyport.rbase import RandomStream
from pyport.schema import Column, TableLike, raw_table
from pyport.study.data.pooling import encode, pool, training_set
from pyport.study.data.problem import Names, Problem, pose_problem
from pyport.study.model import Model
from pyport.study.results.coefficients import regression, weight_table
from pyport.study.results.training import Training
from pyport.study.validation.intervals import of_one_split, unit_values
from pyport.study.validation.metrics import BASELINE, COLUMNS, METRICS, Predictions, all_scores
from pyport.study.validation.splits import Split, Splitter, most_training_rows
from pyport.text import listing

_CURVES = ("training", "held out")


def train(
    frame: TableLike,
    label: object = None,
    model: str = "lda",
    *,
    classes: Iterable[object] | None = None,
    holdout: float = defaults.HOLDOUT,
    seed: int = defaults.SEED,
    positive: object = None,
    group: Names = None,
    counts: str | None = None,
    drop: Names = (),
    keep: Names = (),
    categorical: Names = (),
) -> Training:
    """Score a model on held-out rows, and then fit it to all the rows.

    Parameters
    ----------
    frame : DataFrame, array or path
        The labelled rows.
    label : str, optional
        The column of classes. By default it is the last.
    model : str
        "lda", "qda", "naive-bayes", "logistic", "sgd", "notebook-sgd", "batch" or "majority".
    classes : list, optional
        Use only the rows of these classes.
    holdout : float
        The number of rows to hold out or, below 1, their share. Groups are held out whole.
    seed : int
        Seeds the split and the model.
    positive : class, optional
        The event, which the weights and a threshold refer to. Of two classes, the default is the
        second. With more, AUC is then for it against the rest.
    group : str or list of str, optional
        The columns that name subjects. A subject's rows stay on one side of every split.
    counts : str, optional
        A column that says how many rows each row stands for.
    drop : list of str
        Columns to leave out.
    keep : list of str
        Columns to use as features, though they look like identifiers, text, counts or a leak.
    categorical : list of str
        Columns whose numbers or dates are categories.

    Returns
    -------
    Training

    Raises
    ------
    InputError
        If the table or a setting cannot be used, or if a column may leak the answer.
    """
    rng = RandomStream(seed)
    problem = pose_problem(
        raw_table(frame, "the data"),
        label=label,
        group=group,
        counts=counts,
        positive=positive,
        drop=drop,
        keep=keep,
        categorical=categorical,
        classes=classes,
    )
    table = problem.table
    widths = table.schema.category_counts
    check_model(model, rows=len(table), category_counts=widths, classes=len(table.classes))
    split = _holdout_split(problem, holdout, rng)

    trial = _try_on_held_out(model, problem, split, seed) if len(split.held_out) else None
    [pooled] = pool(table)
    all_rows = training_set(pooled)
    with share_bar("fitting all rows") as on_progress:
        fit = fit_model(model, all_rows, seed, on_progress=on_progress)
    trial = trial or _try(fit, all_rows, HeldOut(all_rows.design, table.codes), problem.positive)

    saved = Model(model, pooled.schema, fit.predictor, problem.positive)
    is_glm = model == "logistic" and len(table.classes) == 2
    remarks = problem.remarks + _pooling_remarks(pooled.columns)
    if fit.no_maximum is not None:
        remarks.append(fit.no_maximum)
    elif trial.fit.no_maximum is not None:
        remarks.append(f"For the scores, but not for the final fit: {trial.fit.no_maximum}")
    scores = {
        model: all_scores(trial.predictions, trial.truth),
        BASELINE: all_scores(trial.baseline, trial.truth),
    }
    costs = trial.fit.costs
    return Training(
        model=saved,
        weights=weight_table(saved),
        regression=regression(saved, pooled, problem) if is_glm else None,
        penalised=fit.penalised,
        scores=pd.DataFrame(scores, COLUMNS).T.rename_axis("model"),
        intervals=_intervals(trial, problem, split.held_out),
        confusion=_confusion(problem, trial.truth, trial.predictions.choices),
        holdout_rows=len(split.held_out),
        train_accuracy=trial.train_accuracy,
        holdout_accuracy=1 - scores[model][0] if len(split.held_out) else None,
        costs=None if costs is None else pd.DataFrame(dict(zip(_CURVES, costs.T, strict=False))),
        problem=problem,
        remarks=remarks,
    )


class _Trial(NamedTuple):
    """A fit, and what it and the baseline say about the scored rows."""

    fit: Fit
    predictions: Predictions
    baseline: Predictions
    truth: Ints
    train_accuracy: float


def _holdout_split(problem: Problem, holdout: float, rng: RandomStream) -> Split:
    table, groups = problem.table, problem.grouping.codes
    most = len(table) - len(table.classes)
    if 0 < real_number("holdout", holdout) < 1:
        count = min(max(round(holdout * len(table)), 1), most)
    else:
        count = whole_number("holdout", int(holdout) if holdout % 1 == 0 else holdout, 0, most)
    if count == 0:
        return Split(np.arange(len(table)), np.arange(0))

    size = min(len(table) - count, most_training_rows(table.codes, groups))
    return Splitter(table.codes, groups, rng).split(
        max(size, len(table.classes)), whole_groups=True
    )


def _try_on_held_out(name: str, problem: Problem, split: Split, seed: int) -> _Trial:
    table = problem.table
    training, held_out = encode(table.take(split.training), table.take(split.held_out))
    with share_bar("fitting the training rows") as on_progress:
        fit = fit_model(name, training, seed, held_out, on_progress)
    return _try(fit, training, held_out, problem.positive)


def _try(fit: Fit, training: TrainingSet, scored: HeldOut, event: int | None) -> _Trial:
    baseline = fit_model(BASELINE, training, defaults.SEED)
    return _Trial(
        fit,
        Predictions.from_probabilities(fit.rule.probabilities(scored.design), event),
        Predictions.from_probabilities(baseline.rule.probabilities(scored.design), event),
        scored.codes,
        train_accuracy=float(np.mean(fit.rule.choices(training.design) == training.codes)),
    )


def _intervals(trial: _Trial, problem: Problem, held_out: Ints) -> pd.DataFrame:
    """Scores on the training rows get none, since no interval around them would hold."""
    intervals = pd.DataFrame(np.nan, COLUMNS, ["low", "high"])
    if not len(held_out):
        return intervals
    groups = None if problem.grouping.codes is None else problem.grouping.codes[held_out]
    for metric in METRICS.values():
        by_unit = unit_values(metric.by_row(trial.predictions, trial.truth), groups)
        score = of_one_split(by_unit, metric.sample(trial.truth, problem.positive, groups))
        intervals.loc[metric.column] = score.interval()
    return intervals


def _confusion(problem: Problem, truth: Ints, choices: Ints) -> pd.DataFrame:
    classes = problem.table.classes
    counts = np.bincount(truth * len(classes) + choices, minlength=len(classes) ** 2)
    return pd.DataFrame(
        counts.reshape(len(classes), -1),
        pd.Index(classes, name="true"),
        pd.Index(classes, name="predicted"),
    )


def _pooling_remarks(columns: list[Column]) -> list[str]:
    pooled = [column for column in columns if column.pooled is not None]
    if not pooled:
        return []
    total = sum(len(column.pooled or []) for column in pooled)
    names = listing(column.name for column in pooled)
    return [f"Pooled {total:,} rare categories of {names}. A new value there joins the pool."]
