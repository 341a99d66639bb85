"""R's `%*%` on the reference BLAS: each entry is summed in order, one product at a time."""

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase.arguments import doubles
from pyport.rbase.fused import multiply_add


def matmul(A: ArrayLike, B: ArrayLike) -> Floats:
    """`A %*% B`, with the sums in R's order. NumPy's `@` differs from it in the last bits.

    Parameters
    ----------
    A, B : array_like
        Matrices or vectors. As in R, a vector is taken for a row or a column, whichever fits, and
        two vectors of one length give their inner product.

    Returns
    -------
    ndarray of shape (rows, columns)
        The product. As in R it is always a matrix, even with a single column or entry.

    Raises
    ------
    InputError
        If an argument is not numeric, or the shapes do not fit.
    """
    left, right = _conforming(doubles("A", A), doubles("B", B))
    # The transposed product has the same bits, and reads a column-major matrix along memory.
    larger = left if left.size > right.size else right
    if np.isfortran(larger):
        return _product(right.T, left.T).T
    return _product(left, right)


def _conforming(A: Floats, B: Floats) -> tuple[Floats, Floats]:
    left = A if A.ndim else A[None]
    right = B if B.ndim else B[None]
    if left.ndim == 1:
        is_column = right.ndim == 2 and len(right) == 1
        left = left[:, None] if is_column else left[None, :]
    if right.ndim == 1:
        is_row = left.shape[1] == 1
        right = right[None, :] if is_row else right[:, None]
    if left.ndim != 2 or right.ndim != 2 or left.shape[1] != len(right):
        raise InputError(
            f"A and B have shapes {A.shape} and {B.shape}: A needs a column for each row of B"
        )
    return left, right


def _product(A: Floats, B: Floats) -> Floats:
    out = np.zeros((len(A), B.shape[1]))
    _add_products(np.ascontiguousarray(A), np.ascontiguousarray(B), out)
    return out


@kernel()
def _add_products(A: Floats, B: Floats, out: Floats) -> None:
    for i in range(len(A)):
        if B.shape[1] == 1:  # Its one sum stays in a register.
            total = 0.0
            for k in range(len(B)):
                total = multiply_add(A[i, k], B[k, 0], total)
            out[i, 0] = total
            continue
        for k in range(len(B)):
            factor = A[i, k]
            for j in range(B.shape[1]):
                out[i, j] = multiply_add(factor, B[k, j], out[i, j])
