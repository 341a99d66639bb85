"""How often `compare` names a winner, by simulation: python -m benchmarks.verdicts [TRIALS]"""

import sys
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin

import pyport


class HalfSighted(ClassifierMixin, BaseEstimator):
    """A small, fast classifier that sees only the first or the second half of the features."""

    def __init__(self, half: int, rule: str) -> None:
        self.half = half
        self.rule = rule

    def fit(self, X: Any, y: Any) -> "HalfSighted":
        X = np.hsplit(X, 2)[self.half]
        if self.rule == "nearest mean":
            X, y = np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)]), np.arange(2)
        self.points_, self.labels_ = X, y
        return self

    def predict(self, X: Any) -> Any:
        distances = (self.points_**2).sum(axis=1) - 2 * np.hsplit(X, 2)[self.half] @ self.points_.T
        return self.labels_[distances.argmin(axis=1)]


def _table(
    rng: np.random.Generator, rows: int, width: int, errors: tuple[float, float]
) -> pd.DataFrame:
    """Two independent halves of `width` features, with the given Bayes errors."""
    y = rng.integers(2, size=rows)
    gaps = np.repeat([2 * NormalDist().inv_cdf(1 - error) / width**0.5 for error in errors], width)
    return pd.DataFrame(rng.normal(size=(rows, 2 * width)) + y[:, None] * gaps).assign(y=y)


def trial(
    seed: int,
    rule: str,
    rows: int,
    size: int,
    width: int,
    errors: tuple[float, float],
    test_rows: int = 0,
) -> tuple[str | None, float]:
    """The winner, and the first model's measured lead."""
    rng = np.random.default_rng([seed, rows, size, width])
    frame = _table(rng, rows, width, errors)
    test = _table(rng, test_rows, width, errors) if test_rows else None
    models = {"first": HalfSighted(0, rule), "second": HalfSighted(1, rule)}
    result = pyport.compare(frame, seed=seed, test=test, models=models, sizes=[size])
    return result.verdict.winner, result.curve["error"].diff().iloc[1]


def main(trials: int) -> None:
    def rate(name: str, sizes: list[int], rule: str, rows: int, *scenario: Any) -> None:
        cells = []
        for size in sizes:
            tasks = (delayed(trial)(seed, rule, rows, size, *scenario) for seed in range(trials))
            winners, leads = zip(*Parallel(-1)(tasks), strict=True)
            found = np.mean([winner is not None for winner in winners])
            cells.append(f"{size:3} rows: {found:6.1%} (lead {np.mean(leads):+.3f})")
        print(f"{name:46}", *cells, sep="  ", flush=True)

    print(f"Share of {trials} tables on which a winner is named, by training size")
    for rule, width, error in (
        ("nearest mean", 2, 0.2),
        ("nearest mean", 10, 0.35),
        ("nearest row", 2, 0.2),
    ):
        for rows in (100, 400):
            sizes = [rows // 20, rows // 2, rows * 4 // 5]
            rate(
                f"equal, {rule}, {width} features, {rows} rows",
                sizes,
                rule,
                rows,
                width,
                (error, error),
            )
        rate("  and scored on 400 other rows", sizes, rule, 400, width, (error, error), 400)
    rate("lead of 0.15, 400 rows", [20, 200, 320], "nearest mean", 400, 2, (0.1, 0.24))
    rate("lead of 0.055, 400 rows", [20, 200, 320], "nearest mean", 400, 2, (0.1, 0.155))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
