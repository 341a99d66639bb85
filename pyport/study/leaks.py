"""Which rows belong together, so that no split puts the answer on both of its sides."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pyport.checks import Ints
from pyport.errors import InputError
from pyport.schema import MISSING, RawTable
from pyport.study.copies import copy_groups
from pyport.study.table import Table
from pyport.study.telltales import MANY_VALUES, find_telltale
from pyport.text import counted, listing


@dataclass(frozen=True)
class Grouping:
    """The rows that stay on one side of every split."""

    codes: Ints | None = None  # Each row's group, from 0 up, or None if every row stands alone.
    column: str | None = None  # The column that names the groups, or None for copies of rows.
    remarks: list[str] = field(default_factory=list)

    @property
    def count(self) -> int | None:
        """The number of groups, if there are any."""
        return None if self.codes is None else int(self.codes.max()) + 1


def find_grouping(table: Table, kept: Collection[str]) -> Grouping:
    """The user's groups, or else those that an identifier or copies of rows make plain.

    Raises InputError where only the user can tell: for an unclear identifier, and for a column
    that goes with the class too well and is not among those `kept`.
    """
    repeating = {name: codes for name, codes in table.identifiers.items() if _repeats(codes)}
    if table.groups is not None:
        remarks = []
        if repeating:
            remarks.append(f"Left out {listing(repeating)}: named like an identifier.")
        grouping = _by_column(table, table.group, table.groups, remarks)
    elif repeating:
        grouping = _by_identifier(table, repeating)
    else:
        grouping = _by_copies(table)
    telltale = find_telltale(table, grouping.codes, kept)
    if telltale is not None:
        raise InputError(
            f"column {telltale!r} has many values, and the rows that share one share their class, "
            f"so it either names subjects or gives the answer away: {_choices(telltale)}"
        )
    return grouping


def groups_in_test(grouping: Grouping, data: RawTable, test: RawTable, table: Table) -> Ints | None:
    """The group of each labelled test row, if the test data name them. None may be in training."""
    if grouping.column is None:
        return None
    try:
        [name] = test.find([grouping.column])
    except InputError:
        return None
    [label] = test.find([table.label])
    is_labelled = test.codes(label, table.classes, table.schema.spellings) != MISSING
    is_shared = is_labelled & (test.codes(name, data.factor(grouping.column).levels) >= 0)
    if is_shared.any():
        raise InputError(
            f"{test.place(name, int(is_shared.argmax()))} names a group that is in the training "
            "data too, so its score would not be that of a new group: remove such rows, or remove "
            "the column from the test data if it numbers its groups afresh"
        )
    return _numbered(test.identities(name)[is_labelled])


def _repeats(codes: Ints) -> bool:
    """Whether the column has two values or more, and any of them in two rows."""
    counts = np.bincount(codes[codes != MISSING])
    return len(counts) > 1 and counts.max() > 1


def _numbered(codes: Ints) -> Ints:
    """Groups from 0 up, in which a row with an empty cell stands alone."""
    own_number = codes.max() + 1 + np.arange(len(codes))
    return np.unique(np.where(codes == MISSING, own_number, codes), return_inverse=True)[1]


def _by_identifier(table: Table, repeating: dict[str, Ints]) -> Grouping:
    if len(repeating) > 1:
        raise InputError(
            f"the columns {listing(repeating)} are named like identifiers, and their values "
            "repeat: name the one that marks a subject with --group, or settle the others with "
            "--drop or --keep"
        )
    [(name, codes)] = repeating.items()
    count = int(codes.max()) + 1
    if count < MANY_VALUES:
        raise InputError(
            f"column {name!r} is named like an identifier, but has only {count} values: "
            + _choices(name)
        )
    remark = f"Took {name!r} as the group: it is named like an identifier, and its values repeat."
    return _by_column(table, name, codes, [remark])


def _by_column(table: Table, name: str | None, codes: Ints, remarks: list[str]) -> Grouping:
    if codes.max() < 1:
        raise InputError(f"column {name!r} has fewer than two groups: name another with --group")
    if empty := int(np.count_nonzero(codes == MISSING)):
        remarks.append(
            f"Column {name!r} is empty in {counted(empty, 'row')}: each counts as its own group."
        )
    groups = _numbered(codes)
    class_count = len(table.classes)
    groups_of_class = np.bincount(pd.unique(groups * class_count + table.codes) % class_count)
    if lonely := [table.classes[code] for code in np.flatnonzero(groups_of_class == 1)]:
        remarks.append(f"A class within a single group is never scored: {listing(lonely)}.")
    return Grouping(groups, name, remarks)


def _by_copies(table: Table) -> Grouping:
    groups = copy_groups(table.values, table.codes)
    if groups is None:
        return Grouping()
    copies = len(table) - int(groups.max()) - 1
    remark = (
        f"Found {counted(copies, 'repeated row')} that chance cannot explain: "
        "copies stay on one side of every split."
    )
    return Grouping(groups, None, [remark])


def _choices(name: str) -> str:
    word = name if name.isidentifier() else f'"{name}"'
    return (
        f"use --group {word} to keep each value's rows on one side of every split, "
        f"--drop {word} to leave it out, or --keep {word} to use it as a feature"
    )
