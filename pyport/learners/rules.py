"""Fitted decision rules: from features to class scores, probabilities and choices."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.learners.blocks import Features, all_finite, block, refuse_non_finite
from pyport.threads import for_each, row_blocks


class Rule:
    """Scores are log-probabilities up to a constant; a lone column is class 1's log-odds."""

    @property
    def width(self) -> int:
        """The number of score columns."""
        raise NotImplementedError

    def _score(self, X: Floats) -> Floats:
        raise NotImplementedError

    def scores(self, X: Features) -> Floats:
        return self._fill(
            X, np.empty((len(X), self.width)), lambda scores, out: np.copyto(out, scores)
        )

    def probabilities(self, X: Features) -> Floats:
        return self._fill(X, np.empty((len(X), max(self.width, 2))), _normalise)

    def choices(self, X: Features) -> Ints:
        """The code of each row's most probable class. A tie goes to the first."""
        return self._fill(X, np.empty(len(X), np.int64), _choose)

    def _fill(self, X: Features, out: NDArray[Any], finish: Callable[..., None]) -> NDArray[Any]:
        def work(rows: slice) -> None:
            with np.errstate(all="ignore"):
                scores = self._score(block(X, rows))
            if not all_finite(scores):
                refuse_non_finite(X)
            finish(scores, out[rows])

        for_each(work, row_blocks(*X.shape, cells=2**19 if self.width == 1 else 2**17))
        return out


@dataclass(frozen=True)
class Linear(Rule):
    coef: Floats  # (width, features)
    intercept: Floats  # (width,)

    @property
    def width(self) -> int:
        return len(self.coef)

    def _score(self, X: Floats) -> Floats:
        scores = X @ self.coef.T
        scores += self.intercept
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

    def _score(self, X: Floats) -> Floats:
        scores = np.empty((len(X), self.width))
        centred = np.empty_like(X)
        for k, whitening in enumerate(self.whitening):
            np.subtract(X, self.means[k], out=centred)
            if whitening.ndim == 1:
                scores[:, k] = np.square(centred, out=centred) @ whitening**2
            else:
                white = centred @ whitening
                np.einsum("ij,ij->i", white, white, out=scores[:, k])
        return self.offsets - 0.5 * scores


@kernel()
def _normalise(scores: Floats, out: Floats) -> None:
    if scores.shape[1] == 1:
        for i in range(len(scores)):
            odds = math.exp(-abs(scores[i, 0]))
            likelier, share = int(scores[i, 0] > 0), 1 / (1 + odds)
            out[i, likelier], out[i, 1 - likelier] = share, odds * share
        return
    for i in range(len(scores)):
        top, total = scores[i, _best(scores, i)], 0.0
        for k in range(scores.shape[1]):
            out[i, k] = math.exp(scores[i, k] - top)
            total += out[i, k]
        for k in range(scores.shape[1]):
            out[i, k] /= total


@kernel()
def _choose(scores: Floats, out: Ints) -> None:
    for i in range(len(scores)):
        out[i] = int(scores[i, 0] > 0) if scores.shape[1] == 1 else _best(scores, i)


@kernel(inner=True)
def _best(scores: Floats, i: int) -> int:
    best = 0
    for k in range(1, scores.shape[1]):
        best = k if scores[i, k] > scores[i, best] else best
    return best
