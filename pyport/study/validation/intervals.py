"""95% intervals for a score, or for the difference of two.

They count units: rows or, where rows are grouped, groups. docs/comparing.md gives the method and
the simulations behind it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaincinv, ndtri, stdtrit

from pyport.checks import Floats, Ints

# As in scikit-learn, no row can cost more than -log of this, which is 36.
LEAST_PROBABILITY = float(np.finfo(float).eps)

_LOWER, _UPPER = 0.025, 0.975
# The odds of a row's being a training row are capped here. That is 80%, the largest default size.
_MOST_ODDS = 4
_CORRECTION_PER_SHARE = 5  # Chosen by simulation.
_FEWEST_FOR_LOG_LOSS = 4  # Fewer units say too little of what the worst one costs.


class Sample(NamedTuple):
    """What a score rests on. For AUC, only the rarer side counts."""

    rows: float
    units: float  # Kish's effective number, which is less than the groups if they are uneven.
    is_share: bool  # Whether the score lies between 0 and 1, as all but log-loss do.

    def worst(self, by_unit: Floats) -> float:
        """The highest value that one more unit might have."""
        if self.is_share:
            return 1.0
        # Log-loss has no useful bound, so this is the cost of a mistake of typical confidence.
        doubt = -math.expm1(-np.median(by_unit))
        mistake = -math.log(max(doubt, LEAST_PROBABILITY))
        return max(mistake, by_unit.max(), by_unit.mean() + 1)  # The last is for even odds.


class Estimate(NamedTuple):
    """A score, or a difference of two, with what is known of its sampling error."""

    mean: float
    variance: float
    sample: Sample
    worst: float
    degrees_of_freedom: float = math.inf  # Of the variance, as far as it comes from the splits.

    def interval(self) -> tuple[float, float]:
        """The limits of a score, or NaN where none would hold."""
        is_vague = not self.sample.is_share and self.sample.units < _FEWEST_FOR_LOG_LOSS
        if is_vague or math.isnan(self.mean):
            return math.nan, math.nan
        return self._limit(_LOWER, 0.0), self._limit(_UPPER, self.worst)

    def margin(self) -> float:
        """Half the width of the t interval for a difference."""
        rows, units, _ = self.sample
        if units <= 1:
            return math.inf
        quantile = stdtrit(min(self.degrees_of_freedom, units - 1), _UPPER)
        # One more row might have told the models apart, so equal scores are never certain.
        return float(quantile * math.sqrt(self.variance + self.worst**2 / rows / units))

    def _limit(self, level: float, extreme: float) -> float:
        """Gaffke's (2005) bound: the Bayesian bootstrap's, with one more unit at the extreme.

        That unit stands for what a few events cannot show. The quantile is that of the beta or the
        gamma with the bootstrap's mean and variance, which for 0/1 values is Clopper and Pearson's.
        """
        units = self.sample.units
        widening = (stdtrit(self.degrees_of_freedom, _UPPER) / ndtri(_UPPER)) ** 2
        gap = (extreme - self.mean) / (units + 1)
        mean = self.mean + gap
        variance = units * (widening * self.variance * units / (units + 1) + gap**2) / (units + 2)
        if gap == 0:
            return extreme
        if not self.sample.is_share:
            return float(gammaincinv(mean**2 / variance, level) * variance / mean)
        size = mean * (1 - mean) / variance - 1
        return float(betaincinv(size * mean, size * (1 - mean), level)) if size > 0 else extreme


def unit_values(by_row: Floats, groups: Ints | None) -> Floats:
    """A value for each unit present, in order. Their mean is the rows' mean, however uneven."""
    if groups is None:
        return by_row
    sizes = np.bincount(groups)
    present = np.flatnonzero(sizes)
    score = by_row.mean()
    excess = np.bincount(groups, by_row - score)[present]
    return score + excess / sizes[present].mean()


def of_one_split(by_unit: Floats, sample: Sample) -> Estimate:
    """The score of one fitted model."""
    return Estimate(by_unit.mean(), by_unit.var() / len(by_unit), sample, sample.worst(by_unit))


class SplitScores(NamedTuple):
    """Every model's score on one split."""

    means: Floats
    units: Ints  # Those that were scored.
    by_unit: np.ndarray  # (models, units), in single precision to save memory.


def split_scores(by_row: list[Floats], rows: Ints, groups: Ints | None) -> SplitScores:
    """From each model's values on the scored `rows`, to a value for each unit."""
    scored_groups = None if groups is None else groups[rows]
    return SplitScores(
        np.array([values.mean() for values in by_row]),
        rows if scored_groups is None else np.unique(scored_groups),
        np.array([unit_values(values, scored_groups) for values in by_row], np.float32),
    )


class RepeatedScores:
    """Several models' scores on the splits of one training size, as running sums."""

    def __init__(self, models: int, unit_count: int, sample: Sample, training_share: float) -> None:
        self.by_split: list[Floats] = []  # Each model's score.
        self._sample = sample
        self._share = training_share
        self._times_scored = np.zeros(unit_count, np.int32)
        self._sums = np.zeros((models, unit_count), np.float32)
        self._products = np.zeros((models, models))

    def add(self, split: SplitScores) -> None:
        """Count a split, unless it has no score, as when AUC meets a single class."""
        if np.isnan(split.means).any():
            return
        self.by_split.append(split.means)
        self._times_scored[split.units] += 1
        for sums, values in zip(self._sums, split.by_unit, strict=True):
            sums[split.units] += values
        precise = split.by_unit.astype(float)
        self._products += precise @ precise.T

    def score(self, model: int) -> Estimate:
        """A model's mean score."""
        return self._estimate([model], np.array([1.0]))

    def difference(self, model: int, other: int) -> Estimate:
        """The first model's score less the other's, paired on the same splits and units."""
        return self._estimate([model, other], np.array([1.0, -1.0]))

    def _estimate(self, models: list[int], signs: Floats) -> Estimate:
        """With the larger of two variances, each of which sees what the other can miss."""
        by_split = np.array(self.by_split)[:, models] @ signs
        was_scored = self._times_scored > 0
        times = self._times_scored[was_scored]
        by_model = self._sums[models][:, was_scored] / times
        by_unit = signs @ by_model
        splits, share = len(by_split), self._share
        split_variance = float(by_split.var(ddof=1))

        # Nadeau and Bengio's correction (Machine Learning 52, 2003) is the held-out rows over the
        # training rows. That grows without bound as the training sets shrink and cease to overlap.
        correction = min((1 - share) / share, _CORRECTION_PER_SHARE * share)

        # Splits never vary the class counts or a test file's rows, and the units' values do show
        # those. An unstable model adds more: two rows sway each other's scores.
        squares = signs @ self._products[np.ix_(models, models)] @ signs
        instability = max(float(squares - times @ by_unit**2), 0) / max(int((times - 1).sum()), 1)
        odds = share / max(1 - share, share / _MOST_ODDS)
        # The units' means hold the noise of their few splits, which the splits' own term counts.
        between_units = max(float(by_unit.var() - instability * np.mean(1 / times)), 0)
        of_units = (between_units + odds * instability) / len(by_unit)

        variance = split_variance / splits + max(split_variance * correction, of_units)
        # Satterthwaite's degrees of freedom, for the part that only the splits show.
        of_splits = variance - of_units
        freedom = (splits - 1) * (variance / of_splits) ** 2 if of_splits > 0 else math.inf
        worst = max(map(self._sample.worst, by_model))
        return Estimate(float(by_split.mean()), variance, self._sample, worst, freedom)
