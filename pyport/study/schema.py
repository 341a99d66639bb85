"""The feature columns that a model expects, and reading their values from a table."""

import numpy as np
import pandas as pd

from pyport import columns
from pyport.checks import Floats, Ints
from pyport.columns import UNKNOWN, Level
from pyport.errors import InputError
from pyport.schema import Column as Column
from pyport.text import counted, listing

DATA, TEST = "the data", "the test data"


def read_values(frame: pd.DataFrame, wanted: list[Column], where: str, *, strict: bool) -> Floats:
    """The wanted columns, matched by name. An unseen category is an error or else missing."""
    names = columns.find_columns(frame, [column.name for column in wanted], where)
    values = np.empty((len(wanted), len(frame)))
    for out, name, column in zip(values, names, wanted, strict=True):
        if column.categories is None:
            out[:] = columns.numbers(frame[name], where)
            continue
        known = column.categories
        codes = (
            known_codes(frame[name], known, where, "category")
            if strict
            else columns.encode(frame[name], known)
        )
        out[:] = np.where(codes < 0, np.nan, codes)
    return values


def known_codes(cells: pd.Series, known: list[Level], where: str, kind: str) -> Ints:
    codes = columns.encode(cells, known)
    for row in np.flatnonzero(codes == UNKNOWN)[:1]:
        value = listing(cells.iloc[[row]].tolist())
        raise InputError(
            f"{columns.cell(cells, row, where)} holds the {kind} {value}, "
            f"which training never saw: use one of {listing(known)}, or leave the cell empty"
        )
    return codes


def imputation_remarks(values: Floats, where: str) -> list[str]:
    count = int(np.count_nonzero(np.isnan(values)))
    kind = "missing or unseen value" if where == TEST else "missing value"
    return [f"Imputed {counted(count, kind)} in {where} from the training rows."] * (count > 0)
