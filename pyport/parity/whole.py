"""Verifying a whole notebook, which runs as its owner would run it."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pyport.errors import InputError
from pyport.notebook import Step
from pyport.notebook.dataset import Part
from pyport.notebook.experiment import steps
from pyport.parity.choices import Choices, refuse_contradictions, settle
from pyport.parity.engine import Engine
from pyport.parity.report import Report
from pyport.parity.stages import Comparison, RPart, RStep
from pyport.schema import RawTable

_NO_TABLE = (
    "the notebook left no error table to compare. That is a data frame named Error, with the "
    "columns Train.len, Bayesian and Logistic Regression. To check its functions alone, add "
    "--functions-only"
)


def furnish(folder: Path, notebook: Path, train: RawTable, test: RawTable) -> None:
    """Put the data in the notebook's scratch folder, with the R files that lie beside it."""
    for script in notebook.parent.glob("*.[Rr]"):
        if script.is_file():
            shutil.copyfile(script, folder / script.name)
    for table in (train, test):
        path = _file_of(table)
        if path is None:
            continue
        shutil.copyfile(path, folder / path.name)
        if not path.anchor and ".." not in path.parts:  # As in data/train.csv.
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / path)
    for table, name in ((train, "train.csv"), (test, "test.csv")):
        path = _file_of(table)
        if path is None or (table.form is not None and table.form.sheet is not None):
            _write_csv(table, folder / name)
        else:
            shutil.copyfile(path, folder / name)


def verify_whole(engine: Engine, given: Choices, train: RawTable, test: RawTable) -> Report:
    engine.seed(int(given.start_seed), given.sampler)
    engine.call("run_notebook")
    outcome = engine.call("outcome")
    if outcome is None:
        return Report(engine.describe(), unverified=_NO_TABLE, warnings=engine.warnings())

    sizes, bayesian_errors, logistic_errors = outcome["table"].T.tolist()
    passed = _keywords(outcome["passed"]) | {"sizes": sizes}
    sample_kind = "rounding" if outcome["rounding"] else "rejection"
    if sample_kind != given.sampler:
        passed["sample_kind"] = sample_kind
    guessed = _keywords(outcome["guessed"])
    if guessed.get("label") not in train.names:
        guessed.pop("label", None)
    choices = Choices(**passed).over(given.over(guessed).made())
    try:
        experiment = settle(choices, train, test)
    except InputError as error:
        raise InputError(f"the port cannot run with the notebook's settings: {error}") from None
    refuse_contradictions(given, passed, experiment, train, test)

    data = experiment.data
    comparison = Comparison(engine, experiment)
    comparison.readings(
        {
            "train": _as_read(engine, data.train, "train.csv"),
            "test": _as_read(engine, data.test, "test.csv"),
        }
    )
    for i, step in enumerate(steps(data, experiment.descent)):
        stages = engine.call(
            "stages_seen",
            i=i + 1,
            features=len(data.features),
            test_rows=len(data.test.is_c0),
            c0=data.c0,
        )
        seen = RStep(**stages, bayesian_error=bayesian_errors[i], logistic_error=logistic_errors[i])
        comparison.step(step, _with_c0_first(seen, step))
    return comparison.finish()


def _keywords(settings: Any) -> dict[str, Any]:
    """R's settings as `replay` names them, with whole numbers as integers."""
    keywords = {}
    for name, value in dict(settings).items():
        is_whole = isinstance(value, float) and value.is_integer()
        keywords[name.replace(".", "_")] = int(value) if is_whole else value
    return keywords


def _as_read(engine: Engine, part: Part, usual_name: str) -> RPart | str:
    if part.form is None or part.form.sheet is not None:
        return "R was given a copy that pyport wrote"
    return RPart.from_r(
        engine.call(
            "part_read",
            names=[usual_name, Path(part.form.path).name],
            features=part.columns,
            label=part.label,
            rows=len(part.is_c0),
        )
    )


def _with_c0_first(seen: RStep, ours: Step) -> RStep:
    """The notebook may ask for either class's density first. The means tell which it did."""
    if seen.means is None or seen.densities is None:
        return seen
    means = ours.gaussians.means
    if seen.means.shape != means.shape:
        return seen
    with np.errstate(invalid="ignore"):
        swapped = np.nansum(np.abs(seen.means[::-1] - means)) < np.nansum(
            np.abs(seen.means - means)
        )
    if not swapped:
        return seen
    return replace(seen, means=seen.means[::-1], densities=seen.densities[::-1])


def _file_of(table: RawTable) -> Path | None:
    if table.form is None or not Path(table.form.path).is_file():
        return None
    return Path(table.form.path)


def _write_csv(table: RawTable, path: Path) -> None:
    columns = []
    for j, name in enumerate(table.names):
        if table.form is None and table.plain.done[j]:  # R reads hexadecimal without rounding.
            columns.append([number.hex() for number in table.plain.values[j].tolist()])
        else:
            columns.append(table.texts(name).to_pylist())
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([table.names, *zip(*columns, strict=True)])
