"""Training one model on a table, and measuring it on held-out rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import Ints, real_number, whole_number
from pyport.errors import InputError
from pyport.learners.models import Fit, HeldOut, check_model, fit_model
from pyport.progress import share_bar
from pyport.rbase import RandomStream
from pyport.schema import Column, TableLike, raw_table
from pyport.study.coefficients import glm_table, weight_table
from pyport.study.intervals import margin_of_one_split, unit_values
from pyport.study.metrics import COLUMNS, METRICS, Predictions
from pyport.study.model import Model
from pyport.study.problem import BASELINE, Problem, TrainingRows, pose_problem
from pyport.study.splits import Split, Splitter, most_training_rows
from pyport.study.summaries import training_summary
from pyport.study.table import DATA
from pyport.text import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Training:
    """What `train` found. It prints as the command's summary.

    The scores are those of a fit to the training rows. `model`, `weights` and `coefficients` are
    those of a second fit, to all the rows.

    Attributes
    ----------
    model : Model
        The classifier, which can predict and be saved.
    weights : DataFrame
        Its weights in the columns' units, or the class means for qda and naive-bayes.
    coefficients : DataFrame or None
        For two-class logistic, a row for each term, as in R's glm: `estimate`, `std_error`,
        `p_value`, `odds_ratio`, and that ratio's 95% interval, `low` and `high`.
    penalised : bool
        Whether logistic took a penalty, because the likelihood has no maximum.
    scores : DataFrame
        `error`, `auc` and `log_loss` on the held-out rows, for the model and for "majority".
        If no row was held out, they are on the training rows.
    intervals : DataFrame
        The 95% interval, `low` and `high`, of each of the model's scores.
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
    coefficients: pd.DataFrame | None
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

    def __repr__(self) -> str:
        return training_summary(self)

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


def train(
    frame: TableLike,
    label: object = None,
    model: str = "lda",
    *,
    classes: Iterable[object] | None = None,
    holdout: float = defaults.HOLDOUT,
    seed: int = defaults.SEED,
    positive: object = None,
    group: str | None = None,
    drop: Iterable[str] = (),
    keep: Iterable[str] = (),
    categorical: Iterable[str] = (),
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
    group : str, optional
        A column that names subjects. A subject's rows stay on one side of the split.
    drop : list of str
        Columns to leave out.
    keep : list of str
        Columns to use as features, though they look like identifiers, free text or a leak.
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
        raw_table(frame, DATA),
        label=label,
        group=group,
        positive=positive,
        drop=drop,
        keep=keep,
        categorical=categorical,
        classes=classes,
    )
    table = problem.table
    counts = table.schema.category_counts
    check_model(model, rows=len(table), category_counts=counts, classes=len(table.classes))
    split = _holdout_split(problem, holdout, rng)

    trial = _try_on_held_out(model, problem, split, seed) if len(split.held_out) else None
    all_rows = TrainingRows(table, counts)
    with share_bar("fitting all rows") as on_progress:
        fit = fit_model(model, all_rows.set, seed, on_progress=on_progress)
    if trial is None:
        itself = HeldOut(all_rows.set.design, table.codes)
        trial = _measure(model, problem, fit, all_rows, itself, split.training)

    schema = msgspec.structs.replace(table.schema, columns=all_rows.pooling.columns)
    saved = Model(model, schema, fit.predictor, problem.positive)
    has_glm_table = model == "logistic" and len(table.classes) == 2
    remarks = problem.remarks + _pooling_remarks(schema.columns)
    if fit.no_maximum is not None:
        remarks.append(fit.no_maximum)
    elif trial.no_maximum is not None:
        remarks.append(f"For the scores, but not for the final fit: {trial.no_maximum}")
    return Training(
        model=saved,
        weights=weight_table(saved),
        coefficients=glm_table(saved, problem, all_rows, fit) if has_glm_table else None,
        penalised=fit.penalised,
        scores=trial.scores,
        intervals=trial.intervals,
        confusion=trial.confusion,
        holdout_rows=len(split.held_out),
        train_accuracy=trial.train_accuracy,
        holdout_accuracy=1 - trial.scores["error"].iloc[0] if len(split.held_out) else None,
        costs=trial.costs,
        problem=problem,
        remarks=remarks,
    )


class _Trial(NamedTuple):
    """The parts of `Training` that describe the fit to the training rows."""

    scores: pd.DataFrame
    intervals: pd.DataFrame
    confusion: pd.DataFrame
    train_accuracy: float
    costs: pd.DataFrame | None
    no_maximum: str | None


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
    training = TrainingRows(table, table.schema.category_counts, split.training)
    held_out = HeldOut(training.encode(table.values, split.held_out), table.codes[split.held_out])
    with share_bar("fitting the training rows") as on_progress:
        fit = fit_model(name, training.set, seed, held_out, on_progress)
    return _measure(name, problem, fit, training, held_out, split.held_out)


def _measure(
    name: str, problem: Problem, fit: Fit, training: TrainingRows, scored: HeldOut, rows: Ints
) -> _Trial:
    """Score a fit, and the baseline, on these `rows` of the table, which `scored` holds encoded."""
    baseline = fit_model(BASELINE, training.set, defaults.SEED)
    ours, theirs = (
        Predictions.from_probabilities(rule.probabilities(scored.design), problem.positive)
        for rule in (fit.rule, baseline.rule)
    )
    groups = problem.grouping.codes
    scores, intervals = {}, []
    for metric in METRICS.values():
        by_row = metric.by_row(ours, scored.codes)
        by_unit = by_row if groups is None else unit_values(by_row, groups[rows])
        intervals.append(metric.interval(by_row.mean(), margin_of_one_split(by_unit, len(rows))))
        baseline_score = metric.by_row(theirs, scored.codes).mean()
        scores[metric.column] = {name: by_row.mean(), BASELINE: baseline_score}

    costs = None
    if fit.costs is not None:
        costs = pd.DataFrame(fit.costs, columns=["training", "held out"][: fit.costs.shape[1]])
    return _Trial(
        scores=pd.DataFrame(scores).rename_axis("model"),
        intervals=pd.DataFrame(intervals, COLUMNS, ["low", "high"]),
        confusion=_confusion(problem, scored.codes, ours.choices),
        train_accuracy=float(np.mean(fit.rule.choices(training.set.design) == training.set.codes)),
        costs=costs,
        no_maximum=fit.no_maximum,
    )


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
