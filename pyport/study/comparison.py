"""Which classifier is best at a given training size: learning curves and a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from pyport import defaults, limits
from pyport.checks import Floats, one_of, training_sizes, whole_number
from pyport.errors import InputError
from pyport.learners.models import check_model
from pyport.progress import progress_bar
from pyport.rbase import RandomStream
from pyport.schema import TableLike, raw_table
from pyport.study.foreign import Classifier, check_classifier, is_classifier
from pyport.study.leaks import groups_in_test
from pyport.study.metrics import COLUMNS, METRICS
from pyport.study.problem import BASELINE, Problem, pose_problem
from pyport.study.scoring import NamedModel, Plan, score_repeat
from pyport.study.splits import most_training_rows
from pyport.study.summaries import comparison_summary
from pyport.study.table import DATA, TEST, Table, prepare_test
from pyport.study.tally import Tally
from pyport.study.verdict import Verdict, judge
from pyport.threads import single_threaded_blas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Models = str | Classifier | Iterable[str | Classifier] | Mapping[str, str | Classifier]

_DEFAULT_SIZE_COUNT = 8
_LARGEST_SHARE = 0.8  # Of the rows, for the last default size.
_WORTH_WORKERS = 100_000  # Cells. Below this, starting processes outlasts the work.


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` found. It prints as the command's summary.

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
    problem: Problem
    remarks: list[str]

    def __repr__(self) -> str:
        return comparison_summary(self)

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
    group: str | None = None,
    drop: Iterable[str] = (),
    keep: Iterable[str] = (),
    categorical: Iterable[str] = (),
) -> Comparison:
    """Score models over a range of training sizes, on repeated stratified splits.

    Parameters
    ----------
    frame : DataFrame, array or path
        The labelled rows.
    label : str, optional
        The column of classes. By default it is the last.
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
    positive : class, optional
        The event. With more than two classes, AUC is then for it against the rest.
    group : str, optional
        A column that names subjects. A subject's rows stay on one side of every split.
    drop : list of str
        Columns to leave out.
    keep : list of str
        Columns to use as features, though they look like identifiers, free text or a leak.
    categorical : list of str
        Columns whose numbers or dates are categories.

    Returns
    -------
    Comparison

    Raises
    ------
    InputError
        If the table or a setting cannot be used, or if a column may leak the answer.
    """
    one_of("metric", metric, METRICS)
    repeats = whole_number("repeats", repeats, 2, 10_000)
    seeds = RandomStream(seed).sample(2**31 - 1, repeats, replace=True).tolist()
    raw = raw_table(frame, DATA)
    problem = pose_problem(
        raw,
        label=label,
        group=group,
        positive=positive,
        drop=drop,
        keep=keep,
        categorical=categorical,
    ).in_canonical_order()

    test_table = None
    if test is not None:
        raw_test = raw_table(test, TEST)
        test_table = prepare_test(raw_test, problem.table, mark_unseen=True)
        groups = groups_in_test(problem.grouping, raw, raw_test, problem.table)
        test_table = replace(test_table, groups=groups)

    sizes = _sizes(sizes, at, problem, holding_out=test is None)
    judged_size = sizes[-1] if at is None else int(at)
    chosen = _named_models(models, problem.table, sizes[-1], metric)
    plan = Plan(problem, test_table, _with_baseline(chosen), sizes, judged_size, metric)
    tallies, scores = _run(plan, seeds, _job_count(jobs, problem.table))

    names = [name for name, _ in chosen]
    baseline = [model for _, model in plan.models].index(BASELINE)
    return Comparison(
        curve=_curve(tallies, names, metric),
        scores=pd.DataFrame(scores[: len(names)], pd.Index(names, name="model"), COLUMNS),
        baseline=pd.Series(scores[baseline], COLUMNS, name=BASELINE),
        verdict=judge(tallies[judged_size], names, baseline, METRICS[metric], judged_size),
        metric=metric,
        repeats=repeats,
        test_rows=None if test_table is None else len(test_table),
        problem=problem,
        remarks=problem.remarks + ([] if test_table is None else test_table.remarks),
    )


def _run(plan: Plan, seeds: list[int], jobs: int | None) -> tuple[dict[int, Tally], Floats]:
    """A tally for each size, and every model's mean scores at the judged size."""
    rows, groups = len(plan.scored_table), plan.scored_groups
    cells = len(plan.sizes) * len(plan.models) * rows
    limits.enforce(cells, limits.CELLS, "sizes times models times rows", "use fewer sizes")
    units = rows if groups is None else int(groups.max()) + 1
    tallies = {
        size: Tally(len(plan.models), units, rows, size / len(plan.problem.table))
        for size in plan.sizes
    }

    backend, _ = get_active_backend()
    # joblib's multiprocessing backend can only hand over all of the results at once.
    return_as = "generator" if backend.supports_return_generator else "list"
    tasks = (delayed(score_repeat)(plan, seed) for seed in seeds)
    judged = []
    # Repeats in threads would restore the BLAS limit out of order, so it is restored here too.
    with progress_bar(len(seeds), "repeat") as bar, single_threaded_blas():
        for repeat in Parallel(jobs, return_as=return_as)(tasks):
            for tally, split in zip(tallies.values(), repeat.by_size, strict=True):
                tally.add(split)
            judged.append(repeat.judged)
            bar.update()

    for size, tally in tallies.items():
        if tally.splits < 2:
            raise InputError(
                f"AUC needs more than one class among the scored rows, and training on {size:,} "
                "rows seldom leaves that: score more rows, or use another metric"
            )
    return tallies, np.ma.masked_invalid(judged).mean(axis=0).filled(np.nan)


def _curve(tallies: dict[int, Tally], names: list[str], metric_name: str) -> pd.DataFrame:
    metric = METRICS[metric_name]
    records = []
    for size, tally in tallies.items():
        for model, name in enumerate(names):
            mean, margin = tally.score(model)
            low, high = metric.interval(mean, margin)
            records.append((size, name, mean, low, high))
    return pd.DataFrame(records, columns=["size", "model", metric.column, "low", "high"])


def _job_count(jobs: int | None, table: Table) -> int | None:
    if jobs is None:
        return -1 if table.values.size > _WORTH_WORKERS else None
    if whole_number("jobs", jobs, -1, 10_000) == 0:
        raise InputError("jobs must be a number of processes, or -1 for all cores, not 0")
    return int(jobs)


def _named_models(models: Models, table: Table, rows: int, metric: str) -> list[NamedModel]:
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
    return [NamedModel(name, model) for name, model in by_name.items()]


def _default_name(model: object) -> str:
    return model if isinstance(model, str) else " ".join(repr(model).split())


def _with_baseline(models: list[NamedModel]) -> list[NamedModel]:
    if any(model == BASELINE for _, model in models):
        return models
    return [*models, NamedModel(BASELINE, BASELINE)]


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
