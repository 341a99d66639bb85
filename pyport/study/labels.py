"""The label column: its classes, and which rows have one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyport import columns, limits
from pyport.checks import Ints
from pyport.columns import MISSING, UNKNOWN, Level
from pyport.errors import InputError
from pyport.study.schema import DATA
from pyport.text import counted, listing


def read_labels(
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
    remarks += columns.spelling_remarks(labels, found) + unlabelled_remarks(codes, DATA)
    if others := int(np.count_nonzero(codes == UNKNOWN)):
        remarks.append(f"Left out {counted(others, 'row')} of other classes.")
    remarks += [
        f"Class {found[k]!r} has only one row: is it mistyped?"
        for k in np.flatnonzero(np.bincount(codes[codes >= 0]) == 1)
    ]
    return found, codes, slice(None) if codes.min() >= 0 else codes >= 0


def unlabelled_remarks(codes: Ints, where: str) -> list[str]:
    count = int(np.count_nonzero(codes == MISSING))
    return [f"Left out {counted(count, 'unlabelled row')} of {where}."] * (count > 0)
