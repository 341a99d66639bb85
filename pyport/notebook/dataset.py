"""Cell 1: split two tables into features and labels, and scale each by its own statistics."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyport import columns, rbase, tables
from pyport.checks import Bools, Floats
from pyport.errors import InputError
from pyport.notebook.arguments import feature_matrix, in_class_0
from pyport.text import listing

TRAIN, TEST = "the training data", "the test data"


@dataclass(frozen=True)
class Part:
    """The training rows or the test rows."""

    unscaled: Floats
    scaled: Floats
    is_c0: Bools
    path: Path | None
    columns: list[str]
    label: str


@dataclass(frozen=True)
class Dataset:
    train: Part
    test: Part
    features: list[str]
    label: str
    c0: columns.Level
    c1: columns.Level
    left_out: list[str]  # Identifiers.
    remarks: list[str]


_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def _read_as_r(path: Path) -> pd.DataFrame:
    frame = tables.read_number_texts(path)
    for name in frame.columns:
        texts = frame[name]
        numbers = rbase.as_numeric(texts)
        if np.array_equal(np.isnan(numbers), texts.isna()):
            frame[name] = numbers
        elif texts.isin(_LOGICALS).all():
            frame[name] = texts.map(_LOGICALS).astype(bool)
    return frame


def load_dataset(
    train: Any, test: Any, label: Any = None, c0: Any = None, c1: Any = None
) -> Dataset:
    paths = [Path(t) if isinstance(t, str | os.PathLike) else None for t in (train, test)]
    train = train if paths[0] is None else _read_as_r(paths[0])
    test = test if paths[1] is None else _read_as_r(paths[1])
    remarks = [r for t in (train, test) for r in getattr(t, "attrs", {}).get("remarks", [])]
    train, test = columns.as_frame(train, TRAIN), columns.as_frame(test, TEST)
    identifiers = columns.identifiers(train)
    label = columns.label_column(train, label, identifiers, TRAIN)
    left_out = [name for name in identifiers if name != label]
    features = [name for name in train.columns.tolist() if name != label and name not in left_out]
    if not features:
        raise InputError(f"{TRAIN} has no column but the label {label!r}: add a feature")

    *test_features, test_label = used = columns.find_columns(test, [*features, label], TEST)
    if unused := [name for name in test.columns.tolist() if name not in used]:
        matched = zip(unused, columns.positions(unused, left_out), strict=True)
        named_rows = columns.identifiers(test, keep=used)
        if extra := [name for name, i in matched if i < 0 and name not in named_rows]:
            raise InputError(
                f"only {TEST} has the column {listing(extra)}: give both the same columns"
            )
        left_out += [name for name in named_rows if name not in left_out]

    c0, c1 = _classes(train[label], test[test_label], c0, c1)
    return Dataset(
        _part(train, features, label, c0, c1, paths[0], TRAIN),
        _part(test, test_features, test_label, c0, c1, paths[1], TEST),
        features,
        label,
        c0,
        c1,
        left_out,
        remarks + columns.identifier_remarks(left_out),
    )


prepare = load_dataset  # For parity/, until it has moved.


def _classes(train: pd.Series, test: pd.Series, c0: Any, c1: Any) -> tuple[Any, Any]:
    """c0 and c1 as the data spell them. By default c0 is the later in sorted order."""
    found = columns.levels(train)
    if len(found) < 2:
        found = columns.levels(pd.concat([train, test]))
    if len(found) > 2:
        codes = columns.encode(train, found)
        rarest = np.bincount(codes[codes >= 0], minlength=len(found)).argmin()
        raise InputError(
            f"the label column {train.name!r} has {len(found)} values ({listing(found)}; "
            f"{found[rarest]!r} is in row {(codes == rarest).argmax() + 1}), and the notebook "
            "takes two: keep the rows of two classes, or name another column as the label"
        )
    named = zip((c0, c1), columns.positions((c0, c1), found), strict=True)
    c0, c1 = (found[i] if given is not None and i >= 0 else given for given, i in named)
    others = [level for level in found if level not in (c0, c1)]
    if len(others) < (c0 is None) + (c1 is None):
        raise InputError(
            f"the label column {train.name!r} has only {listing(found) or 'empty cells'}: "
            "add rows of a second class, or name another column as the label"
        )
    return others[-1] if c0 is None else c0, others[0] if c1 is None else c1


def _part(
    frame: pd.DataFrame,
    features: list[str],
    label: str,
    c0: Any,
    c1: Any,
    path: Path | None,
    where: str,
) -> Part:
    is_c0 = in_class_0(frame[label], c0, c1, where)
    X = feature_matrix(frame, where, features)
    with np.errstate(over="ignore"):
        scaled = np.ascontiguousarray(rbase.scale(X))
    constant = (X[0] == X).all(axis=0)
    unscalable = constant | ~np.isfinite(scaled).all(axis=0) | ~scaled.any(axis=0)
    if unscalable.any():
        j = unscalable.argmax()
        cause, remedy = (
            (f"is {X[0, j]:g} in every row", "remove the column, or add rows that differ")
            if constant[j]
            else ("is too large or too small to square", "change its unit")
        )
        raise InputError(
            f"column {features[j]!r} of {where} {cause}, so it cannot be scaled: {remedy}"
        )
    return Part(X, scaled, is_c0, path, features, label)
