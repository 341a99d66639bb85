"""Adding up the repeats of a comparison into curves and a verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyport.checks import Bools, Floats
from pyport.study.intervals import half_width


@dataclass(frozen=True)
class Verdict:
    size: int
    contenders: tuple[
        str, ...
    ]  # The model of least error, then each that it does not clearly beat.

    @property
    def winner(self) -> str | None:
        """The model that clearly beats every other, if one does."""
        return self.contenders[0] if len(self.contenders) == 1 else None

    def __str__(self) -> str:
        *others, last = self.contenders
        finding = (
            f"{', '.join(others)} and {last} are too close to call" if others else f"{last} is best"
        )
        return f"At {self.size:,} training rows, {finding}."


class Tally:
    def __init__(self, sizes: list[int], models: list[str], scored_rows: int, rows: int) -> None:
        self._sizes, self._models, self._rows = sizes, models, rows
        self._scored = np.zeros((len(sizes), scored_rows), np.uint16)
        self._wrong = np.zeros((len(sizes), len(models), scored_rows), np.uint16)
        self._errors: list[Floats] = []

    def add(self, scored: Bools, wrong: Bools) -> None:
        self._scored += scored
        self._wrong += wrong
        self._errors.append(wrong.sum(axis=2) / scored.sum(axis=1, keepdims=True))

    def curve(self) -> pd.DataFrame:
        records = []
        for s, size in enumerate(self._sizes):
            for model, by_split, by_row in zip(self._models, *self._losses(s), strict=True):
                error, margin = by_split.mean(), half_width(by_split, by_row, size, self._rows)
                records.append(
                    (size, model, error, max(error - margin, 0.0), min(error + margin, 1.0))
                )
        return pd.DataFrame(records, columns=["size", "model", "error", "low", "high"])

    def verdict(self, size: int) -> Verdict:
        by_split, by_row = self._losses(self._sizes.index(size))
        best, *others = np.argsort(by_split.mean(axis=1), kind="stable")

        def is_close(other: int) -> bool:
            lead = by_split[other] - by_split[best]
            return lead.mean() <= half_width(lead, by_row[other] - by_row[best], size, self._rows)

        return Verdict(size, tuple(self._models[m] for m in (best, *filter(is_close, others))))

    def _losses(self, s: int) -> tuple[Floats, Floats]:
        """Each model's mean loss on each split, and on each row that was ever scored."""
        seen = self._scored[s] > 0
        return np.array([errors[s] for errors in self._errors]).T, self._wrong[s][
            :, seen
        ] / self._scored[s][seen]
