"""A user's table as numbers: which columns are features, and of what kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from pyport import columns, limits
from pyport.checks import Floats, Ints
from pyport.columns import MISSING, Level
from pyport.errors import InputError
from pyport.study.labels import read_labels, unlabelled_remarks
from pyport.study.schema import DATA, TEST, Column, imputation_remarks, known_codes, read_values
from pyport.text import counted, listing


@dataclass(frozen=True)
class Table:
    """Labelled rows."""

    columns: list[Column]
    label: str
    classes: list[Level]
    values: Floats  # (columns, rows): a number or a category's position, NaN if missing.
    codes: Ints  # Each row's position in `classes`.
    remarks: list[str]

    def __len__(self) -> int:
        return len(self.codes)

    def summary(self) -> str:
        shape = f"{len(self):,} rows, {counted(len(self.columns), 'feature column')}"
        return f"{shape}. Label {self.label!r}: {listing(self.classes)}."


def prepare(
    frame: Any,
    label: Any = None,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
    classes: Sequence[Any] | None = None,
) -> Table:
    frame = columns.as_frame(frame, DATA)
    drop, categorical = (
        columns.find_columns(
            frame, [names] if isinstance(names, str) else list(dict.fromkeys(names)), DATA
        )
        for names in (drop, categorical)
    )
    identifiers = columns.identifiers(frame, keep=[*drop, *categorical])
    label = columns.label_column(frame, label, [*drop, *identifiers], DATA)
    remarks = columns.identifier_remarks(name for name in identifiers if name != label)
    found, codes, kept = read_labels(frame[label], classes, remarks)

    features = []
    for name in frame.columns.tolist():
        if name not in (label, *drop, *identifiers):
            features.append(_column(frame[name], kept, name in categorical, remarks))
    _check_size(features, len(frame))
    values = read_values(frame, features, DATA, strict=False)[:, kept]
    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    if not varies.any():
        raise InputError(f"{DATA} has no feature that varies: add one beside the label {label!r}")
    if not varies.all():
        names = [column.name for column, ok in zip(features, varies, strict=True) if not ok]
        remarks.append(f"Left out {listing(names)}: empty, or the same in every row.")
        features, values = list(compress(features, varies)), values[varies]
    values = np.ascontiguousarray(values)
    return Table(
        features, label, found, values, codes[kept], remarks + imputation_remarks(values, DATA)
    )


def prepare_test(frame: Any, like: Table) -> Table:
    """Rows to score, read with the columns and the classes of the training table."""
    frame = columns.as_frame(frame, TEST)
    _check_size(like.columns, len(frame))
    labels = frame[columns.find_columns(frame, [like.label], TEST)[0]]
    codes = known_codes(labels, like.classes, TEST, "label")
    kept = codes != MISSING
    if not kept.any():
        raise InputError(f"{TEST} has no labels in column {like.label!r}: fill them in")
    values = read_values(frame, like.columns, TEST, strict=False).compress(kept, axis=1)
    remarks = unlabelled_remarks(codes, TEST) + imputation_remarks(values, TEST)
    return Table(like.columns, like.label, like.classes, values, codes[kept], remarks)


def _column(cells: pd.Series, kept: Any, categorical: bool, remarks: list[str]) -> Column:
    if not categorical and columns.holds_numbers(cells):
        return Column(cells.name, None)
    what = f"categories are in column {cells.name!r}"
    limits.enforce(cells.nunique(), limits.CATEGORIES, what, "drop the column or group its values")
    categories = columns.levels(cells.iloc[kept])
    if len(categories) > 1:
        remarks.append(
            f"Column {cells.name!r} has {len(categories)} categories: {listing(categories, 4)}."
        )
    remarks += columns.spelling_remarks(cells, categories)
    return Column(cells.name, categories)


def _check_size(features: list[Column], rows: int) -> None:
    width = sum(len(column.feature_names()) for column in features)
    remedy = "drop columns, those with many categories first"
    limits.enforce(width, limits.FEATURES, "features arise from the columns", remedy)
    limits.enforce(rows * width, limits.CELLS, "cells arise from rows times features", remedy)
