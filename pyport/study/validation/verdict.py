"""Which model is best, or which are too close to call."""

from dataclasses import dataclass

from pyport.study.validation.intervals import RepeatedScores
from pyport.study.validation.metrics import Metric


@dataclass(frozen=True)
class Verdict:
    """What a comparison found at one training size.

    Attributes
    ----------
    size : int
        The number of training rows.
    contenders : tuple of str
        The model with the best score, and then each that it does not clearly beat.
    above_baseline : tuple of str
        The models that clearly beat always choosing the most common class, best first.
    """

    size: int
    contenders: tuple[str, ...]
    above_baseline: tuple[str, ...]

    @property
    def winner(self) -> str | None:
        """The model that clearly beats every other, if one does."""
        return self.contenders[0] if len(self.contenders) == 1 else None

    def __str__(self) -> str:
        finding = "is best" if self.winner is not None else "are too close to call"
        return f"At {self.size:,} training rows, {joined(self.contenders)} {finding}."


def judge(
    scores: RepeatedScores, names: list[str], baseline: int, metric: Metric, size: int
) -> Verdict:
    """The verdict on the first models of `scores`, which have these `names`."""

    def clearly_beats(model: int, other: int) -> bool:
        difference = scores.difference(model, other)
        lead = difference.mean if metric.higher_is_better else -difference.mean
        return lead > difference.margin()

    means = [scores.score(model).mean for model in range(len(names))]
    ranking = sorted(range(len(names)), key=means.__getitem__, reverse=metric.higher_is_better)
    best = ranking[0]
    return Verdict(
        size,
        contenders=tuple(names[model] for model in ranking if not clearly_beats(best, model)),
        above_baseline=tuple(names[model] for model in ranking if clearly_beats(model, baseline)),
    )


def joined(names: tuple[str, ...]) -> str:
    """The names as a phrase, such as "lda, qda and sgd"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
