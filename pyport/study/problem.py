"""What `compare` and `train` share: a table that is safe to split, and its training rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.learners.design import Design
from pyport.learners.models import TrainingSet
from pyport.schema import UNKNOWN, RawTable, find_levels
from pyport.study.leaks import Grouping, find_grouping
from pyport.study.pooling import learn_pooling
from pyport.study.table import Table, column_list, prepare
from pyport.text import listing

BASELINE = "majority"


@dataclass(frozen=True)
class Problem:
    """Labelled rows, the groups among them, and the class of interest."""

    table: Table
    grouping: Grouping
    positive: int | None  # The code of the event. With many classes, None unless the user says.

    @property
    def remarks(self) -> list[str]:
        """What was left out, imputed or grouped."""
        return self.table.remarks + self.grouping.remarks

    def in_canonical_order(self) -> "Problem":
        """So that the same rows give the same splits, however the rows and columns were sorted."""
        table, groups = self.table, self.grouping.codes
        digests = np.zeros(len(table), np.uint64)
        for column in sorted(map(pd.util.hash_array, table.values), key=np.sum):
            digests = digests * np.uint64(1_000_003) + column
        digests += table.codes.astype(np.uint64)
        if groups is None:
            order = np.argsort(digests)
        else:
            # Equal rows of different groups are ordered by what else their groups hold.
            group_digests = np.zeros(groups.max() + 1, np.uint64)
            np.add.at(group_digests, groups, pd.util.hash_array(digests))
            order = np.lexsort((groups, group_digests[groups], digests))
            groups = pd.factorize(groups[order])[0]
        values = table.values.take(order, axis=1)
        ordered = Table(table.schema, values, table.codes[order], table.remarks)
        return Problem(ordered, replace(self.grouping, codes=groups), self.positive)


def pose_problem(
    raw: RawTable,
    *,
    label: object,
    group: str | None,
    positive: object,
    drop: Iterable[str],
    keep: Iterable[str],
    categorical: Iterable[str],
    classes: Iterable[object] | None = None,
) -> Problem:
    """Read a table for `compare` or `train`, which describe the arguments."""
    kept = column_list(raw, keep)
    table = prepare(raw, label, drop, categorical, classes, keep=kept, group=group)
    if table.group in kept:
        raise InputError(f"column {table.group!r} is named by both --group and --keep: choose one")
    return Problem(table, find_grouping(table, kept), _positive_code(table, positive))


def _positive_code(table: Table, positive: object) -> int | None:
    if positive is None:
        return 1 if len(table.classes) == 2 else None
    [code] = find_levels([positive], table.classes)
    if code == UNKNOWN:
        raise InputError(
            f"the label column {table.label!r} has no class {positive!r}: "
            f"choose the positive one among {listing(table.classes)}"
        )
    return code


class TrainingRows:
    """Some rows of a table, and all that is learnt from them before a model is fitted."""

    def __init__(self, table: Table, category_counts: Ints, rows: Ints | None = None) -> None:
        if rows is None:
            values = table.values.copy() if category_counts.any() else table.values
            codes = table.codes
        else:
            values, codes = table.values.take(rows, axis=1), table.codes[rows]
        self.pooling = learn_pooling(table.columns, category_counts, values)
        names = [column.name for column in table.columns]
        self.set = TrainingSet(
            self.pooling.apply(values), self.pooling.category_counts, codes, names
        )

    def encode(self, values: Floats, rows: Ints) -> Design:
        """Other rows, pooled and scaled as the training rows were."""
        return self.set.scaling.encode(self.pooling.apply(values.take(rows, axis=1)))
