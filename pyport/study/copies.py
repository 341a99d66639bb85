"""Finding copies of rows that chance cannot explain."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from pyport.checks import Floats, Ints

Digests = NDArray[np.uint64]

# A row is distinctive if chance would give it fewer copies than this, on average.
_DISTINCTIVE = 0.25
# Chance is only estimated, so the copies must be this many times as many as it would give.
_LEAST_EXCESS = 5
_SIGNIFICANCE = 1e-3
_FEW_SINGLES = 0.02  # A share of the distinctive rows.
# A few columns of measurements tell all rows apart, which spares a pass over the others.
_FIRST_COLUMNS = 4
# Looking for a column that restates another takes every pair, so it is done on a small scale.
_MOST_COLUMNS_PAIRED = 100
_MOST_ROWS_PAIRED = 2000
_ROWS_TO_A_VALUE = 3


def copy_groups(values: Floats, codes: Ints) -> Ints | None:
    """A number for each row, which its copies share, or None if chance explains the copies.

    Copies have the same class and the same features.
    """
    if not _any_repeat(_digests(values[:_FIRST_COLUMNS], codes)):
        return None
    digests = _digests(values, codes)
    if not _any_repeat(digests):
        return None

    copies = _matches(digests)
    # The quickest estimate of chance is also the lowest, and it clears most tables.
    if not _exceeds_chance(copies, _chance_if_unrelated(values, codes)):
        return None
    values = _without_restatements(values, np.unique(digests, return_index=True)[1])
    if_unrelated = _chance_if_unrelated(values, codes)
    if_related = _chance_from_near_copies(values, codes, copies)
    if not _exceeds_chance(copies, np.maximum(if_unrelated, if_related)):
        return None

    # A row that new data would repeat too may stand on both sides, as it will in use.
    patterns = pd.factorize(digests)[0]
    own_number = len(codes) + np.arange(len(codes))
    return pd.factorize(np.where(if_unrelated < 1, patterns, own_number))[0]


def _exceeds_chance(copies: Ints, by_chance: Floats) -> bool:
    """Whether the distinctive rows have far more copies than chance gives them."""
    is_distinctive = by_chance < _DISTINCTIVE
    distinctive = np.count_nonzero(is_distinctive)
    found = np.count_nonzero(copies[is_distinctive])
    expected = by_chance[is_distinctive].sum()
    # In a table of a few categories most rows repeat naturally, and the rest seem distinctive
    # only because their columns are related. Only wholesale copying stands out there, by leaving
    # hardly a row without a copy.
    singles = distinctive - found
    if distinctive < len(copies) / 2 and singles >= _FEW_SINGLES * distinctive:
        return False
    # Copied rows come at least in twos, so it is pairs that arise as Poisson events.
    return found > _LEAST_EXCESS * expected and pdtrc(found // 2 - 1, expected / 2) < _SIGNIFICANCE


def _without_restatements(values: Floats, distinct_rows: Ints) -> Floats:
    """Leave out each column that another determines, as age does an age group."""
    if len(values) > _MOST_COLUMNS_PAIRED:
        return values
    rows = distinct_rows[:_MOST_ROWS_PAIRED]
    levels = np.array([np.unique(column[rows], return_inverse=True)[1] for column in values])
    is_kept = np.ones(len(values), bool)
    for position, column in enumerate(levels):
        first_rows = np.unique(column, return_index=True)[1]
        # A column that differs in most rows determines any other, with no meaning.
        if is_kept[position] and len(first_rows) <= len(rows) / _ROWS_TO_A_VALUE:
            is_kept &= (levels != levels[:, first_rows[column]]).any(axis=1)
            is_kept[position] = True
    return values[is_kept]


def _chance_if_unrelated(values: Floats, codes: Ints) -> Floats:
    """How many copies each row would have, were the columns unrelated within each class."""
    classmates = np.bincount(codes)[codes] - 1
    expected = classmates.astype(float)
    for column in values:
        expected *= _agreeing_classmates(column, codes) / np.maximum(classmates, 1)
    return expected


def _chance_from_near_copies(values: Floats, codes: Ints, copies: Ints) -> Floats:
    """How many copies each row would have, going by the rows that differ in a single column.

    This allows for related columns: where rows repeat naturally, they nearly repeat even more.
    """
    classmates = np.bincount(codes)[codes] - 1
    digests = _digests(values, codes)
    expected = np.zeros(len(codes))
    for position, column in enumerate(values):
        near_copies = _matches(digests - _hashes(column, position)) - copies
        agreeing = _agreeing_classmates(column, codes)
        odds_of_agreeing = (agreeing - copies) / np.maximum(classmates - agreeing, 1)
        expected = np.maximum(expected, near_copies * odds_of_agreeing)
    return expected


def _agreeing_classmates(column: Floats, codes: Ints) -> Ints:
    """For each row, the number of others in its class that have its value."""
    return _matches(pd.util.hash_array(column) + codes.astype(np.uint64))


def _digests(values: Floats, codes: Ints) -> Digests:
    """A hash of each row. It is a sum over the columns, so one can be taken out again."""
    digests = codes.astype(np.uint64)
    for position, column in enumerate(values):
        digests += _hashes(column, position)
    return digests


def _hashes(column: Floats, position: int) -> Digests:
    return pd.util.hash_array(pd.util.hash_array(column) + np.uint64(position))


def _any_repeat(digests: Digests) -> bool:
    return not np.diff(np.sort(digests)).all()


def _matches(digests: Digests) -> Ints:
    """For each row, the number of others with the same digest."""
    patterns = pd.factorize(digests)[0]
    return np.bincount(patterns)[patterns] - 1
