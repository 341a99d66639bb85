"""Fitted decision rules: from features to class scores, probabilities and choices.

This is plain NumPy, so that predicting from a saved model does not wait for Numba to load.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats, Ints
from pyport.learners.blocks import Features, block, blocks_of, check_finite
from pyport.threads import BLOCK_CELLS, for_each

_PANEL = 40  # Columns of a whitening matrix that are multiplied at a time.
_WHOLE = [(slice(None), slice(None))]  # For a few rows, one product is quicker.


class Rule:
    """Scores are log-probabilities up to a constant; a lone score is class 1's log-odds."""

    @property
    def width(self) -> int:
        """The number of scores for each row."""
        raise NotImplementedError

    def _score(self, X: Floats) -> Floats:
        """Shape (width, rows)."""
        raise NotImplementedError

    def scores(self, X: Features) -> Floats:
        return self._fill(X, np.empty((len(X), self.width)), _copy)

    def probabilities(self, X: Features) -> Floats:
        return self._fill(X, np.empty((len(X), max(self.width, 2))), _normalise)

    def log_probabilities(self, X: Features) -> Floats:
        return self._fill(X, np.empty((len(X), max(self.width, 2))), _normalise_logs)

    def choices(self, X: Features) -> Ints:
        """The code of each row's most probable class. A tie goes to the first."""
        return self._fill(X, np.empty(len(X), np.int64), _choose)

    def _fill(self, X: Features, out: NDArray[Any], finish: Callable[..., None]) -> NDArray[Any]:
        def work(rows: slice) -> None:
            with np.errstate(all="ignore"):
                scores = self._score(block(X, rows))
                check_finite(scores, X)
                finish(scores, out[rows].T)

        # A lone score streams through its block once, so only the scores need stay in the cache.
        cells = min(2**15 * X.shape[1], 2**21) if self.width == 1 else BLOCK_CELLS
        for_each(work, blocks_of(X, cells))
        return out


@dataclass(frozen=True)
class Linear(Rule):
    coef: Floats  # (width, features)
    intercept: Floats  # (width,)

    @property
    def width(self) -> int:
        return len(self.coef)

    def _score(self, X: Floats) -> Floats:
        scores = self.coef @ X.T
        scores += self.intercept[:, None]
        return scores


@dataclass(frozen=True)
class OneVsRest(Linear):
    """A row of weights for each of three or more classes, giving its log-odds against the rest."""

    def _score(self, X: Floats) -> Floats:
        return -np.logaddexp(0, -super()._score(X))


@dataclass(frozen=True)
class Quadratic(Rule):
    """Class k scores offsets[k] - |(x - means[k]) whitening[k]|² / 2."""

    means: Floats  # (classes, features)
    whitening: Floats  # (classes, features, directions), or (classes, features) if diagonal.
    offsets: Floats  # (classes,)

    @property
    def width(self) -> int:
        return len(self.means)

    @cached_property
    def _panels(self) -> list[tuple[slice, slice]]:
        """Rows and columns that cover `whitening`, less the zeros of a triangular one."""
        *earlier, last = range(0, self.whitening.shape[2], _PANEL)
        panels = [(slice(None), slice(last, None))]  # Every row, so that any NaN shows.
        for first in earlier:
            columns = slice(first, first + _PANEL)
            used = np.flatnonzero(self.whitening[:, :, columns].any(axis=(0, 2)))
            panels.append((slice(used.max(initial=0) + 1), columns))
        return panels

    def _score(self, X: Floats) -> Floats:
        distances, centred = np.zeros((self.width, len(X))), np.empty_like(X)
        for k in range(self.width):
            np.subtract(X, self.means[k], out=centred)
            whitening, distance = self.whitening[k], distances[k]
            if whitening.ndim == 1:
                distance += np.square(centred, out=centred) @ whitening**2
                continue
            for rows, columns in self._panels if len(X) > _PANEL else _WHOLE:
                white = whitening[rows, columns].T @ centred[:, rows].T
                distance += np.einsum("ji,ji->i", white, white)
        distances *= -0.5
        distances += self.offsets[:, None]
        return distances


def _copy(scores: Floats, out: Floats) -> None:
    out[:] = scores


def _normalise(scores: Floats, out: Floats) -> None:
    if len(scores) == 1:
        odds = np.exp(np.minimum(scores[0], 709))  # The most that does not overflow.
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
    if len(scores) <= 2:
        out[:] = scores[-1] > (scores[0] if len(scores) == 2 else 0)
    else:
        scores.argmax(axis=0, out=out)
