"""R's `chol`, with each entry rounded as reference LAPACK rounds it.

LAPACK takes blocks of 64 rows and halves each diagonal block recursively (Gustavson, 1997).
That decides only how an entry's products are grouped, so this goes entry by entry and groups them
the same way.
"""

import math

import numpy as np

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.rbase.fused import multiply_add

_BLOCK = 64


def cholesky(sigma: Floats) -> Floats | None:
    """`t(chol(sigma))`, a lower triangle, or None where R's `chol` fails."""
    root = np.zeros(sigma.shape)
    definite = _factor(np.ascontiguousarray(sigma), root)
    return root if definite else None


@kernel(inner=True)
def _sum_of_products(root: Floats, i: int, j: int, start: int, stop: int) -> float:
    total = 0.0
    for k in range(start, stop):
        total = multiply_add(root[i, k], root[j, k], total)
    return total


@kernel()
def _factor(sigma: Floats, root: Floats) -> bool:
    """Put `t(chol(sigma))` in the lower triangle of `root`. False where R's `chol` fails."""
    order = len(sigma)
    for j in range(order):
        for i in range(j + 1):
            start = i - i % _BLOCK
            stop = min(start + _BLOCK, order)
            value = sigma[i, j] - _sum_of_products(root, i, j, 0, start)
            while j < stop and stop - start > 1:  # Follow the halving until it parts i from j.
                middle = start + (stop - start) // 2
                if i >= middle:
                    value -= _sum_of_products(root, i, j, start, middle)
                    start = middle
                else:
                    stop = middle
            for k in range(start, i):
                value = multiply_add(-root[i, k], root[j, k], value)
            if i < j:
                root[j, i] = value / root[i, i]
            elif value > 0:
                root[j, j] = math.sqrt(value)
            else:
                return False
    return True
