"""Cell 1: split two tables into features and labels, and scale each by its own statistics."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyport import schema
from pyport.checks import Bools, Floats
from pyport.errors import InputError
from pyport.notebook.features import check_feature_count, feature_columns
from pyport.notebook.labels import Labels, choose_classes, read_labels
from pyport.rbase.moments import centres_and_spreads, rescale
from pyport.schema import Level, RawTable, TableLike
from pyport.tables import Form, ReadOptions
from pyport.text import listing

TRAIN, TEST = "the training data", "the test data"


@dataclass(frozen=True)
class Part:
    """The training rows or the test rows.

    Attributes
    ----------
    unscaled, scaled : ndarray of shape (rows, features)
        The features as they were read, and after R's `scale`.
    is_c0 : ndarray of bool
        Whether each row's label is c0.
    columns : list of str
        This table's own spelling of the features' names.
    label : str
        Its own spelling of the label column's name.
    form : Form or None
        How the file was laid out, if the rows came from one.
    """

    unscaled: Floats
    scaled: Floats
    is_c0: Bools
    columns: list[str]
    label: str
    form: Form | None

    @property
    def path(self) -> Path | None:
        """The file that the rows came from, if any."""
        return None if self.form is None else Path(self.form.path)


@dataclass(frozen=True)
class Dataset:
    """The notebook's data.

    Attributes
    ----------
    train, test : Part
        The rows.
    features : list of str
        The names of the feature columns.
    label : str
        The name of the label column.
    c0, c1 : bool, int, float or str
        The two classes.
    left_out : list of str
        The columns that name rows, and so are no features.
    remarks : list of str
        What was skipped, assumed, merged or left out in reading.
    """

    train: Part
    test: Part
    features: list[str]
    label: str
    c0: Level
    c1: Level
    left_out: list[str]
    remarks: list[str]


def load_dataset(
    train: TableLike,
    test: TableLike,
    label: str | int | None = None,
    c0: Level | None = None,
    c1: Level | None = None,
    reading: ReadOptions | None = None,
) -> Dataset:
    """Read, check and scale two tables. `reading` is for paths, and the rest is as in `replay`."""
    train_table = schema.raw_table(train, TRAIN, reading)
    test_table = schema.raw_table(test, TEST, reading)

    identifiers = schema.row_identifiers(train_table)
    label = train_table.label_column(label, identifiers)
    left_out = [name for name in identifiers if name != label]
    features = [name for name in train_table.names if name != label and name not in left_out]
    if not features:
        raise InputError(f"{TRAIN} has no column but the label {label!r}: add a feature")
    check_feature_count(len(features), TRAIN)

    used = test_table.find([*features, label])
    left_out += _further_identifiers(test_table, used, left_out)
    *test_features, test_label = used

    train_labels = read_labels(train_table, label)
    test_labels = read_labels(test_table, test_label)
    c0, c1 = choose_classes(train_labels, test_labels, c0, c1)
    remarks = [
        *train_table.remarks,
        *test_table.remarks,
        *schema.identifier_remarks(left_out),
        *train_labels.factor.remarks,
        *test_labels.factor.remarks,
    ]
    return Dataset(
        train=_part(train_labels, features, c0, c1),
        test=_part(test_labels, test_features, c0, c1),
        features=features,
        label=label,
        c0=c0,
        c1=c1,
        left_out=left_out,
        remarks=list(dict.fromkeys(remarks)),
    )


def _further_identifiers(test: RawTable, used: list[str], left_out: list[str]) -> list[str]:
    """The columns that only the test table has, all of which must name rows."""
    unused = sorted(set(test.names) - set(used), key=test.names.index)
    known = schema.find_levels(unused, left_out)
    further = [name for name, k in zip(unused, known, strict=True) if k < 0]
    if not further:
        return []
    identifiers = schema.row_identifiers(test, keep=used)
    if extra := [name for name in further if name not in identifiers]:
        raise InputError(f"only {TEST} has the column {listing(extra)}: give both the same columns")
    return further


def _part(labels: Labels, features: list[str], c0: Level, c1: Level) -> Part:
    table = labels.table
    is_c0 = labels.in_class_0(c0, c1)
    X = feature_columns(table, features).T
    scaled = rescale(X, *centres_and_spreads(X))

    constant = (X[0] == X).all(axis=0)
    unscalable = constant | ~np.isfinite(scaled).all(axis=0) | ~scaled.any(axis=0)
    if unscalable.any():
        j = unscalable.argmax()
        column = f"column {features[j]!r} of {table.where}"
        if constant[j]:
            raise InputError(
                f"{column} is {X[0, j]:g} in every row, so it cannot be scaled: "
                "remove the column, or add rows that differ"
            )
        raise InputError(
            f"{column} is too large or too small to square, so it cannot be scaled: change its unit"
        )
    return Part(X, np.ascontiguousarray(scaled), is_c0, features, labels.name, table.form)
