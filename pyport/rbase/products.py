"""R's `%*%` on the reference BLAS: each entry is summed in order, one product at a time."""

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase.fused import multiply_add
from pyport.threads import for_each

_WIDE = 64  # From so many columns on, a row of the product is long enough to vectorise.
_PANEL_COLUMNS = 512  # A panel of B, of so many columns and rows, stays in a core's cache.
_PANEL_ROWS = 64
_PRODUCTS_PER_TASK = 2**22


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
    left, right = _conforming(floats("A", A), floats("B", B))
    # The transposed product has the same bits, and reads a column-major matrix along memory.
    larger = left if left.size > right.size else right
    if larger.flags.f_contiguous and not larger.flags.c_contiguous:
        return _product(right.T, left.T).T
    return _product(left, right)


def _conforming(A: Floats, B: Floats) -> tuple[Floats, Floats]:
    left, right = np.atleast_1d(A), np.atleast_1d(B)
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
    A, B = np.ascontiguousarray(A), np.ascontiguousarray(B)
    add_products = _add_by_rows if B.shape[1] >= _WIDE else _add_by_tiles
    step = max(_PRODUCTS_PER_TASK // max(B.size, 1), _PANEL_ROWS)
    blocks = [slice(start, start + step) for start in range(0, len(A), step)]
    for_each(lambda rows: add_products(A[rows], B, out[rows]), blocks)
    return out


@kernel()
def _add_by_tiles(A: Floats, B: Floats, out: Floats) -> None:
    """Work on 4 x 2 entries at a time, since the processor runs eight sums in the time of one.

    A tile that overhangs an edge repeats the last row or column.
    """
    last_row, last_column = len(A) - 1, B.shape[1] - 1
    for top in range(0, len(B), _PANEL_COLUMNS):
        panel = B[top : top + _PANEL_COLUMNS]
        for i0 in range(0, len(A), 4):
            i1, i2, i3 = min(i0 + 1, last_row), min(i0 + 2, last_row), min(i0 + 3, last_row)
            a0, a1, a2, a3 = A[i0, top:], A[i1, top:], A[i2, top:], A[i3, top:]
            for j0 in range(0, B.shape[1], 2):
                j1 = min(j0 + 1, last_column)
                s00, s10, s20, s30 = out[i0, j0], out[i1, j0], out[i2, j0], out[i3, j0]
                s01, s11, s21, s31 = out[i0, j1], out[i1, j1], out[i2, j1], out[i3, j1]
                for k in range(len(panel)):
                    b0, b1 = panel[k, j0], panel[k, j1]
                    s00, s01 = multiply_add(a0[k], b0, s00), multiply_add(a0[k], b1, s01)
                    s10, s11 = multiply_add(a1[k], b0, s10), multiply_add(a1[k], b1, s11)
                    s20, s21 = multiply_add(a2[k], b0, s20), multiply_add(a2[k], b1, s21)
                    s30, s31 = multiply_add(a3[k], b0, s30), multiply_add(a3[k], b1, s31)
                out[i0, j0], out[i1, j0], out[i2, j0], out[i3, j0] = s00, s10, s20, s30
                out[i0, j1], out[i1, j1], out[i2, j1], out[i3, j1] = s01, s11, s21, s31


@kernel()
def _add_by_rows(A: Floats, B: Floats, out: Floats) -> None:
    """Add multiples of the rows of `B` to each row of `out`, a panel of `B` at a time."""
    for left in range(0, B.shape[1], _PANEL_COLUMNS):
        for top in range(0, len(B), _PANEL_ROWS):
            panel = B[top : top + _PANEL_ROWS]
            for i in range(len(A)):
                _add_multiples(A[i, top:], panel, left, out[i, left : left + _PANEL_COLUMNS])


@kernel(inner=True)
def _add_multiples(a: Floats, B: Floats, left: int, out: Floats) -> None:
    """Add `a[k] * B[k, left:]` for each k: eight a pass, in order, to spare loads and stores."""
    k = 0
    while k + 8 <= len(B):
        a0, a1, a2, a3 = a[k], a[k + 1], a[k + 2], a[k + 3]
        a4, a5, a6, a7 = a[k + 4], a[k + 5], a[k + 6], a[k + 7]
        b0, b1, b2, b3 = B[k, left:], B[k + 1, left:], B[k + 2, left:], B[k + 3, left:]
        b4, b5, b6, b7 = B[k + 4, left:], B[k + 5, left:], B[k + 6, left:], B[k + 7, left:]
        for j in range(len(out)):
            total = multiply_add(a1, b1[j], multiply_add(a0, b0[j], out[j]))
            total = multiply_add(a3, b3[j], multiply_add(a2, b2[j], total))
            total = multiply_add(a5, b5[j], multiply_add(a4, b4[j], total))
            out[j] = multiply_add(a7, b7[j], multiply_add(a6, b6[j], total))
        k += 8
    while k < len(B):
        a0, b0 = a[k], B[k, left:]
        for j in range(len(out)):
            out[j] = multiply_add(a0, b0[j], out[j])
        k += 1
