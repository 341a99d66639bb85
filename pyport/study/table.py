"""A user's table as numbers: which columns are features, and of what kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from pyport import columns, limits
from pyport.checks import Floats, Ints
from pyport.columns import MISSING, UNKNOWN, Level, listing
from pyport.errors import InputError
from pyport.text import counted

DATA, TEST = "the data", "the test data"


class Column(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    categories: list[Level] | None  # None for numbers.

    def feature_names(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        return [f"{self.name}={category}" for category in self.categories]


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
    found, codes, kept = _labels(frame[label], classes, remarks)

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
    codes = _known_codes(labels, like.classes, TEST, "label")
    kept = codes != MISSING
    if not kept.any():
        raise InputError(f"{TEST} has no labels in column {like.label!r}: fill them in")
    values = read_values(frame, like.columns, TEST, strict=False).compress(kept, axis=1)
    remarks = _unlabelled_remarks(codes, TEST) + imputation_remarks(values, TEST)
    return Table(like.columns, like.label, like.classes, values, codes[kept], remarks)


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
            _known_codes(frame[name], known, where, "category")
            if strict
            else columns.encode(frame[name], known)
        )
        out[:] = np.where(codes < 0, np.nan, codes)
    return values


def imputation_remarks(values: Floats, where: str) -> list[str]:
    count = int(np.count_nonzero(np.isnan(values)))
    kind = "missing or unseen value" if where == TEST else "missing value"
    return [f"Imputed {counted(count, kind)} in {where} from the training rows."] * (count > 0)


def _known_codes(cells: pd.Series, known: list[Level], where: str, kind: str) -> Ints:
    codes = columns.encode(cells, known)
    for row in np.flatnonzero(codes == UNKNOWN)[:1]:
        value = listing(cells.iloc[[row]].tolist())
        raise InputError(
            f"{columns.cell(cells, row, where)} holds the {kind} {value}, "
            f"which training never saw: use one of {listing(known)}, or leave the cell empty"
        )
    return codes


def _labels(
    labels: pd.Series, wanted: Sequence[Any] | None, remarks: list[str]
) -> tuple[list[Level], Ints, Any]:
    """The classes, every row's code, and an index of the rows to keep."""
    place, remedy = f"the label column {labels.name!r}", "name a column of classes as the label"
    if wanted is None:
        limits.enforce(labels.nunique(), limits.CLASSES, f"different values are in {place}", remedy)
    found = columns.levels(labels)
    if wanted is not None:
        chosen = columns.positions(wanted, found)
        if UNKNOWN in chosen:
            absent = list(wanted)[chosen.index(UNKNOWN)]
            raise InputError(f"{place} has no class {absent!r}: choose among {listing(found)}")
        found = [found[i] for i in sorted(set(chosen))]
    if len(found) < 2:
        raise InputError(f"{place} needs two classes, but has {listing(found) or 'none'}: {remedy}")

    codes = columns.encode(labels, found)
    if len(found) > max(np.count_nonzero(codes >= 0) / 2, 2):
        raise InputError(f"{place} has {len(found)} values, and few of them repeat: {remedy}")
    remarks += _unlabelled_remarks(codes, DATA)
    if others := int(np.count_nonzero(codes == UNKNOWN)):
        remarks.append(f"Left out {counted(others, 'row')} of other classes.")
    remarks += [
        f"Class {found[k]!r} has only one row: is it mistyped?"
        for k in np.flatnonzero(np.bincount(codes[codes >= 0]) == 1)
    ]
    return found, codes, slice(None) if codes.min() >= 0 else codes >= 0


def _unlabelled_remarks(codes: Ints, where: str) -> list[str]:
    count = int(np.count_nonzero(codes == MISSING))
    return [f"Left out {counted(count, 'unlabelled row')} of {where}."] * (count > 0)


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
    return Column(cells.name, categories)


def _check_size(features: list[Column], rows: int) -> None:
    width = sum(len(column.feature_names()) for column in features)
    remedy = "drop columns, those with many categories first"
    limits.enforce(width, limits.FEATURES, "features arise from the columns", remedy)
    limits.enforce(rows * width, limits.CELLS, "cells arise from rows times features", remedy)
