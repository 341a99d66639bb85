"""The schema that a saved model carries, and reading new rows through it."""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError
from pyport.schema import version_1
from pyport.schema.kinds import is_identifying
from pyport.schema.levels import MISSING, UNKNOWN, Level, Spellings, find_levels
from pyport.schema.raw import RawTable
from pyport.text import counted, listing

POOL = "(rare)"

# What becomes of a new category in a column with no pool. "mark" gives it the code after the last.
Unseen = Literal["stop", "impute", "mark"]


class Column(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A feature column. A category's code is its position, and the pool's comes last."""

    name: str
    categories: list[Level] | None  # None for numbers.
    pooled: list[Level] | None = None  # Rare categories, which share one code with new ones.

    @property
    def count(self) -> int:
        """The number of codes, or 0 for numbers."""
        return len(self.level_names())

    def level_names(self) -> list[Level]:
        """A name for each code."""
        if self.pooled is None:
            return self.categories or []
        return [*(self.categories or []), POOL]

    def feature_names(self) -> list[str]:
        """The column's name, or a name for each category's 0/1 feature."""
        if self.categories is None:
            return [self.name]
        return [f"{self.name}={level}" for level in self.level_names()]

    def pool(self, rare: Bools) -> tuple["Column", Ints]:
        """The column with its `rare` categories pooled, and the new code for each old one."""
        categories = self.categories or []
        kept = [categories[k] for k in np.flatnonzero(~rare)]
        pooled = [categories[k] for k in np.flatnonzero(rare)]
        recode = np.where(rare, len(kept), np.cumsum(~rare) - 1)
        return Column(self.name, kept, pooled), recode


@dataclass(frozen=True)
class Values:
    """New rows, as a model takes them."""

    values: Floats  # (columns, rows): a number or a category's code, NaN if missing.
    remarks: list[str]


class Schema(msgspec.Struct, frozen=True):
    """What was decided about a table's columns in training."""

    label: str
    classes: list[Level]
    columns: list[Column]
    spellings: Spellings = "auto"
    identifiers: list[str] = []  # Columns that name rows or subjects, which `predict` copies.

    @property
    def names(self) -> list[str]:
        """The names of the feature columns."""
        return [column.name for column in self.columns]

    @property
    def category_counts(self) -> Ints:
        """Each column's number of codes, or 0 for numbers."""
        return np.array([column.count for column in self.columns], np.int64)

    def read(self, raw: RawTable, unseen: Unseen) -> Values:
        """The feature columns of new rows, matched by name."""
        names = raw.find(self.names)
        numeric = [j for j, column in enumerate(self.columns) if column.categories is None]
        read_numbers = version_1.read_numbers if self.spellings == "by-value" else RawTable.numbers
        numbers = read_numbers(raw, [names[j] for j in numeric])
        if len(numeric) == len(names):
            return Values(numbers, imputation_remarks(numbers, self.columns, raw.where))

        values = np.empty((len(names), len(raw)))
        values[numeric] = numbers
        remarks: list[str] = []
        for j, column in enumerate(self.columns):
            if column.categories is not None:
                values[j] = self._categories(raw, names[j], column, unseen, remarks)
        return Values(values, remarks + imputation_remarks(values, self.columns, raw.where))

    def identifying_cells(self, raw: RawTable) -> dict[str, pa.ChunkedArray]:
        """The columns of new rows that name them, as typed, so that results can be joined back."""
        used = {*raw.find(self.names)}
        used.update(raw.names[j] for j in find_levels([self.label], raw.names) if j >= 0)
        known = find_levels(self.identifiers, raw.names)
        found = {} if raw.row_names is None else {"row_name": raw.row_names}
        for j, name in enumerate(raw.names):
            if j in known or (name not in used and is_identifying(raw, name)):
                found[name] = pc.utf8_trim_whitespace(raw.texts(name))
        return found

    def _categories(
        self, raw: RawTable, name: str, column: Column, unseen: Unseen, remarks: list[str]
    ) -> Floats:
        categories = column.categories or []
        codes = raw.codes(name, categories + (column.pooled or []), self.spellings)
        is_new = codes == UNKNOWN
        values = np.where(codes == MISSING, np.nan, np.minimum(codes, len(categories)))
        if not is_new.any():
            return values

        row = int(is_new.argmax())
        first = raw.shown(name, row)
        cells = counted(int(is_new.sum()), "cell")
        found = f"Column {name!r} of {raw.where} has a new category, such as {first}, in {cells}"
        if column.pooled is not None:
            values[is_new] = len(categories)
            remarks.append(f"{found}: pooled with the rare ones.")
        elif unseen == "stop":
            raise InputError(
                f"{raw.place(name, row)} holds the category {first}, which training never saw: "
                f"correct it to one of {listing(categories)}, or use --unseen impute"
            )
        else:
            values[is_new] = column.count if unseen == "mark" else np.nan
            remarks.append(f"{found}: taken as missing.")
        return values


def imputation_remarks(values: Floats, columns: list[Column], where: str) -> list[str]:
    """A remark that counts the missing values, and names their columns."""
    with np.errstate(all="ignore"):
        gappy = np.flatnonzero(np.isnan(values.sum(axis=1)))
    counts = {columns[j].name: int(np.count_nonzero(np.isnan(values[j]))) for j in gappy}
    places = [f"{count:,} in {name!r}" for name, count in counts.items() if count]
    if not places:
        return []
    shown = ", ".join(places[:6])
    if len(places) > 6:
        shown += f", and others in {counted(len(places) - 6, 'column')}"
    total = counted(sum(counts.values()), "missing value")
    return [f"Imputed {total} in {where} from the training rows: {shown}."]
