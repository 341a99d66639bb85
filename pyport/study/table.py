"""A user's table as numbers: which columns are features, and of what kind."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from pyport import limits
from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError
from pyport.schema import (
    MISSING,
    UNKNOWN,
    Column,
    Kind,
    Level,
    RawTable,
    Schema,
    TableLike,
    find_levels,
    identifier_remarks,
    kinds,
    raw_table,
)
from pyport.schema.columns import imputation_remarks
from pyport.schema.kinds import content_kind, is_unique, named_like_identifier
from pyport.study.labels import read_labels, unlabelled_remarks
from pyport.text import listing

DATA, TEST = "the data", "the test data"

_FEATURE_KINDS = (Kind.NUMBER, Kind.CATEGORY)
_MOST_COLUMNS_DESCRIBED = 20  # With more columns of categories, one remark covers them all.


@dataclass(frozen=True)
class Table:
    """Labelled rows. Every array of codes has one for each row, with -1 where it is empty."""

    schema: Schema
    values: Floats  # (columns, rows): a number or a category's code, NaN if missing.
    codes: Ints  # Each row's position in `classes`.
    remarks: list[str]
    group: str | None = None  # The column that the user named as the group.
    groups: Ints | None = None
    # Columns that are no features, but may name subjects.
    identifiers: dict[str, Ints] = field(default_factory=dict)  # Those named like one.
    free_text: dict[str, Ints] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def columns(self) -> list[Column]:
        """The feature columns."""
        return self.schema.columns

    @property
    def label(self) -> str:
        """The name of the label column."""
        return self.schema.label

    @property
    def classes(self) -> list[Level]:
        """The classes, in the order of their codes."""
        return self.schema.classes


def prepare(
    data: TableLike,
    label: object = None,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
    classes: Iterable[object] | None = None,
    *,
    keep: Iterable[str] = (),
    group: str | None = None,
) -> Table:
    """Decide each column's part, and read the labelled rows. `train` describes the arguments."""
    raw = raw_table(data, DATA)
    dropped = column_list(raw, drop)
    categories = column_list(raw, categorical)
    kept = column_list(raw, keep)
    if both := [name for name in kept if name in dropped]:
        raise InputError(f"column {both[0]!r} is named by both --drop and --keep: choose one")
    if group is not None:
        [group] = raw.find([group])
        dropped.append(group)

    found = kinds(raw)
    copied = [name for name, kind in found.items() if kind is Kind.IDENTIFIER or name == group]
    for name in kept:
        is_number = content_kind(raw, raw.names.index(name)) is Kind.NUMBER
        found[name] = Kind.NUMBER if is_number else Kind.CATEGORY
    for name in categories:
        found[name] = Kind.CATEGORY
    for name in dropped:
        found.pop(name, None)

    names_rows = [
        name
        for name, kind in found.items()
        if kind is Kind.IDENTIFIER and is_unique(raw.identities(name))
    ]
    dates = [name for name, kind in found.items() if kind is Kind.DATE]
    label_name = raw.label_column(label, {*dropped, *names_rows, *dates})
    if label_name == group:
        raise InputError(f"column {group!r} cannot be both the label and the group: name another")
    found.pop(label_name, None)
    labels = read_labels(raw, label_name, classes)
    rows = labels.rows

    remarks = raw.remarks + identifier_remarks(name for name in names_rows if name in found)
    remarks += _left_out_remarks(found) + labels.remarks
    features = {name: kind for name, kind in found.items() if kind in _FEATURE_KINDS}
    columns, values = _read_features(raw, features, rows, remarks)
    columns, values = _without_constants(columns, values, label_name, remarks)
    remarks += imputation_remarks(values, columns, DATA)

    copied = [name for name in copied if name != label_name]
    return Table(
        Schema(label_name, labels.classes, columns, raw.spellings or "auto", copied),
        values,
        labels.codes,
        remarks,
        group=group,
        groups=None if group is None else _identities(raw, group, rows),
        identifiers={
            name: _identities(raw, name, rows)
            for name, kind in found.items()
            if kind is Kind.IDENTIFIER and named_like_identifier(name)
        },
        free_text={
            name: _identities(raw, name, rows) for name, kind in found.items() if kind is Kind.TEXT
        },
    )


def prepare_test(data: TableLike, like: Table, *, mark_unseen: bool = False) -> Table:
    """Rows to score, read through the schema of the training table.

    A new category joins its column's pool. If there is none it is missing or, with `mark_unseen`,
    has the code after the column's last.
    """
    raw = raw_table(data, TEST)
    schema = like.schema
    _check_size(len(schema.columns), len(raw))
    [label] = raw.find([schema.label])
    codes = raw.codes(label, schema.classes, schema.spellings)
    if (codes == UNKNOWN).any():
        row = int(np.argmax(codes == UNKNOWN))
        typed = listing([raw.texts(label)[row].as_py().strip()])
        raise InputError(
            f"{raw.place(label, row)} holds the label {typed}, which training never saw: "
            f"use one of {listing(schema.classes)}, or leave the cell empty"
        )
    kept = codes != MISSING
    if not kept.any():
        raise InputError(f"{TEST} has no labels in column {schema.label!r}: fill them in")
    read = schema.read(raw, "mark" if mark_unseen else "impute")
    remarks = raw.remarks + unlabelled_remarks(codes, TEST) + read.remarks
    values = read.values if kept.all() else read.values.compress(kept, axis=1)
    return Table(schema, values, codes[kept], remarks)


def column_list(raw: RawTable, names: Iterable[str] | None) -> list[str]:
    """The columns named. "a,b" names two, unless a column has that very name."""
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    wanted = []
    for name in map(str, names):
        if "," in name and find_levels([name], raw.names) == [UNKNOWN]:
            wanted += [part.strip() for part in name.split(",") if part.strip()]
        else:
            wanted.append(name)
    return raw.find(dict.fromkeys(wanted))


def _left_out_remarks(found: dict[str, Kind]) -> list[str]:
    reasons = {
        Kind.DATE: "dates or times. --categorical makes each one a category",
        Kind.TEXT: "text that differs in most rows. --keep makes it a feature",
    }
    remarks = []
    for kind, reason in reasons.items():
        if names := [name for name in found if found[name] is kind]:
            remarks.append(f"Left out {listing(names)}: {reason}.")
    return remarks


def _identities(raw: RawTable, name: str, rows: Bools | slice) -> Ints:
    """Codes from 0 up, with no gaps, for the subjects that a column names in these rows."""
    codes = raw.identities(name)[rows].copy()
    filled = codes != MISSING
    codes[filled] = np.unique(codes[filled], return_inverse=True)[1]
    return codes


def _read_features(
    raw: RawTable, features: dict[str, Kind], rows: Bools | slice, remarks: list[str]
) -> tuple[list[Column], Floats]:
    _check_size(len(features), len(raw))
    is_number = np.array([kind is Kind.NUMBER for kind in features.values()], bool)
    numbers = np.ascontiguousarray(raw.numbers(list(compress(features, is_number)))[:, rows])
    if is_number.all():
        return [Column(name, None) for name in features], numbers

    values = np.empty((len(features), numbers.shape[1]))
    values[is_number] = numbers
    columns, described = [], []
    for j, name in enumerate(features):
        if is_number[j]:
            columns.append(Column(name, None))
            continue
        factor = raw.factor(name).on(rows)
        count = len(factor.levels)
        what = f"categories are in column {name!r}"
        limits.enforce(count, limits.CATEGORIES, what, "drop the column or group its values")
        columns.append(Column(name, factor.levels))
        values[j] = np.where(factor.codes == MISSING, np.nan, factor.codes)
        if count > 1:
            described.append(
                f"Column {name!r} has {count} categories: {listing(factor.levels, 4)}."
            )
        remarks += factor.remarks
    if len(described) > _MOST_COLUMNS_DESCRIBED:
        names = listing(compress(features, ~is_number))
        described = [f"These columns hold categories: {names}."]
    remarks += described
    return columns, values


def _without_constants(
    columns: list[Column], values: Floats, label: str, remarks: list[str]
) -> tuple[list[Column], Floats]:
    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    if not varies.any():
        raise InputError(
            f"{DATA} has no feature that varies: add one beside the label {label!r}, or --keep "
            "a column that identifies rows or holds dates or text"
        )
    if varies.all():
        return columns, values
    names = [column.name for column in compress(columns, ~varies)]
    remarks.append(f"Left out {listing(names)}: empty, or the same in every row.")
    return list(compress(columns, varies)), values[varies]


def _check_size(columns: int, rows: int) -> None:
    limits.enforce(columns, limits.FEATURES, "feature columns are in the table", "drop some")
    limits.enforce(rows * columns, limits.CELLS, "cells are in the table", "use fewer rows")
