"""The label column: its classes, and which rows have one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pyport import limits
from pyport.checks import Bools, Ints
from pyport.errors import InputError
from pyport.schema import MISSING, UNKNOWN, Level, RawTable, find_levels
from pyport.text import counted, listing

_REMEDY = "name a column of classes with --label"


@dataclass(frozen=True)
class Labels:
    classes: list[Level]
    rows: Bools | slice  # The rows that have one of the classes.
    codes: Ints  # For each of those rows, its position in `classes`.
    remarks: list[str]


def read_labels(raw: RawTable, name: str, wanted: Iterable[object] | None) -> Labels:
    """The labels in a column: those of all its classes, or of the `wanted` ones."""
    place = f"the label column {name!r}"
    if wanted is None:
        count = int(raw.identities(name).max()) + 1
        limits.enforce(count, limits.CLASSES, f"different values are in {place}", _REMEDY)
    factor = raw.factor(name)
    remarks = factor.remarks + unlabelled_remarks(factor.codes, raw.where)

    kept = factor.codes != MISSING
    if wanted is not None:
        if isinstance(wanted, str) or not isinstance(wanted, Iterable):
            raise InputError(f"classes must be a list of labels, not {wanted!r}")
        wanted = list(wanted)
        chosen = find_levels(wanted, factor.levels)
        if UNKNOWN in chosen:
            absent = wanted[chosen.index(UNKNOWN)]
            raise InputError(
                f"{place} has no class {absent!r}: choose among {listing(factor.levels)}"
            )
        labelled = np.count_nonzero(kept)
        kept = np.isin(factor.codes, chosen)
        if others := int(labelled - np.count_nonzero(kept)):
            remarks.append(f"Left out {counted(others, 'row')} of other classes.")

    rows = slice(None) if kept.all() else kept
    factor = factor.on(rows)
    classes = factor.levels
    if len(classes) < 2:
        found = listing(classes) or "none"
        raise InputError(f"{place} needs two classes, but has {found}: {_REMEDY}")
    if len(classes) > max(len(factor.codes) / 2, 2):
        raise InputError(f"{place} has {len(classes)} values, and few of them repeat: {_REMEDY}")
    for k in np.flatnonzero(np.bincount(factor.codes) == 1):
        remarks.append(f"Class {classes[k]!r} has only one row: is it mistyped?")
    return Labels(classes, rows, factor.codes, remarks)


def unlabelled_remarks(codes: Ints, where: str) -> list[str]:
    """A remark on the rows that have no label, if there are any."""
    count = int(np.count_nonzero(codes == MISSING))
    if count == 0:
        return []
    return [f"Left out {counted(count, 'unlabelled row')} of {where}."]
