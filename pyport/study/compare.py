"""Which classifier is best at a given training size: learning curves and a verdict."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from pyport import defaults
from pyport.checks import one_of, training_sizes, whole_number
from pyport.errors import InputError
from pyport.learners.models import check_model
from pyport.rbase import RandomStream
from pyport.rbase.arguments import LARGEST_INTEGER
from pyport.schema import TableLike, raw_table
from pyport.study.data.problem import Names, Problem, pose_problem, pose_test
from pyport.study.data.table import Table
from pyport.study.results.learning_curves import Comparison
from pyport.study.validation.classifiers import ModelLike, check_classifier, is_classifier
from pyport.study.validation.intervals import RepeatedScores
from pyport.study.validation.metrics import BASELINE, COLUMNS, METRICS, Metric
from pyport.study.validation.resampling import Plan, resample
from pyport.study.validation.splits import most_training_rows
from pyport.study.validation.verdict import judge

Models = ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]

_MOST_REPEATS = 10_000
_MOST_JOBS = 10_000
_DEFAULT_SIZE_COUNT = 8
_LARGEST_SHARE = 0.8  # Of the rows, for the last default size.
_WORTH_WORKERS = 100_000  # Cells. Below this, starting processes outlasts the work.


def compare(
    frame: TableLike,
    label: object = None,
    seed: int = defaults.SEED,
    *,
    test: TableLike | None = None,
    models: Models = defaults.COMPARED_MODELS,
    sizes: Iterable[int] | None = None,
    at: int | None = None,
    repeats: int = defaults.REPEATS,
    jobs: int | None = None,
    metric: str = "error",
    positive: object = None,
    group: Names = None,
    counts: str | None = None,
    drop: Names = (),
    keep: Names = (),
    categorical: Names = (),
) -> Comparison:
    """Score models over a range of training sizes, on repeated stratified splits.

    Parameters
    ----------
    frame : DataFrame, array or path
        The labelled rows.
    seed : int
        Seeds the splits and the models.
    test : DataFrame, array or path, optional
        Rows to score every fit on, in place of those held out.
    models : list or dict
        Names of built-in models, and scikit-learn classifiers. A dict's keys name them.
    sizes : iterable of int, optional
        Numbers of training rows. By default there are eight, up to 80% of the rows.
    at : int, optional
        The size that the verdict and `scores` are for. By default it is the largest.
    repeats : int
        The number of splits at each size.
    jobs : int, optional
        The number of processes, or -1 for all cores. By default a large table uses them all.
    metric : {"error", "auc", "log-loss"}
        What the curves and the verdict use.
    label, positive, group, counts, drop, keep, categorical
        What each column is for, and which class is the event, as for `train`.

    Returns
    -------
    Comparison

    Raises
    ------
    InputError
        If the table or a setting cannot be used, or if a column may leak the answer.
    """
    one_of("metric", metric, METRICS)
    repeats = whole_number("repeats", repeats, 2, _MOST_REPEATS)
    seeds = RandomStream(seed).sample(LARGEST_INTEGER, repeats, replace=True).tolist()
    raw = raw_table(frame, "the data")
    problem = pose_problem(
        raw,
        label=label,
        group=group,
        counts=counts,
        positive=positive,
        drop=drop,
        keep=keep,
        categorical=categorical,
    ).in_canonical_order()
    tested = None if test is None else pose_test(raw_table(test, "the test data"), raw, problem)

    sizes = _sizes(sizes, at, problem, holding_out=test is None)
    judged_size = sizes[-1] if at is None else int(at)
    chosen = _named_models(models, problem.table, sizes[-1], metric)
    names, fitted = list(chosen), list(chosen.items())
    if BASELINE not in chosen.values():
        fitted.append((BASELINE, BASELINE))
    plan = Plan(problem, tested, fitted, sizes, judged_size, METRICS[metric])
    by_size, scores = resample(plan, seeds, _job_count(jobs, problem.table))

    baseline = [model for _, model in fitted].index(BASELINE)
    return Comparison(
        curve=_curve(by_size, names, plan.metric),
        scores=pd.DataFrame(scores[: len(names)], pd.Index(names, name="model"), COLUMNS),
        baseline=pd.Series(scores[baseline], COLUMNS, name=BASELINE),
        verdict=judge(by_size[judged_size], names, baseline, plan.metric, judged_size),
        metric=metric,
        repeats=repeats,
        test_rows=None if tested is None else len(tested.table),
        problem=problem,
        remarks=problem.remarks + ([] if tested is None else tested.remarks),
    )


def _curve(by_size: dict[int, RepeatedScores], names: list[str], metric: Metric) -> pd.DataFrame:
    records = []
    for size, scores in by_size.items():
        for model, name in enumerate(names):
            score = scores.score(model)
            records.append((size, name, score.mean, *score.interval()))
    return pd.DataFrame(records, columns=["size", "model", metric.column, "low", "high"])


def _job_count(jobs: int | None, table: Table) -> int | None:
    if jobs is None:
        return -1 if table.values.size > _WORTH_WORKERS else None
    if whole_number("jobs", jobs, -1, _MOST_JOBS) == 0:
        raise InputError("jobs must be a number of processes, or -1 for all cores, not 0")
    return int(jobs)


def _named_models(models: Models, table: Table, rows: int, metric: str) -> dict[str, ModelLike]:
    if isinstance(models, Mapping):
        by_name = {str(name): model for name, model in models.items()}
    elif isinstance(models, str) or is_classifier(models) or not isinstance(models, Iterable):
        by_name = {_default_name(models): models}
    else:
        by_name = {_default_name(model): model for model in models}
    if not by_name:
        raise InputError("models is empty: name at least one")

    counts = table.schema.category_counts
    for name, model in by_name.items():
        if is_classifier(model):
            check_classifier(name, model, metric, table)
        else:
            check_model(model, rows=rows, category_counts=counts, classes=len(table.classes))
    return by_name


def _default_name(model: object) -> str:
    return model if isinstance(model, str) else " ".join(repr(model).split())


def _sizes(
    sizes: Iterable[int] | None, at: int | None, problem: Problem, *, holding_out: bool
) -> list[int]:
    table = problem.table
    classes, rows = len(table.classes), len(table)
    if rows < classes + 2:
        raise InputError(f"{rows} rows are too few to compare models on: add more")
    most = most_training_rows(table.codes, problem.grouping.codes) if holding_out else rows
    if most < classes:
        raise InputError("one group holds nearly all the rows: name another column with --group")
    if sizes is None:
        largest = min(max(int(_LARGEST_SHARE * rows), classes), most) if holding_out else rows
        sizes = _default_sizes(problem, largest)
    judged = [] if at is None else training_sizes([at], classes, most)
    return sorted({*training_sizes(sizes, classes, most), *judged})


def _default_sizes(problem: Problem, largest: int) -> list[int]:
    """Sizes in even ratios, rounded to two digits, from a few rows or a group for each class."""
    table = problem.table
    classes = len(table.classes)
    smallest = max(10, 3 * classes)
    if problem.grouping.count is not None:
        rows_in_group = len(table) // problem.grouping.count
        smallest = max(smallest, min(classes * rows_in_group, largest // 4))
    steps = np.geomspace(min(smallest, largest), largest, _DEFAULT_SIZE_COUNT)[:-1]
    rounded = [int(float(f"{round(step):.2g}")) for step in steps]
    return [size for size in rounded if classes <= size < largest] + [largest]
