"""Which classifier is best at a given training size: learning curves and a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from pyport import defaults, limits
from pyport.checks import training_sizes, whole_number
from pyport.errors import InputError
from pyport.progress import progress_bar
from pyport.rbase import RandomStream
from pyport.study.catalogue import check_model
from pyport.study.encoding import Features
from pyport.study.scoring import score_repeat
from pyport.study.table import Table, prepare, prepare_test
from pyport.study.tally import Tally, Verdict
from pyport.threads import single_threaded_blas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIZES = 8
_WORTH_WORKERS = 100_000  # Cells. Below this, starting processes outlasts the work.


@dataclass(frozen=True)
class Comparison:
    curve: pd.DataFrame  # The columns size, model, error, low and high.
    verdict: Verdict
    table: Table
    remarks: list[str]

    def plot(self) -> "Figure":
        """The learning curves, with their intervals as bands."""
        from pyport.plots import learning_curves

        return learning_curves(self.curve)


def compare(
    frame: Any,
    label: Any = None,
    seed: int = defaults.SEED,
    *,
    test: Any = None,
    models: Iterable[Any] | Mapping[str, Any] = defaults.COMPARED_MODELS,
    sizes: Iterable[int] | None = None,
    at: int | None = None,
    repeats: int = defaults.REPEATS,
    jobs: int | None = None,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
) -> Comparison:
    """Score models on repeated stratified splits of a table, or on the table `test`.

    `models` holds names and scikit-learn classifiers, in a list or in a dict by name. The verdict
    is for `at` training rows, by default the largest size. `jobs` is joblib's `n_jobs`.
    """
    repeats = whole_number("repeats", repeats, 2, 10_000)
    seeds = RandomStream(seed).sample(2**31 - 1, repeats, replace=True).tolist()
    table = _in_canonical_order(prepare(frame, label, drop, categorical))
    scoring = None if test is None else prepare_test(test, table)
    named = _named(models, table)
    sizes = _sizes(sizes, at, table, holding_out=scoring is None)
    rows = len(table if scoring is None else scoring)
    limits.enforce(
        len(sizes) * len(named) * rows,
        limits.CELLS,
        "sizes times models times rows",
        "use fewer sizes",
    )
    if jobs is None and table.values.size > _WORTH_WORKERS:
        jobs = -1
    if jobs is not None and not whole_number("jobs", jobs, -1, 10_000):
        raise InputError("jobs must be a number of processes, or -1 for all cores, not 0")

    tally = Tally(sizes, list(named), rows, len(table))
    tasks = (delayed(score_repeat)(table, scoring, named, sizes, seed) for seed in seeds)
    # Repeats in threads would restore the BLAS limit out of order, so it is restored here too.
    with progress_bar(repeats, "repeat") as bar, single_threaded_blas():
        for scored, wrong in Parallel(jobs, return_as="generator")(tasks):
            tally.add(scored, wrong)
            bar.update()
    remarks = table.remarks + ([] if scoring is None else scoring.remarks)
    return Comparison(
        tally.curve(), tally.verdict(sizes[-1] if at is None else int(at)), table, remarks
    )


def _in_canonical_order(table: Table) -> Table:
    """So that the same rows give the same splits, however the rows and columns were sorted."""
    digests = np.zeros(len(table), np.uint64)
    for column in sorted(map(pd.util.hash_array, table.values), key=np.sum):
        digests = digests * np.uint64(1_000_003) + column
    order = np.argsort(digests + table.codes.astype(np.uint64))
    return replace(table, values=table.values.take(order, axis=1), codes=table.codes[order])


def _named(models: Any, table: Table) -> dict[str, Any]:
    if isinstance(models, str) or not isinstance(models, Iterable) or hasattr(models, "fit"):
        models = [models]
    if not isinstance(models, Mapping):
        models = {
            model if isinstance(model, str) else " ".join(repr(model).split()): model
            for model in models
        }
    if not models:
        raise InputError("models is empty: name at least one")
    features = len(Features(table.columns).names)
    for model in models.values():
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
            check_model(model, len(table.classes), features)
    return {str(name): model for name, model in models.items()}


def _sizes(
    sizes: Iterable[int] | None, at: int | None, table: Table, *, holding_out: bool
) -> list[int]:
    classes, rows = len(table.classes), len(table)
    if rows < classes + 2:
        raise InputError(f"{rows} rows are too few to compare models on: add more")
    if sizes is None:
        largest = max(int(0.8 * rows), classes) if holding_out else rows
        steps = np.geomspace(min(max(10, 3 * classes), largest), largest, _SIZES)[:-1]
        rounded = (int(float(f"{round(step):.2g}")) for step in steps)
        sizes = [*(size for size in rounded if classes <= size < largest), largest]
    bounds = classes, rows - holding_out
    extra = [] if at is None else training_sizes([at], *bounds)
    return sorted({*training_sizes(sizes, *bounds), *extra})
