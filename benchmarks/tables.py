"""Reading tables and `pyport predict`, beside pandas and a pandas and scikit-learn script."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import pyport
from benchmarks import peer
from benchmarks.commands import PYPORT
from benchmarks.harness import Bench, command


def run(bench: Bench) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        _reading(bench, folder)
        for rows in (500, 1_000_000):
            _predicting(bench, folder, rows)


def _write(frame: pd.DataFrame, path: Path) -> None:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path, options)


def _whole_numbers(bench: Bench, rows: int, limit: int) -> pd.DataFrame:
    return pd.DataFrame(bench.rng.integers(limit, size=(rows, 20))).add_prefix("x")


def _with_text(bench: Bench, rows: int) -> pd.DataFrame:
    frame = bench.table(rows, 5)
    frame.loc[::17, "x0"] = np.nan
    return frame.assign(
        id=[f"row{i}" for i in range(rows)],
        count=bench.rng.poisson(3, rows),
        site=bench.rng.choice([f"site{k}" for k in range(700)], rows),
    )


def _reading(bench: Bench, folder: Path) -> None:
    tables = {
        "500 x 20": lambda: bench.table(500, 20),
        "1,000,000 x 20": lambda: bench.table(1_000_000, 20),
        "300,000 x 20 at full precision": lambda: bench.table(300_000, 20).iloc[:, :-1] / 3,
        "500,000 x 20 counts": lambda: _whole_numbers(bench, 500_000, 10),
        "500,000 x 20 large whole numbers": lambda: _whole_numbers(bench, 500_000, 100_000),
        "200 x 50,000": lambda: bench.table(200, 50_000),
        "500,000 x 8 with text": lambda: _with_text(bench, 500_000),
    }
    path = folder / "table.csv"
    for shape, make in tables.items():
        case = f"read_table, {shape}"
        if bench.only in case:
            _write(make(), path)
            peers = {"read_csv": partial(pd.read_csv, path)}
            bench.race(case, partial(pyport.read_table, path), peers, 2)

    case = "read_table, a sheet of 20,000 x 10"
    if bench.only in case:
        path = folder / "table.xlsx"
        bench.table(20_000, 10).to_excel(path, index=False)
        peers = {"read_excel with calamine": partial(pd.read_excel, path, engine="calamine")}
        bench.race(case, partial(pyport.read_table, path), peers, 2)


def _predicting(bench: Bench, folder: Path, rows: int) -> None:
    case = f"pyport predict, {rows:,} x 20"
    if bench.only not in case:
        return
    frame = bench.table(rows, 20)
    _write(frame, folder / "new.csv")
    _write(frame[:500], folder / "train.csv")
    pyport.train(frame[:500]).model.save(folder / "model.json")
    script = [sys.executable, peer.__file__]
    subprocess.run(
        [*script, "train", "train.csv", "model.pkl"], cwd=folder, check=True, capture_output=True
    )
    ours = command(PYPORT, "predict", "model.json", "new.csv", "--csv", "out.csv", cwd=folder)
    theirs = command(*script, "predict", "model.pkl", "new.csv", "out.csv", cwd=folder)
    bench.race(case, ours, {"script": theirs}, 2)
