"""Refusing the features and labels on which R crashes or prints nonsense."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyport import columns, limits
from pyport.checks import Bools, Floats, matrix
from pyport.errors import InputError
from pyport.text import listing


def feature_matrix(table: Any, where: str, names: Sequence[str] | None = None) -> Floats:
    """Finite numbers of shape (rows, features): the named columns, or all."""
    if isinstance(table, np.ndarray) and table.dtype.kind in "biuf" and table.size:
        X = np.ascontiguousarray(matrix(where, table))
        if np.isfinite(X).all():
            return X
    frame = columns.as_frame(table, where)
    names = frame.columns.tolist() if names is None else names
    limits.enforce(len(names), limits.FEATURES, f"features are in {where}", "keep fewer columns")
    X = np.stack([columns.numbers(frame[name], where) for name in names], axis=1)
    if np.isnan(X).any():
        row, j = np.argwhere(np.isnan(X))[0]
        raise InputError(
            f"{columns.cell(frame[names[j]], row, where)} is missing: fill it in or remove the row"
        )
    return X


def label_series(labels: Any, rows: int, where: str) -> pd.Series:
    if np.shape(labels) not in ((rows,), (rows, 1)):
        raise InputError(
            f"{where} must hold one label for each of {rows} rows, not {np.shape(labels)}"
        )
    return (
        labels
        if isinstance(labels, pd.Series)
        else pd.Series(np.ravel(labels), name="label", copy=False)
    )


def in_class_0(labels: pd.Series, c0: Any, c1: Any, where: str) -> Bools:
    """Which labels are `c0`, given that all the others must be `c1`."""
    if c0 == c1:
        raise InputError(f"c0 and c1 are both {c0!r}: name the two classes")
    if isinstance(labels.dtype, np.dtype) and labels.dtype.kind in "biuf":
        values = labels.to_numpy()
        if (is_c0 := values == c0).sum() + (values == c1).sum() == len(values):
            return is_c0
    codes = columns.encode(labels, [c0, c1])
    if codes.min() < 0:
        row = int((codes < 0).argmax())
        place = columns.cell(labels, row, where)
        if codes[row] == columns.MISSING:
            raise InputError(f"{place} has no label: fill it in or remove the row")
        raise InputError(
            f"{place} is {listing(labels.iloc[[row]].tolist())}, but the two classes are "
            f"c0 = {c0!r} and c1 = {c1!r}: correct the label, or set c0 and c1"
        )
    return codes == 0
