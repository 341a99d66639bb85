"""What `compare` and `train` share: deciding each column's part, and reading the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.schema import UNKNOWN, Kind, RawTable, Schema, find_levels, kinds
from pyport.schema.columns import imputation_remarks
from pyport.schema.kinds import content_kind, is_unique
from pyport.study.data import groups
from pyport.study.data.counts import check_for_counts, read_counts
from pyport.study.data.groups import Grouping
from pyport.study.data.leakage import check_for_leaks
from pyport.study.data.outcome import class_code, read_outcome, read_test_outcome
from pyport.study.data.table import Remarks, Table, check_size, digests, read_features
from pyport.text import listing

Names = str | Iterable[str] | None

_REASONS_TO_LEAVE_OUT = {
    Kind.IDENTIFIER: "identifiers of rows or subjects",
    Kind.DATE: "dates or times. --categorical makes each one a category",
    Kind.TEXT: "text that differs in most rows. --keep makes it a feature",
}


@dataclass(frozen=True)
class Problem:
    """Labelled rows, the groups among them, and the class of interest."""

    table: Table
    grouping: Grouping
    positive: int | None  # The code of the event. With many classes, None unless the user says.
    counts: str | None  # The column that said how many rows each row was.
    remarks: list[str]

    def in_canonical_order(self) -> "Problem":
        """So that the same rows give the same splits, however the rows and columns were sorted."""
        by_row = digests(self.table.values) + self.table.codes.astype(np.uint64)
        codes = self.grouping.codes
        if codes is None:
            return replace(self, table=self.table.take(np.argsort(by_row)))
        # Equal rows of different groups are ordered by what else their groups hold.
        by_group = np.zeros(codes.max() + 1, np.uint64)
        np.add.at(by_group, codes, pd.util.hash_array(by_row))
        order = np.lexsort((codes, by_group[codes], by_row))
        grouping = replace(self.grouping, codes=pd.factorize(codes[order])[0])
        return replace(self, table=self.table.take(order), grouping=grouping)


def pose_problem(
    raw: RawTable,
    *,
    label: object = None,
    positive: object = None,
    classes: Iterable[object] | None = None,
    group: Names = None,
    counts: str | None = None,
    drop: Names = None,
    keep: Names = None,
    categorical: Names = None,
) -> Problem:
    """Read a table for `compare` or `train`, which describe the arguments."""
    grouped, dropped, kept = (_columns(raw, names) for names in (group, drop, keep))
    counting = [] if counts is None else raw.find([counts])
    counts = counting[0] if counting else None
    _check_one_part_each(group=grouped, counts=counting, keep=kept)
    _check_one_part_each(drop=dropped, keep=kept)

    found = kinds(raw)
    identifiers = [name for name in found if found[name] is Kind.IDENTIFIER or name in grouped]
    for name in kept:
        is_number = content_kind(raw, raw.names.index(name)) is Kind.NUMBER
        found[name] = Kind.NUMBER if is_number else Kind.CATEGORY
    found.update(dict.fromkeys(_columns(raw, categorical), Kind.CATEGORY))
    for name in (*dropped, *grouped, *counting):
        found.pop(name, None)
    no_labels = {name for name in raw.names if not _may_be_label(raw, name, found.get(name))}
    label = raw.label_column(label, no_labels)
    _check_one_part_each(label=[label], group=grouped, counts=counting)
    found.pop(label, None)

    remarks = Remarks()
    outcome = read_outcome(raw, label, classes, read_counts(raw, counts), remarks)
    rows = outcome.rows
    if not grouped:
        suspects = [name for name in found if found[name] is Kind.IDENTIFIER]
        grouped = groups.identifier(raw, suspects, rows, remarks)
    for kind, reason in _REASONS_TO_LEAVE_OUT.items():
        if names := [name for name in found if found[name] is kind and name not in grouped]:
            remarks.left_out.append(f"Left out {listing(names)}: {reason}.")
    columns, values = read_features(raw, found, rows, remarks)
    remarks.others.extend(imputation_remarks(values, columns, raw.where))
    identifiers = [name for name in identifiers if name != label]
    schema = Schema(label, outcome.classes, columns, raw.matching, identifiers)
    table = Table(schema, values, outcome.codes)

    if counts is None:
        check_for_counts(table, kept)
    if grouped:
        grouping = groups.by_columns(raw, grouped, outcome, remarks)
    elif counts is None:
        grouping = groups.by_copies(table)
    else:
        grouping = Grouping()
    # The rows of one count are a single piece of evidence for a leak, as those of one group are.
    units = grouping.codes
    if units is None and counts is not None:
        units = rows
    texts = {name: raw.identities(name)[rows] for name in found if found[name] is Kind.TEXT}
    check_for_leaks(table, texts, units, kept)

    event = 1 if len(table.classes) == 2 else None
    if positive is not None:
        event = class_code(positive, table.classes, label)
    return Problem(table, grouping, event, counts, raw.remarks + remarks.in_order())


def pose_test(raw: RawTable, training: RawTable, like: Problem) -> Problem:
    """Rows to score, read as the `training` table was. They may lack its groups and counts."""
    schema = like.table.schema
    counts = None
    if like.counts is not None and _has(raw, [like.counts]):
        [counts] = raw.find([like.counts])
    remarks = Remarks()
    outcome = read_test_outcome(raw, schema, read_counts(raw, counts), remarks)
    check_size(len(schema.columns), max(len(raw), len(outcome.rows)))
    read = schema.read(raw, "mark")
    remarks.others.extend(read.remarks)

    grouping = Grouping()
    if like.grouping.columns and _has(raw, like.grouping.columns):
        grouping = groups.in_test(raw, training, like.grouping.columns, outcome.rows)
    table = Table(schema, read.values.take(outcome.rows, axis=1), outcome.codes)
    return Problem(table, grouping, like.positive, counts, raw.remarks + remarks.in_order())


def _columns(raw: RawTable, names: Names) -> list[str]:
    """The columns named. "a,b" names two, unless a column has that very name."""
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    wanted = []
    for name in map(str, names):
        if "," in name and not _has(raw, [name]):
            wanted += [part.strip() for part in name.split(",") if part.strip()]
        else:
            wanted.append(name)
    return raw.find(dict.fromkeys(wanted))


def _has(raw: RawTable, names: list[str]) -> bool:
    return UNKNOWN not in find_levels(names, raw.names)


def _check_one_part_each(**columns: list[str]) -> None:
    for first, second in combinations(columns, 2):
        if both := [name for name in columns[first] if name in columns[second]]:
            raise InputError(
                f"column {both[0]!r} is named by both --{first} and --{second}: choose one"
            )


def _may_be_label(raw: RawTable, name: str, kind: Kind | None) -> bool:
    if kind is Kind.IDENTIFIER:
        return not is_unique(raw.identities(name))
    return kind not in (None, Kind.DATE)
