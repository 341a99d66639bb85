"""The label column: its classes, and the rows that have one."""

from collections.abc import Iterable

import numpy as np

from pyport import limits
from pyport.checks import Bools, Ints
from pyport.errors import InputError
from pyport.schema import MISSING, UNKNOWN, Factor, Level, RawTable, find_levels
from pyport.study.data.table import Rows
from pyport.text import counted, listing

_REMEDY = "name a column of classes with --label"


def read_outcome(
    raw: RawTable, name: str, wanted: Iterable[object] | None, counts: Ints, remarks: list[str]
) -> tuple[Rows, Factor]:
    """The rows that have a class, or one of the `wanted` classes, and their labels."""
    place = f"the label column {name!r}"
    if wanted is None:
        count = int(raw.identities(name).max()) + 1
        limits.enforce(count, limits.CLASSES, f"different values are in {place}", _REMEDY)
    factor = raw.factor(name)
    remarks += factor.remarks
    is_used = _is_labelled(raw, name, factor.codes, counts, remarks)
    if wanted is not None:
        if isinstance(wanted, str) or not isinstance(wanted, Iterable):
            raise InputError(f"classes must be a list of labels, not {wanted!r}")
        is_wanted = np.isin(factor.codes, [class_code(c, factor.levels, name) for c in wanted])
        if others := int(counts[is_used & ~is_wanted].sum()):
            remarks.append(f"Left out {counted(others, 'row')} of other classes.")
        is_used = is_wanted

    rows = _repeated(counts * is_used)
    factor = factor.on(rows)
    classes = factor.levels
    if len(classes) < 2:
        found = listing(classes) or "none"
        raise InputError(f"{place} needs two classes, but has {found}: {_REMEDY}")
    if len(classes) > max(len(factor.codes) / 2, 2):
        raise InputError(f"{place} has {len(classes)} values, and few of them repeat: {_REMEDY}")
    for k in np.flatnonzero(np.bincount(factor.codes) == 1):
        remarks.append(f"Class {classes[k]!r} has only one row: is it mistyped?")
    return rows, factor


def check_test_outcome(
    raw: RawTable, name: str, labels: Factor, counts: Ints, remarks: list[str]
) -> Rows:
    """The test rows that have a label. `labels` holds their codes among the training classes."""
    if (labels.codes == UNKNOWN).any():
        row = int(np.argmax(labels.codes == UNKNOWN))
        typed = listing([raw.texts(name)[row].as_py().strip()])
        raise InputError(
            f"{raw.place(name, row)} holds the label {typed}, which training never saw: "
            f"use one of {listing(labels.levels)}, or leave the cell empty"
        )
    counts = counts * _is_labelled(raw, name, labels.codes, counts, remarks)
    if not counts.any():
        raise InputError(f"{raw.where} has no labels in column {name!r}: fill them in")
    return _repeated(counts)


def class_code(level: object, classes: list[Level], name: str) -> int:
    """The position of a class that the user named, in the label column `name`."""
    [code] = find_levels([level], classes)
    if code == UNKNOWN:
        raise InputError(
            f"the label column {name!r} has no class {level!r}: choose among {listing(classes)}"
        )
    return code


def _is_labelled(raw: RawTable, name: str, codes: Ints, counts: Ints, remarks: list[str]) -> Bools:
    is_missing = codes == MISSING
    if lost := int(counts[is_missing].sum()):
        remarks.append(
            f"Left out {lost:,} of {counted(int(counts.sum()), 'row')} of {raw.where}: "
            f"the label {name!r} is empty, NA, N/A or the like."
        )
    return ~is_missing


def _repeated(counts: Ints) -> Rows:
    """Each row as often as its count. A slice spares a copy of the table."""
    return slice(None) if (counts == 1).all() else np.repeat(np.arange(len(counts)), counts)
