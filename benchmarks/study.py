"""compare and train, beside a pandas and scikit-learn script."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import pyport
from benchmarks import peer
from benchmarks.commands import PYPORT
from benchmarks.harness import Bench, Measured, command
from pyport.defaults import COMPARED_MODELS

_LISTS = {"six models": list(COMPARED_MODELS), "lda and sgd": ["lda", "sgd"]}
_GOAL = 2


def run(bench: Bench) -> None:
    _functions(bench, rows=500, features=7, sizes=[20, 100, 400], repeats=30)
    _functions(bench, rows=100_000, features=20, sizes=[100, 3000, 80_000], repeats=6)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for models in _LISTS:
            _compare(bench, folder, (500, 20), models, "10,17,29,49,82,140,240,400", jobs=1)
        _compare(bench, folder, (300, 3000), "six models", "10,16,25,39,61,97,150,240", jobs=-1)
        _compare(bench, folder, (64, 6830), "six models", "10,13,16,20,25,32,40,51", jobs=-1)

        for rows, features in ((500, 20), (1_000_000, 20), (64, 6830), (200, 50_000)):
            _train(bench, folder, f"{rows:,} x {features:,}", partial(bench.table, rows, features))
        for model in ("lda", "logistic"):
            towns = partial(_with_categories, bench, 120_000, 700)
            _train(bench, folder, "120,000 rows, 700 categories", towns, model)


def _functions(bench: Bench, rows: int, features: int, sizes: list[int], repeats: int) -> None:
    frame = bench.table(rows, features)
    for name, models in _LISTS.items():
        for jobs in (1, -1):
            ours = partial(
                pyport.compare, frame, models=models, sizes=sizes, repeats=repeats, jobs=jobs
            )
            theirs = partial(peer.curves, frame, models, sizes, repeats, jobs)
            case = f"compare, {name}, {rows:,} x {features}, jobs={jobs}"
            bench.race(case, ours, {"learning_curve": theirs}, _GOAL)


def _compare(
    bench: Bench, folder: Path, shape: tuple[int, int], models: str, sizes: str, jobs: int
) -> None:
    """`sizes` and `jobs` are the command's defaults for the shape, which the script is told."""
    case = f"pyport compare, {models}, {shape[0]:,} x {shape[1]:,}"
    if bench.only not in case:
        return
    bench.table(*shape).to_csv(folder / "data.csv", index=False)
    listed = ",".join(_LISTS[models])
    words = ["compare", "data.csv", "--models", listed, "--sizes", sizes, "--csv", "-"]
    script = _script(folder, "compare", "data.csv", listed, sizes, 30, jobs, runs=1)
    bench.race(case, command(PYPORT, *words, cwd=folder, runs=2), script, _GOAL)


def _train(
    bench: Bench, folder: Path, shape: str, table: Callable[[], pd.DataFrame], model: str = "lda"
) -> None:
    case = f"pyport train --save, {model}, {shape}"
    if bench.only not in case:
        return
    table().to_csv(folder / "data.csv", index=False)
    words = ["train", "data.csv", "--model", model, "--save", "model.json"]
    script = _script(folder, "train", "data.csv", "model.pkl", runs=2)
    bench.race(case, command(PYPORT, *words, cwd=folder, runs=2), script, _GOAL)


def _script(folder: Path, *words: object, runs: int) -> dict[str, Measured]:
    return {"script": command(sys.executable, "-P", peer.__file__, *words, cwd=folder, runs=runs)}


def _with_categories(bench: Bench, rows: int, categories: int) -> pd.DataFrame:
    frame = bench.table(rows, 2)
    towns = np.array([f"town {number}" for number in range(categories)])
    frame.insert(0, "town", bench.rng.choice(towns, rows))
    return frame
