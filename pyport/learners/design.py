"""The matrix that the logistic learners descend on, and the way back to the user's units."""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.learners.blocks import Features, block, blocks_of, check_finite
from pyport.learners.moments import class_moments, unit_factors
from pyport.learners.rules import Linear
from pyport.threads import for_each


class Scaling(NamedTuple):
    """x becomes (x - centres) * factors."""

    centres: Floats
    factors: Floats

    @classmethod
    def learn(cls, X: Features, standardize: bool) -> "Scaling":
        """To mean 0 and standard deviation 1, if asked. A constant column then gets no weight."""
        if not standardize:
            return cls(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        one_class, weight = np.zeros(len(X), np.int64), np.array([1 / max(len(X) - 1, 1)])
        [means], [variances] = class_moments(X, one_class, weight, pooled=True, diagonal=True)
        return cls(means, unit_factors(variances, means))

    def apply(self, X: Features) -> Floats:
        """A C-ordered matrix of finite numbers: `X` itself, or its only copy."""
        ready = isinstance(X, np.ndarray) and X.dtype == np.float64 and X.flags.c_contiguous
        as_it_is = ready and not self.centres.any() and (self.factors == 1).all()
        out = np.asarray(X) if as_it_is else np.empty(X.shape)

        def fill(rows: slice) -> None:
            if not as_it_is:
                _rescale(block(X, rows), self.centres, self.factors, out[rows])
            with np.errstate(all="ignore"):
                check_finite(out[rows], X)

        for_each(fill, blocks_of(X))
        return out

    def unscaled(self, rule: Linear) -> Linear:
        """The same rule for rows in their own units."""
        coef = rule.coef * self.factors
        return Linear(coef, rule.intercept - coef @ self.centres)


@kernel()
def _rescale(X: Floats, centres: Floats, factors: Floats, out: Floats) -> None:
    for i in range(len(X)):
        for j in range(X.shape[1]):
            out[i, j] = (X[i, j] - centres[j]) * factors[j]
