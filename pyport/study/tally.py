"""Adding up the splits of one training size."""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.study.intervals import Scores, margin_of_splits


class SplitScores(NamedTuple):
    """Every model's score on one split. A unit is a row or, where rows are grouped, a group."""

    units: Ints  # Those that were scored.
    values: np.ndarray  # (models, units scored), in single precision to save memory.
    means: Floats  # Each model's score.


class Estimate(NamedTuple):
    """A mean, and half the width of its 95% interval."""

    mean: float
    margin: float


class Tally:
    """Running sums, so that memory does not grow with the number of splits."""

    def __init__(self, models: int, units: int, rows: int, training_share: float) -> None:
        self._rows_in_unit = rows / units
        self._training_share = training_share
        self._split_means: list[Floats] = []
        self._times_scored = np.zeros(units, np.int32)
        self._sums = np.zeros((models, units), np.float32)
        self._products = np.zeros((models, models))

    @property
    def splits(self) -> int:
        """The number of splits that had a score."""
        return len(self._split_means)

    def add(self, split: SplitScores) -> None:
        """Count one split, unless it has no score, as when AUC meets a single class."""
        if np.isnan(split.means).any():
            return
        self._split_means.append(split.means)
        self._times_scored[split.units] += 1
        for sums, values in zip(self._sums, split.values, strict=True):
            sums[split.units] += values
        precise = split.values.astype(float)
        self._products += precise @ precise.T

    def score(self, model: int) -> Estimate:
        """A model's mean score."""
        return self._estimate([model], np.array([1.0]))

    def difference(self, model: int, other: int) -> Estimate:
        """The first model's score less the other's, paired on the same splits and units."""
        return self._estimate([model, other], np.array([1.0, -1.0]))

    def _estimate(self, models: list[int], signs: Floats) -> Estimate:
        by_split = np.array(self._split_means)[:, models] @ signs
        was_scored = self._times_scored > 0
        times = self._times_scored[was_scored]
        by_unit = (signs @ self._sums[models])[was_scored] / times

        squares = signs @ self._products[np.ix_(models, models)] @ signs
        squares_within_units = max(float(squares - times @ by_unit**2), 0)
        instability = squares_within_units / max(int((times - 1).sum()), 1)
        scores = Scores(by_split, by_unit, instability, round(self._rows_in_unit * len(by_unit)))
        return Estimate(float(by_split.mean()), margin_of_splits(scores, self._training_share))
