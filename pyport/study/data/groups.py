"""Which rows belong together, so that no split puts the answer on both of its sides."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pyport.checks import Ints
from pyport.errors import InputError
from pyport.schema import MISSING, RawTable
from pyport.schema.kinds import named_like_identifier
from pyport.study.data.leakage import MANY_VALUES, MOSTLY, agreement, remedies
from pyport.study.data.outcome import Outcome
from pyport.study.data.table import Remarks, Table, digests
from pyport.text import counted, listing

_MOST_COPIES = 0.05  # Of the rows. A larger set is a cell of the design, which new rows repeat.
_FEW_COLUMNS = 4


@dataclass(frozen=True)
class Grouping:
    """The rows that stay on one side of every split."""

    codes: Ints | None = None  # Each row's group, from 0 up, or None if every row stands alone.
    columns: list[str] = field(default_factory=list)  # Those that name the groups, if any do.

    @property
    def count(self) -> int | None:
        """The number of groups, if there are any."""
        return None if self.codes is None else int(self.codes.max()) + 1


def identifier(raw: RawTable, names: list[str], rows: Ints, remarks: Remarks) -> list[str]:
    """The one among these identifiers that names subjects, if any does.

    Raises InputError where only the user can tell.
    """
    is_used = np.bincount(rows, minlength=len(raw)) > 0  # A row's count is not a repeat.
    repeating = {}
    for name in filter(named_like_identifier, names):
        codes = raw.identities(name)[is_used]
        _, sizes = np.unique(codes[codes != MISSING], return_counts=True)
        if len(sizes) > 1 and sizes.max() > 1:
            repeating[name] = len(sizes)
    if len(repeating) > 1:
        raise InputError(
            f"the columns {listing(repeating)} are named like identifiers, and their values "
            "repeat: name those that mark a subject with --group, or settle the others with "
            "--drop or --keep"
        )
    for name, count in repeating.items():
        if count < MANY_VALUES:
            raise InputError(
                f"column {name!r} is named like an identifier, but has only {count} values: "
                + remedies(name)
            )
        remarks.others.append(
            f"Took {name!r} as the group: it is named like an identifier, and its values repeat."
        )
    return list(repeating)


def by_columns(raw: RawTable, names: list[str], outcome: Outcome, remarks: Remarks) -> Grouping:
    """A group for each combination of these columns' values."""
    cells = np.array([raw.identities(name)[outcome.rows] for name in names])
    is_empty = (cells == MISSING).all(axis=0)
    if len(np.unique(digests(cells)[~is_empty])) < 2:
        raise InputError(f"{listing(names)} makes fewer than two groups: name another with --group")
    if empty := int(is_empty.sum()):
        remarks.others.append(
            f"The group is empty in {counted(empty, 'row')}: each counts as its own."
        )
    groups = _numbered(cells)
    classes = outcome.classes
    groups_of_class = np.bincount(pd.unique(groups * len(classes) + outcome.codes) % len(classes))
    if lonely := [classes[code] for code in np.flatnonzero(groups_of_class == 1)]:
        remarks.others.append(f"A class within a single group is never scored: {listing(lonely)}.")
    return Grouping(groups, names)


def by_copies(table: Table) -> Grouping:
    """A group for each set of rows with equal features, if such rows mostly share their class.

    Rows that are equal by chance often differ in class, and new rows would repeat them too.
    """
    # A few columns of measurements tell all rows apart, which spares a pass over the others.
    for values in (table.values[:_FEW_COLUMNS], table.values):
        patterns, originals = pd.factorize(digests(values))
        if len(originals) == len(table):
            return Grouping()
    are_few = np.bincount(patterns).max() <= max(_MOST_COPIES * len(table), 2)
    if are_few and agreement(patterns, table.codes) >= MOSTLY:
        return Grouping(patterns)
    return Grouping()


def in_test(test: RawTable, training: RawTable, names: list[str], rows: Ints) -> Grouping:
    """The groups of the test rows. None of them may be in the training table."""
    own_names = test.find(names)
    known, asked = [], []
    for name, own_name in zip(names, own_names, strict=True):
        factor = training.factor(name)
        known.append(factor.codes)
        asked.append(test.codes(own_name, factor.levels))
    is_shared = pd.MultiIndex.from_arrays(asked).isin(pd.MultiIndex.from_arrays(known))
    is_shared &= (np.array(asked) != MISSING).any(axis=0)
    shared = rows[is_shared[rows]]
    if len(shared):
        raise InputError(
            f"{test.place(own_names[0], shared[0])} names a group that is in the training "
            "data too, so its score would not be that of a new group: remove such rows, or remove "
            "the column from the test data if it numbers its groups afresh"
        )
    return Grouping(_numbered(np.array([test.identities(name)[rows] for name in own_names])), names)


def _numbered(cells: Ints) -> Ints:
    """Groups from 0 up, for codes of shape (columns, rows). A row of empty cells stands alone."""
    groups = np.zeros(cells.shape[1], np.int64)
    is_empty = (cells == MISSING).all(axis=0)
    empty_row_numbers = np.where(is_empty, np.cumsum(is_empty), 0)
    for codes in (*cells, empty_row_numbers):
        _, groups = np.unique(groups * (codes.max() + 2) + codes, return_inverse=True)
    return groups
