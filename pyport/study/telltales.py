"""Finding a telltale: a column whose many values each repeat within one class."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pyport.checks import Bools, Floats, Ints
from pyport.schema import MISSING
from pyport.study.table import Table

MANY_VALUES = 10  # With fewer, a column is more likely a factor than a list of subjects.

# Labels get mistyped, so equal values may differ in class this often, as a share of chance.
_MOST_DISAGREEMENT = 0.05
_SIGNIFICANCE = 1e-3  # For all of a table's columns together.

# A sample of rows clears most columns at once, if it shows this much disagreement.
_SAMPLE_ROWS = 2000
_CLEAR_DISAGREEMENT = 0.3
_CLEAR_COUNT = 8
_COLUMNS_AT_ONCE = 1000


def find_telltale(table: Table, groups: Ints | None, kept: Collection[str]) -> str | None:
    """The first telltale among the columns of text or whole numbers, if there is one."""
    suspects = {table.columns[j].name: table.values[j] for j in _uncleared_columns(table)}
    for name, codes in table.free_text.items():
        suspects[name] = np.where(codes == MISSING, np.nan, codes)
    significance = _SIGNIFICANCE / (len(table.columns) + len(table.free_text))

    for name, cells in suspects.items():
        if name in kept or _has_fractions(cells):
            continue
        rows = np.flatnonzero(~np.isnan(cells))
        values, codes = pd.factorize(cells[rows])[0], table.codes[rows]
        if groups is not None:
            # A value that repeats only within a group, as a subject's age does, tells nothing.
            in_group = pd.factorize(values * len(table) + groups[rows])[0]
            first = np.unique(in_group * len(table.classes) + codes, return_index=True)[1]
            values, codes = values[first], codes[first]
        if _is_telltale(values, codes, significance):
            return name
    return None


def _is_telltale(values: Ints, codes: Ints, significance: float) -> bool:
    """Whether most rows share one of many values with other rows, and then their class too."""
    counts = np.bincount(values)
    repeated = counts[counts > 1]
    if len(repeated) < MANY_VALUES or repeated.sum() < len(values) / 2:
        return False
    is_repeated = counts[values] > 1
    values, codes = values[is_repeated], codes[is_repeated]
    shares = np.bincount(codes) / len(codes)

    cells = pd.factorize(values * len(shares) + codes)[0]
    agreement = np.mean((np.bincount(cells)[cells] - 1) / (counts[values] - 1))
    if 1 - agreement > _MOST_DISAGREEMENT * (1 - shares @ shares):
        return False
    # With a rare class, values can keep to one class by luck.
    luck = (shares ** repeated[:, None]).sum(axis=1).prod()
    return bool(luck < significance)


def _uncleared_columns(table: Table) -> list[int]:
    """The columns that a sample of rows cannot rule out. This only saves time."""
    rows = np.random.default_rng(0).choice(len(table), min(len(table), _SAMPLE_ROWS), replace=False)
    codes = table.codes[rows]
    shares = np.bincount(codes) / len(codes)
    by_chance = 1 - shares @ shares

    uncleared = []
    for start in range(0, len(table.values), _COLUMNS_AT_ONCE):
        sample = table.values[start : start + _COLUMNS_AT_ONCE, rows]
        discrete = np.flatnonzero(~_has_fractions(sample))
        order = sample[discrete].argsort(axis=1)
        is_repeat = np.diff(np.take_along_axis(sample[discrete], order, axis=1)) == 0
        disagreements = (is_repeat & (np.diff(codes[order]) != 0)).sum(axis=1)
        enough = np.maximum(_CLEAR_COUNT, _CLEAR_DISAGREEMENT * by_chance * is_repeat.sum(axis=1))
        uncleared += (start + discrete[disagreements < enough]).tolist()
    return uncleared


def _has_fractions(values: Floats) -> Bools:
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN.
        return np.any(np.floor(values) < values, axis=-1)
