"""Fitted decision rules: from features to class scores, probabilities and choices.

This is plain NumPy, so that predicting from a saved model does not wait for Numba to load.
Users' pickles name this module, its classes and their fields.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import Design, Scaling
from pyport.learners.design.blocks import Matrix, block, blocks_of, check_finite
from pyport.threads import for_each

Block = Floats | Design
Result = TypeVar("Result", Floats, Ints)

_LARGEST_EXPONENT = 709  # The most whose exponential does not overflow.


class Rule:
    """Scores are log-probabilities up to a constant; a lone score is class 1's log-odds."""

    @property
    def width(self) -> int:
        """The number of scores for each row."""
        raise NotImplementedError

    def _score(self, X: Block) -> Floats:
        """Shape (width, rows)."""
        raise NotImplementedError

    def scores(self, X: Matrix) -> Floats:
        """Shape (rows, width)."""
        return self._fill(X, np.empty((len(X), self.width)), _copy)

    def probabilities(self, X: Matrix) -> Floats:
        """Shape (rows, classes)."""
        return self._fill(X, np.empty((len(X), max(self.width, 2))), _normalise)

    def log_probabilities(self, X: Matrix) -> Floats:
        """The logarithm of `probabilities`, which stays finite where they underflow."""
        return self._fill(X, np.empty((len(X), max(self.width, 2))), _normalise_logs)

    def choices(self, X: Matrix) -> Ints:
        """The code of each row's most probable class. A tie goes to the first."""
        return self._fill(X, np.empty(len(X), np.int64), _choose)

    def _fill(self, X: Matrix, out: Result, finish: Callable[[Floats, Result], None]) -> Result:
        def work(rows: slice) -> None:
            with np.errstate(all="ignore"):
                scores = self._score(X[rows] if isinstance(X, Design) else block(X, rows))
                check_finite(scores, X)
                finish(scores, out[rows].T)

        for_each(work, blocks_of(X))
        return out


@dataclass(frozen=True)
class Linear(Rule):
    coef: Floats  # (width, features)
    intercept: Floats  # (width,)

    @classmethod
    def from_weights(cls, weights: Floats) -> "Linear":
        """From an array of shape (width, 1 + features) that has the intercepts first."""
        return cls(np.ascontiguousarray(weights[:, 1:]), weights[:, 0].copy())

    @property
    def width(self) -> int:
        return len(self.coef)

    def unscaled(self, scaling: Scaling) -> "Linear":
        """The same rule for features in their own units."""
        coef = self.coef * scaling.factors
        return type(self)(coef, self.intercept - coef @ scaling.centres)

    def _score(self, X: Block) -> Floats:
        scores = X.times(self.coef) if isinstance(X, Design) else self.coef @ X.T
        scores += self.intercept[:, None]
        return scores


@dataclass(frozen=True)
class OneVsRest(Linear):
    """A row of weights for each of three or more classes, giving its log-odds against the rest."""

    def _score(self, X: Block) -> Floats:
        return -np.logaddexp(0, -super()._score(X))


class _Panel(NamedTuple):
    """Only for opening pickles from 0.2.0, whose `Quadratic` may hold some of these."""

    rows: slice
    columns: slice


@dataclass(frozen=True)
class Quadratic(Rule):
    """Class k scores offsets[k] - |(x - means[k]) whitening[k]|² / 2."""

    means: Floats  # (classes, features)
    whitening: Floats  # (classes, features, directions), or (classes, features) if diagonal.
    offsets: Floats  # (classes,)

    @property
    def width(self) -> int:
        return len(self.means)

    def _score(self, X: Block) -> Floats:
        distances = np.empty((self.width, len(X)))
        if isinstance(X, Design) and X.is_sparse and self.whitening.ndim == 3:
            for k, whitening in enumerate(self.whitening):
                white = X.times(whitening.T)
                white -= (self.means[k] @ whitening)[:, None]
                distances[k] = _squared_lengths(white)
        else:
            X = _written_out(X)
            for k, whitening in enumerate(self.whitening):
                if whitening.ndim == 1:
                    distances[k] = (X - self.means[k]) ** 2 @ whitening**2
                else:
                    distances[k] = _squared_lengths(whitening.T @ (X - self.means[k]).T)
        return self.offsets[:, None] - 0.5 * distances


@dataclass(frozen=True)
class LowRank(Rule):
    """With y = (x - means[k]) * scales[k], class k scores offsets[k] - (|y|² - |D y|²) / 2.

    D is the class's part of `directions`, which gives the classes ranks[k] rows each, in turn.
    """

    means: Floats  # (classes, features)
    scales: Floats  # (classes, features)
    directions: Floats  # (sum of ranks, features)
    ranks: Floats  # (classes,), whole numbers.
    offsets: Floats  # (classes,)

    @property
    def width(self) -> int:
        return len(self.means)

    def _score(self, X: Block) -> Floats:
        X = _written_out(X)
        distances = np.empty((self.width, len(X)))
        by_class = np.split(self.directions, self.ranks.cumsum().astype(int)[:-1])
        for k, directions in enumerate(by_class):
            scaled = (X - self.means[k]) * self.scales[k]
            distances[k] = _squared_lengths(scaled.T) - _squared_lengths(directions @ scaled.T)
        return self.offsets[:, None] - 0.5 * distances


@dataclass(frozen=True)
class NaiveBayes(Rule):
    """Class k scores log_priors[k], plus a term for each cell of the row that is not missing.

    A number adds log(scale) - ((x - mean) * scale)² / 2, or nothing if its scale is 0. A category
    adds its log frequency. The arrays are of shape (classes, features), with 0 where unused.
    """

    means: Floats
    scales: Floats
    log_frequencies: Floats
    log_priors: Floats  # (classes,)

    @property
    def width(self) -> int:
        return len(self.means)

    def _score(self, X: Block) -> Floats:
        assert isinstance(X, Design)
        features = X.layout.number_features
        means, scales = self.means[:, features], self.scales[:, features]
        log_scales = np.log(np.where(scales > 0, scales, 1))
        scores = np.empty((self.width, len(X)))
        for k in range(self.width):
            squares = (X.numbers - means[k]) ** 2
            if X.missing is not None:
                squares[X.missing] = 0
            scores[k] = squares @ (-0.5 * scales[k] ** 2)
        scores += (self.log_priors + log_scales.sum(axis=1))[:, None]
        if X.missing is not None:
            scores -= log_scales @ X.missing.T
        by_slot = np.hstack([self.log_frequencies, np.zeros((self.width, 1))])  # 0 if missing.
        for slots in X.slots:
            scores += by_slot.take(slots, axis=1)
        return scores


def _squared_lengths(columns: Floats) -> Floats:
    return np.einsum("ji,ji->i", columns, columns)


def _written_out(X: Block) -> Floats:
    return X.dense() if isinstance(X, Design) else X


# Each of these turns scores of shape (width, rows) into `out`, whose last axis is the rows too.


def _copy(scores: Floats, out: Floats) -> None:
    out[:] = scores


def _normalise(scores: Floats, out: Floats) -> None:
    if len(scores) == 1:
        odds = np.exp(np.minimum(scores[0], _LARGEST_EXPONENT))
        total = odds + 1
        np.divide(1, total, out=out[0])
        np.divide(odds, total, out=out[1])
    else:
        odds = np.exp(scores - scores.max(axis=0))
        np.divide(odds, odds.sum(axis=0), out=out)


def _normalise_logs(scores: Floats, out: Floats) -> None:
    if len(scores) == 1:
        above, below = np.maximum(scores[0], 0), np.minimum(scores[0], 0)
        log_total = np.log(1 + np.exp(below - above))
        np.subtract(-above, log_total, out=out[0])
        np.subtract(below, log_total, out=out[1])
    else:
        scores -= scores.max(axis=0)
        np.subtract(scores, np.log(np.exp(scores).sum(axis=0)), out=out)


def _choose(scores: Floats, out: Ints) -> None:
    if len(scores) == 1:
        out[:] = scores[0] > 0
    else:
        scores.argmax(axis=0, out=out)
