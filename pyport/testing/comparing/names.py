"""The labels that a value has, and when a label of Python's is one of R's."""

import dataclasses
import datetime
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyport.bridge.containers import NamedArray, RList
from pyport.testing.comparing.differences import Difference, contrast

SPELLING_HINT = "If the labels are only spelt differently, pass check_names=False."
_R_DIGITS = 15  # Of a number that R turns into a label.


class Axis(NamedTuple):
    labels: list[Any] | None = None
    name: Any = None


class Field(NamedTuple):
    name: Any
    value: Any


class Matched(NamedTuple):
    pairs: list[tuple[Field, Field]]
    only_ours: list[Field]
    only_theirs: list[Field]


def plain(label: Any) -> Any:
    """Without NumPy's type, which would show in a message."""
    if isinstance(label, np.datetime64):
        return pd.Timestamp(label)
    return label.item() if isinstance(label, np.generic) else label


def spellings(label: Any) -> set[str | None]:
    """R's labels are text. These are the ways in which R, or Python's `str`, writes this one."""
    label = plain(label)
    if pd.isna(label) is True:
        return {None}
    found: set[str | None] = {str(label)}
    if isinstance(label, bool):
        found.add(str(label).upper())
    elif isinstance(label, float) or (isinstance(label, int) and abs(label) < 10**_R_DIGITS):
        fixed = np.format_float_positional(label, _R_DIGITS, fractional=False, trim="-")
        scientific = np.format_float_scientific(label, _R_DIGITS - 1, trim="-")
        found |= {fixed.replace("inf", "Inf"), scientific}
    elif isinstance(label, datetime.datetime):
        found.add(str(label.replace(tzinfo=None)).removesuffix(" 00:00:00"))
    return found


def same_labels(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    return len(ours) == len(theirs) and all(map(_same_label, ours, theirs))


def _same_label(ours: Any, theirs: Any) -> bool:
    ours, theirs = plain(ours), plain(theirs)
    if type(ours) is type(theirs) and pd.isna(ours) is False:
        return bool(ours == theirs)
    return not spellings(ours).isdisjoint(spellings(theirs))


def axes_of(value: Any) -> list[Axis]:
    if isinstance(value, pd.Series | pd.DataFrame):
        return [Axis() if _is_default(axis) else Axis(list(axis), axis.name) for axis in value.axes]
    if isinstance(value, NamedArray) and value.dimnames is not None:
        names = getattr(value.dimnames, "names", None) or [""] * value.ndim
        return [
            Axis(None if labels is None else list(labels), name or None)
            for labels, name in zip(value.dimnames, names, strict=True)
        ]
    if isinstance(value, RList):
        return [Axis(value.names)]
    if is_record(value):
        return [Axis([name for name, _ in items_of(value)])]
    return []


def _is_default(index: pd.Index) -> bool:
    """The 0, 1, 2 of `value_counts` or `groupby` are labels, and are no RangeIndex."""
    counts_rows = isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index)))
    return counts_rows and index.name is None


def compare_axes(ours: list[Axis], theirs: list[Axis], path: str) -> Difference | None:
    difference = _first_difference(ours, theirs, path)
    if difference is None:
        return None
    are_tables = len(ours) == len(theirs) == 2 and all(axis.labels for axis in ours + theirs)
    if are_tables and _first_difference(ours[::-1], theirs, path) is None:
        return Difference(difference.text, ["The labels are transposed."])
    return difference


def _first_difference(ours: list[Axis], theirs: list[Axis], path: str) -> Difference | None:
    for our_axis, their_axis in zip(ours, theirs, strict=False):
        both_named = our_axis.name is not None and their_axis.name is not None
        if both_named and not _same_label(our_axis.name, their_axis.name):
            shown = repr(plain(our_axis.name)), repr(their_axis.name)
            return contrast(path, "the axis", *shown, ["Name the axes alike, as by rename_axis()."])
        our_labels, their_labels = our_axis.labels or [], their_axis.labels or []
        for our_label, their_label in zip(our_labels, their_labels, strict=False):
            if not _same_label(our_label, their_label):
                shown = repr(plain(our_label)), repr(plain(their_label))
                return contrast(path, "the name", *shown, [_label_hint(our_labels, their_labels)])
    return None


def _label_hint(ours: list[Any], theirs: list[Any]) -> str:
    if all(type(label) is int for label in ours) and same_labels([n + 1 for n in ours], theirs):
        return (
            "The labels are off by one, as R counts from 1: add 1, or use reset_index(drop=True)."
        )
    our_fields = [Field(label, None) for label in ours]
    their_fields = [Field(label, None) for label in theirs]
    matched = match_fields(our_fields, their_fields)
    if not matched.only_ours and not matched.only_theirs:
        return "The labels are in another order: sort or reindex one side."
    if len(ours) != len(theirs):
        return f"Python has {len(ours):,} labels, R has {len(theirs):,}."
    return SPELLING_HINT


def is_record(value: Any) -> bool:
    """Whether it is known by its fields' names, in whatever order."""
    is_dataclass = dataclasses.is_dataclass(value) and not isinstance(value, type)
    return is_dataclass or isinstance(value, Mapping) or _is_named_tuple(value)


def _is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_asdict")


def items_of(value: Any) -> list[Field]:
    """A record's fields, or the items along the first axis. One with no label has the name None."""
    if isinstance(value, Mapping):
        return [Field(*item) for item in value.items()]
    if _is_named_tuple(value):
        return [Field(name, getattr(value, name)) for name in value._fields]
    if is_record(value):
        return [Field(each.name, getattr(value, each.name)) for each in dataclasses.fields(value)]
    first, *others = axes_of(value) or [Axis()]
    items = [_labelled(row, others) for row in value] if others else list(value)
    names = chain(first.labels or [], repeat(None))
    return [Field(name, item) for name, item in zip(names, items, strict=False)]


def fields_of(value: Any) -> list[Field] | None:
    """The named items of a record or a vector, or the named columns of a table."""
    if _is_named_tuple(value):  # SciPy's results have further fields, of which some are private.
        fields = items_of(value._asdict())
        return [each for each in fields if each.name in value._fields or each.name[0] != "_"]
    axes = axes_of(value)
    if isinstance(value, RList) and not value:
        return []
    if len(axes) not in (1, 2) or axes[-1].labels is None:
        return None
    if isinstance(value, pd.DataFrame):
        return [Field(*column) for column in value.items()]
    if len(axes) == 2:
        return items_of(_labelled(value.T, axes[::-1]))
    return items_of(value)


def _labelled(array: Any, axes: list[Axis]) -> NamedArray:
    labels = [axis.labels for axis in axes]
    return NamedArray(array, RList(labels, [axis.name or "" for axis in axes]))


def match_fields(ours: list[Field], theirs: list[Field]) -> Matched:
    """By name, in R's order. No field is matched twice."""
    waiting: dict[str | None, list[int]] = {}
    for i, field in enumerate(ours):
        for spelling in spellings(field.name):
            waiting.setdefault(spelling, []).append(i)
    unmatched = dict(enumerate(ours))
    pairs, only_theirs = [], []
    for field in theirs:
        alike = {i for spelling in spellings(field.name) for i in waiting.get(spelling, [])}
        candidates = [i for i in alike if i in unmatched and _same_label(ours[i].name, field.name)]
        if candidates:
            pairs.append((unmatched.pop(min(candidates)), field))
        else:
            only_theirs.append(field)
    return Matched(pairs, list(unmatched.values()), only_theirs)
