"""Training one model on a table, and measuring it on held-out rows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import Ints, real_number, whole_number
from pyport.learners.models import check_model, fit_model
from pyport.progress import share_bar
from pyport.rbase import RandomStream
from pyport.schema import Level, TableLike, raw_table
from pyport.study.data.pooling import encode, pool, pooling_remarks, training_set
from pyport.study.data.problem import Names, Problem, pose_problem
from pyport.study.model import Model
from pyport.study.results.coefficients import regression, weight_table
from pyport.study.results.training import Training
from pyport.study.validation.intervals import of_one_split, unit_values
from pyport.study.validation.metrics import BASELINE, COLUMNS, METRICS, Predictions, all_scores
from pyport.study.validation.splits import Split, Splitter, most_training_rows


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
    is_held_out = len(split.held_out) > 0

    [pooled] = pool(table)
    with share_bar("fitting all rows") as on_progress:
        final = fit_model(model, training_set(pooled), seed, on_progress=on_progress)
    saved = Model(model, pooled.schema, final.predictor, problem.positive)

    scored_rows = table.take(split.held_out) if is_held_out else table
    training, scored = encode(table.take(split.training), scored_rows)
    with share_bar("fitting the training rows") as on_progress:
        fit = fit_model(model, training, seed, scored, on_progress) if is_held_out else final
    rules = {model: fit.rule, BASELINE: fit_model(BASELINE, training, seed).rule}
    predictions = {
        name: Predictions.from_probabilities(rule.probabilities(scored.design), problem.positive)
        for name, rule in rules.items()
    }
    scores = [all_scores(of_model, scored.codes) for of_model in predictions.values()]

    remarks = problem.remarks + pooling_remarks(pooled)
    if final.no_maximum is not None:
        remarks.append(final.no_maximum)
    elif fit.no_maximum is not None:
        remarks.append(f"For the scores, but not for the final fit: {fit.no_maximum}")
    is_glm = model == "logistic" and len(table.classes) == 2
    curves = ["training", "held out"] if is_held_out else ["training"]
    return Training(
        model=saved,
        weights=weight_table(saved),
        regression=regression(saved, pooled, problem) if is_glm else None,
        penalised=final.penalised,
        scores=pd.DataFrame(scores, pd.Index(list(predictions), name="model"), COLUMNS),
        intervals=_intervals(predictions[model], problem, split.held_out),
        confusion=_confusion(table.classes, scored.codes, predictions[model].choices),
        holdout_rows=len(split.held_out),
        train_accuracy=float(np.mean(fit.rule.choices(training.design) == training.codes)),
        costs=None if fit.costs is None else pd.DataFrame(fit.costs, columns=curves),
        problem=problem,
        remarks=remarks,
    )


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
    splitter = Splitter(table.codes, groups, rng)
    return splitter.split(max(size, len(table.classes)), whole_groups=True)


def _intervals(predictions: Predictions, problem: Problem, held_out: Ints) -> pd.DataFrame:
    """Scores on the training rows get none, since no interval around them would hold."""
    intervals = pd.DataFrame(np.nan, COLUMNS, ["low", "high"])
    if not len(held_out):
        return intervals
    truth, groups = problem.table.codes[held_out], problem.grouping.codes
    groups = None if groups is None else groups[held_out]
    for metric in METRICS.values():
        by_unit = unit_values(metric.by_row(predictions, truth), groups)
        score = of_one_split(by_unit, metric.sample(truth, problem.positive, groups))
        intervals.loc[metric.column] = score.interval()
    return intervals


def _confusion(classes: list[Level], truth: Ints, choices: Ints) -> pd.DataFrame:
    counts = np.bincount(truth * len(classes) + choices, minlength=len(classes) ** 2)
    axes = pd.Index(classes, name="true"), pd.Index(classes, name="predicted")
    return pd.DataFrame(counts.reshape(len(classes), -1), *axes)
