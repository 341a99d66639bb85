"""compare, train and predict, beside a pandas and scikit-learn script."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import pyport
from benchmarks import peer
from benchmarks.commands import PYPORT
from benchmarks.harness import Bench, command
from pyport.defaults import COMPARED_MODELS

_LISTS = {"six models": (list(COMPARED_MODELS), 2), "lda and sgd": (["lda", "sgd"], 5)}


def run(bench: Bench) -> None:
    for rows, features, sizes, repeats in (
        (500, 7, [20, 100, 400], 30),
        (100_000, 20, [100, 3000, 80_000], 6),
    ):
        frame = bench.table(rows, features)
        for name, (models, goal) in _LISTS.items():
            for jobs in (1, -1):
                ours = partial(
                    pyport.compare, frame, models=models, sizes=sizes, repeats=repeats, jobs=jobs
                )
                theirs = partial(peer.curves, frame, models, sizes, repeats, jobs)
                case = f"compare, {name}, {rows:,} x {features}, jobs={jobs}"
                bench.race(case, ours, {"learning_curve": theirs}, goal)
    with TemporaryDirectory() as name:
        _commands(bench, Path(name))


def _commands(bench: Bench, folder: Path) -> None:
    ours = partial(command, PYPORT, cwd=folder, runs=2)

    def script(*words: object) -> dict[str, object]:
        return {"script": command(sys.executable, "-P", peer.__file__, *words, cwd=folder, runs=2)}

    data = folder / "data.csv"
    for rows in (500, 1_000_000):
        bench.table(rows, 20).to_csv(data, index=False)
        if rows == 500:
            sizes = "10,17,29,49,82,140,240,400"
            for name, (models, goal) in _LISTS.items():
                listed = ",".join(models)
                compare = ours("compare", data, "--models", listed, "--sizes", sizes, "--csv", "-")
                bench.race(
                    f"pyport compare, {name}, 500 x 20",
                    compare,
                    script("compare", data, listed, sizes, 30),
                    goal,
                )
        shape = f"{rows:,} x 20"
        bench.race(
            f"pyport train --save, {shape}",
            ours("train", data, "--save", "m.json"),
            script("train", data, "m.pkl"),
            2,
        )
        predict = ours("predict", "m.json", data, "--csv", "out.csv")
        bench.race(
            f"pyport predict, {shape}", predict, script("predict", "m.pkl", data, "out.csv"), 2
        )
        bench.race(
            f"read_table, {shape}",
            partial(pyport.read_table, data),
            {"read_csv": partial(pd.read_csv, data)},
            2,
        )
