"""The notebook's numbers. Those on which R would crash or print nonsense are refused."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyport import limits, rbase, schema
from pyport.checks import Floats
from pyport.errors import InputError
from pyport.rbase.arguments import as_matrix
from pyport.schema import RawTable, TableLike

MOST_FEATURES = 5_000  # The covariance has their square, and factoring it takes their cube.

_R_INTEGER = r"^[+-]?0*[0-9]{1,9}$"


@dataclass(slots=True)
class Checked:
    """Rows of features, or which labels are c0, from a `Dataset`. They need no second check."""

    values: NDArray[Any]


def feature_matrix(table: TableLike | Checked, where: str) -> Floats:
    """Every column of an array or a table, as finite numbers of shape (rows, features)."""
    if isinstance(table, Checked):
        return table.values
    if isinstance(table, np.ndarray) and table.dtype.kind in "biuf" and table.size:
        X = as_matrix(where, table)
        cells = X.ravel(order="K")
        if math.isfinite(np.vdot(cells, cells)):  # The quickest pass that any NaN or Inf spoils.
            return X
    raw = schema.raw_table(table, where)
    return feature_columns(raw, raw.names).T


def feature_columns(table: RawTable, names: list[str]) -> Floats:
    """Finite numbers of shape (features, rows). Those of a file are read as R reads them."""
    if table.form is not None and table.form.decimal == ".":
        columns = _read_as_in_r([table.texts(name) for name in names])
        if np.isfinite(columns).all():  # read.csv reads the cells as they stand.
            return columns

    columns = table.numbers(names)  # This names any cell that is no number.
    missing = np.isnan(columns)
    if missing.any():
        row, j = np.argwhere(missing.T)[0]
        raise InputError(f"{table.place(names[j], row)} is missing: fill it in or remove the row")
    if table.form is None:
        return columns
    return _read_as_in_r([table.numerals(name) for name in names])


def _read_as_in_r(numerals: list[pa.ChunkedArray]) -> Floats:
    cells = pa.chunked_array([chunk for column in numerals for chunk in column.chunks])
    columns = rbase.as_numeric(cells).reshape(len(numerals), -1)

    # read.csv makes integers of a column of whole numbers, and an integer has no -0.
    negative_zero = (columns == 0) & np.signbit(columns)
    for j in np.flatnonzero(negative_zero.any(axis=1)):
        if pc.all(pc.match_substring_regex(numerals[j], _R_INTEGER)).as_py():
            columns[j, negative_zero[j]] = 0.0
    return columns


def check_feature_count(features: int, where: str) -> None:
    """Refuse more features than the Bayesian classifier can take."""
    limits.enforce(features, MOST_FEATURES, f"features are in {where}", "keep fewer columns")
