"""The label column: its classes, and the rows that have one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pyport import limits
from pyport.checks import Bools, Ints
from pyport.errors import InputError
from pyport.schema import MISSING, UNKNOWN, Level, RawTable, Schema, find_levels
from pyport.study.data.table import Remarks
from pyport.text import counted, listing

_REMEDY = "name a column of classes with --label"


class Outcome(NamedTuple):
    rows: Ints  # Positions in the raw table, in order. One stands as often as its count.
    classes: list[Level]
    codes: Ints  # For each of those rows.


def read_outcome(
    raw: RawTable, name: str, wanted: Iterable[object] | None, counts: Ints, remarks: Remarks
) -> Outcome:
    """The rows that have a class, or one of the `wanted` classes, and their labels."""
    place = f"the label column {name!r}"
    if wanted is None:
        count = int(raw.identities(name).max()) + 1
        limits.enforce(count, limits.CLASSES, f"different values are in {place}", _REMEDY)
    factor = raw.factor(name)
    remarks.others.extend(factor.remarks)
    is_used = _is_labelled(raw, name, factor.codes, counts, remarks)
    if wanted is not None:
        if isinstance(wanted, str) or not isinstance(wanted, Iterable):
            raise InputError(f"classes must be a list of labels, not {wanted!r}")
        is_wanted = np.isin(factor.codes, [class_code(c, factor.levels, name) for c in wanted])
        if others := int(counts[is_used & ~is_wanted].sum()):
            remarks.left_out.append(f"Left out {counted(others, 'row')} of other classes.")
        is_used = is_wanted

    rows = np.repeat(np.arange(len(raw)), counts * is_used)
    factor = factor.on(rows)
    classes = factor.levels
    if len(classes) < 2:
        found = listing(classes) or "none"
        raise InputError(f"{place} needs two classes, but has {found}: {_REMEDY}")
    if len(classes) > max(len(factor.codes) / 2, 2):
        raise InputError(f"{place} has {len(classes)} values, and few of them repeat: {_REMEDY}")
    for k in np.flatnonzero(np.bincount(factor.codes) == 1):
        remarks.others.append(f"Class {classes[k]!r} has only one row: is it mistyped?")
    return Outcome(rows, classes, factor.codes)


def read_test_outcome(raw: RawTable, schema: Schema, counts: Ints, remarks: Remarks) -> Outcome:
    """The test rows that have a label, which must be one of the training classes."""
    [name] = raw.find([schema.label])
    codes = raw.codes(name, schema.classes, schema.spellings)
    if (codes == UNKNOWN).any():
        row = int(np.argmax(codes == UNKNOWN))
        typed = raw.shown(name, row)
        raise InputError(
            f"{raw.place(name, row)} holds the label {typed}, which training never saw: "
            f"use one of {listing(schema.classes)}, or leave the cell empty"
        )
    counts = counts * _is_labelled(raw, name, codes, counts, remarks)
    if not counts.any():
        raise InputError(f"{raw.where} has no labels in column {name!r}: fill them in")
    rows = np.repeat(np.arange(len(raw)), counts)
    return Outcome(rows, schema.classes, codes[rows])


def class_code(level: object, classes: list[Level], name: str) -> int:
    """The position of a class that the user named, in the label column `name`."""
    [code] = find_levels([level], classes)
    if code == UNKNOWN:
        raise InputError(
            f"the label column {name!r} has no class {level!r}: choose among {listing(classes)}"
        )
    return code


def _is_labelled(raw: RawTable, name: str, codes: Ints, counts: Ints, remarks: Remarks) -> Bools:
    is_missing = codes == MISSING
    if lost := int(counts[is_missing].sum()):
        remarks.left_out.append(
            f"Left out {lost:,} of {counted(int(counts.sum()), 'row')} of {raw.where}: "
            f"the label {name!r} is empty, NA, N/A or the like."
        )
    return ~is_missing
