"""Verifying a set of functions, which pyport drives through the notebook's experiment."""

from pathlib import Path
from typing import Any

import numpy as np

from pyport.errors import InputError
from pyport.notebook.dataset import Part
from pyport.notebook.experiment import steps
from pyport.parity.choices import Experiment
from pyport.parity.engine import Engine
from pyport.parity.report import Report
from pyport.parity.stages import Comparison, RPart, RStep
from pyport.progress import progress_bar
from pyport.tables import Form

# Python's names for encodings, where R's differ.
_R_ENCODINGS = {"ascii": "", "utf-8": "", "utf-8-sig": "UTF-8-BOM"}


def verify_functions(engine: Engine, experiment: Experiment) -> Report:
    if not {"logistic", "bayesian"} & set(engine.call("define_functions")):
        raise InputError("the notebook defines neither logistic nor bayesian as a function")
    data = experiment.data
    comparison = Comparison(engine, experiment)
    train, test = _parts_for_r(engine, experiment, comparison)

    # R's classes are its own labels in the rows where the port has its two.
    labels = np.concatenate([train.y, test.y]).tolist()
    is_c0 = np.concatenate([data.train.is_c0, data.test.is_c0])
    settings = {
        "c0": labels[is_c0.argmax()] if is_c0.any() else data.c0,
        "c1": data.c1 if is_c0.all() else labels[is_c0.argmin()],
        "eta": experiment.descent.eta,
        "epsilon": experiment.descent.epsilon,
        "tau.max": experiment.descent.tau_max,
    }
    scaled = engine.call(
        "start_experiment",
        train=vars(train),
        test=vars(test),
        features=data.features,
        settings=settings,
    )
    comparison.scaling("train", data.train.scaled, scaled["train"])
    comparison.scaling("test", data.test.scaled, scaled["test"])

    engine.seed(experiment.seed, experiment.sample_kind)
    with progress_bar(len(experiment.sizes), "size") as bar:
        for step in steps(data, experiment.descent):
            comparison.step(step, RStep(**engine.call("stages_at", size=step.size)))
            bar.update()
    return comparison.finish()


def _parts_for_r(engine: Engine, experiment: Experiment, comparison: Comparison) -> list[RPart]:
    """R's own reading of both files. Failing that, R gets the port's, and reading is unchecked."""
    data = experiment.data
    parts = {"train": data.train, "test": data.test}
    read = {name: _read_in_r(engine, part) for name, part in parts.items()}
    if comparison.readings(read):
        return [theirs for theirs in read.values() if isinstance(theirs, RPart)]
    classes = np.array([data.c1, data.c0], object)
    return [RPart(part.unscaled, classes[part.is_c0.astype(int)]) for part in parts.values()]


def _read_in_r(engine: Engine, part: Part) -> RPart | str:
    """R's reading, or the reason why there is none."""
    if part.form is None or not Path(part.form.path).is_file():
        return "it is not a file"
    if part.form.sheet is not None:
        return "read.csv cannot read a spreadsheet"
    return RPart.from_r(
        engine.call(
            "read_part",
            path=Path(part.form.path),
            options=_read_csv_options(part.form),
            features=part.columns,
            label=part.label,
            rows=len(part.is_c0),
        )
    )


def _read_csv_options(form: Form) -> dict[str, Any]:
    first_line = form.first_data_line if form.header_line is None else form.header_line
    return {
        "header": form.header_line is not None,
        "skip": first_line - 1,
        "sep": form.separator.strip(" "),
        "dec": form.decimal,
        "fileEncoding": _R_ENCODINGS.get(form.encoding.lower(), form.encoding.upper()),
    }
