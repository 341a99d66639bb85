"""Verifying a set of functions, which pyport drives through the notebook's experiment."""

from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.notebook import Dataset
from pyport.notebook.dataset import Part
from pyport.notebook.experiment import steps
from pyport.notebook.settings import Settings
from pyport.parity.r_side import RSide
from pyport.parity.report import Report
from pyport.parity.stages import StageComparison
from pyport.progress import progress_bar
from pyport.tables import Form

# Python's names for encodings, where R's differ.
_R_ENCODINGS = {"ascii": "", "utf-8": "", "utf-8-sig": "UTF-8-BOM"}


def verify_functions(r: RSide, data: Dataset, settings: Settings) -> Report:
    if not r.call("define_functions"):
        raise InputError("the notebook defines neither logistic nor bayesian as a function")
    comparison = StageComparison(r.describe(), data, settings)
    read = comparison.reading(lambda _, part: _read_in_r(r, part))
    train, test = read or (_as_we_read(data, data.train), _as_we_read(data, data.test))

    # R's classes are its own labels in the rows where the port has its two.
    labels = [*train.iloc[:, -1].tolist(), *test.iloc[:, -1].tolist()]
    is_c0 = np.concatenate([data.train.is_c0, data.test.is_c0])
    r_settings = {
        "c0": next(compress(labels, is_c0), data.c0),
        "c1": next(compress(labels, ~is_c0), data.c1),
        "eta": settings.eta,
        "epsilon": settings.epsilon,
        "tau.max": settings.tau_max,
    }
    comparison.scaling(**r.call("start_experiment", train=train, test=test, settings=r_settings))

    r.seed(settings)
    with progress_bar(len(settings.sizes_for(data)), "size") as bar:
        for step in steps(data, settings):
            theirs = r.call("stages_with_places", size=step.size)
            refit = partial(r.call, "weights_after", size=step.size)
            comparison.step(step, theirs.items(), refit)
            bar.update()
    return comparison.report


def _read_in_r(r: RSide, part: Part) -> pd.DataFrame | str:
    """R's own reading, or the reason why there is none."""
    if part.form is None or part.path is None or not part.path.is_file():
        return "it is not a file"
    if part.form.sheet is not None:
        return "read.csv cannot read a spreadsheet"
    return r.call(
        "read_columns",
        path=part.path.absolute(),
        options=_read_csv_options(part.form),
        columns=[*part.columns, part.label],
        rows=len(part.is_c0),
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


def _as_we_read(data: Dataset, part: Part) -> pd.DataFrame:
    table = pd.DataFrame(part.unscaled, columns=data.features)
    table[data.label] = [data.c0 if is_c0 else data.c1 for is_c0 in part.is_c0]
    return table
