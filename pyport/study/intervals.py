"""95% intervals for a score, or for the difference of two.

They count units: rows or, where rows are grouped, groups. docs/comparing.md gives the method and
the simulations behind it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pyport.checks import Floats, Ints

# These weights were chosen by simulation.
_TRAINING_WEIGHT = 4
_INSTABILITY_WEIGHT = 0.5
_MOST_ODDS = 4  # Of a row's being a training row. That is 80%, the largest default size.


class Scores(NamedTuple):
    """One score, or one difference, over the splits of a training size."""

    by_split: Floats
    by_unit: Floats  # Each unit's mean value, over the splits that scored it.
    instability: float  # The variance of a unit's value from split to split.
    rows: int  # In all the units.


def unit_values(by_row: Floats, groups: Ints) -> Floats:
    """A value for each group present, in order. Their mean is the rows' mean, however uneven."""
    sizes = np.bincount(groups)
    present = np.flatnonzero(sizes)
    score = by_row.mean()
    excess = np.bincount(groups, by_row - score)[present]
    return score + excess / sizes[present].mean()


def margin_of_one_split(by_unit: Floats, rows: int) -> float:
    """Half the width of the interval for one fitted model's score, or NaN from one unit."""
    if len(by_unit) < 2:
        return math.nan
    return _margin(_sampling_variance(by_unit, rows), len(by_unit) - 1)


def margin_of_splits(scores: Scores, share: float) -> float:
    """Half the width of the interval for the mean over splits that train on `share` of the rows.

    It rests on the larger of two variances, each of which sees what the other can miss.
    """
    splits, units = len(scores.by_split), len(scores.by_unit)
    if units < 2:
        return math.inf
    split_variance = float(scores.by_split.var(ddof=1))

    # Nadeau and Bengio's correction (Machine Learning 52, 2003) is the held-out rows over the
    # training rows. That grows without bound as the training sets shrink and cease to overlap.
    correction = min((1 - share) / share, _TRAINING_WEIGHT * share)
    over_splits = split_variance * (1 / splits + correction)

    # Splits never vary the class counts or a test file's rows, and the units' values do show those.
    # An unstable model adds more: two rows sway each other's scores, which no one row shows.
    odds = share / max(1 - share, share / _MOST_ODDS)
    between_pairs = _INSTABILITY_WEIGHT * odds * scores.instability / units
    of_units = _sampling_variance(scores.by_unit, scores.rows) + between_pairs
    variance = max(over_splits, of_units + split_variance / splits)

    # Satterthwaite's degrees of freedom: the units account for one part, and the splits the rest.
    of_splits = variance - of_units
    degrees_of_freedom = variance**2 / (of_units**2 / (units - 1) + of_splits**2 / (splits - 1))
    return _margin(variance, min(degrees_of_freedom, units - 1))


def _sampling_variance(by_unit: Floats, rows: int) -> float:
    """Of the units' mean, plus one row's worth, so that a perfect score is not certain."""
    return float(by_unit.var(ddof=1) + 1 / rows) / len(by_unit)


def _margin(variance: float, degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, 0.975)) * math.sqrt(variance)
