"""Error, AUC and log-loss, each as a value for every row, whose mean is the score.

The values' spread over rows gives the score's sampling error, in one way for all three.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.study.validation.intervals import LEAST_PROBABILITY, Sample

BASELINE = "majority"  # The model that every score stands beside.


class Predictions(NamedTuple):
    """What a model says about some rows. A part that it cannot supply is None."""

    choices: Ints  # Each row's predicted class.
    probabilities: Floats | None = None  # (rows, classes).
    evidence: Floats | None = None  # (rows, classes): whatever ranks the rows for each class.
    event: int | None = None  # The class that AUC is about, or None for each in turn.

    @classmethod
    def from_probabilities(cls, probabilities: Floats, event: int | None) -> "Predictions":
        """Predictions that choose the most probable class."""
        return cls(probabilities.argmax(axis=1), probabilities, probabilities, event)


def errors(predictions: Predictions, truth: Ints) -> Floats:
    """1 for each misclassified row, and 0 for the others."""
    return (predictions.choices != truth).astype(float)


def log_losses(predictions: Predictions, truth: Ints) -> Floats:
    """Minus the logarithm of the probability that each row's own class was given."""
    if predictions.probabilities is None:
        return np.full(len(truth), np.nan)
    own = predictions.probabilities[np.arange(len(truth)), truth]
    return -np.log(np.maximum(own, LEAST_PROBABILITY))


def auc_values(predictions: Predictions, truth: Ints) -> Floats:
    """The area under the ROC curve, plus each row's influence on it.

    With no event, this is the mean over the classes present, each against the rest. It is NaN
    if the rows do not hold both sides.
    """
    present = np.flatnonzero(np.bincount(truth)).tolist()
    events = present if predictions.event is None else [predictions.event]
    if predictions.evidence is None or len(present) < 2 or events[0] not in present:
        return np.full(len(truth), np.nan)
    total = np.zeros(len(truth))
    for event in events:
        total += _binary_auc_values(predictions.evidence[:, event], truth == event)
    return total / len(events)


def _binary_auc_values(evidence: Floats, is_event: Bools) -> Floats:
    """From DeLong's placements: the share of the other class that a row is rightly ranked past."""
    levels, ranks = np.unique(evidence, return_inverse=True)
    events = np.bincount(ranks[is_event], minlength=len(levels))
    others = np.bincount(ranks[~is_event], minlength=len(levels))
    event_count, other_count = events.sum(), others.sum()

    # A tie counts as half right.
    others_below = (np.cumsum(others) - others / 2) / other_count
    events_above = 1 - (np.cumsum(events) - events / 2) / event_count
    auc = events @ others_below / event_count
    of_events = (others_below - auc) / event_count
    of_others = (events_above - auc) / other_count
    return auc + len(evidence) * np.where(is_event, of_events[ranks], of_others[ranks])


class Metric(NamedTuple):
    """A way to score predictions."""

    column: str  # Its name in tables and CSV files.
    title: str  # Its name in a sentence.
    by_row: Callable[[Predictions, Ints], Floats]
    higher_is_better: bool

    def sample(self, truth: Ints, event: int | None, groups: Ints | None) -> Sample:
        """What a score on these rows rests on."""
        sides = np.zeros_like(truth)
        if self.by_row is auc_values:
            sides = truth if event is None else truth == event
        groups = np.arange(len(truth)) if groups is None else groups
        rows, units = [], []
        for side in np.flatnonzero(np.bincount(sides)):
            sizes = np.bincount(groups, sides == side)
            rows.append(sizes.sum())
            units.append(sizes.sum() ** 2 / (sizes @ sizes))
        weight = max(len(rows) / 2, 1)  # Among many classes, the rarest sways the mean less.
        return Sample(weight * min(rows), weight * min(units), self.by_row is not log_losses)


METRICS = {
    "error": Metric("error", "error", errors, higher_is_better=False),
    "auc": Metric("auc", "AUC", auc_values, higher_is_better=True),
    "log-loss": Metric("log_loss", "log-loss", log_losses, higher_is_better=False),
}
COLUMNS = [metric.column for metric in METRICS.values()]


def all_scores(predictions: Predictions, truth: Ints) -> list[float]:
    """The error, the AUC and the log-loss, with NaN for one that cannot be had."""
    return [float(metric.by_row(predictions, truth).mean()) for metric in METRICS.values()]
