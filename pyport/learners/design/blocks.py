"""Reading a feature matrix one block of rows at a time, so that it is never copied whole."""

import math

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats
from pyport.errors import InputError
from pyport.learners.design.matrix import TOO_LARGE, Design
from pyport.threads import BLOCK_CELLS, row_blocks

Numbers = NDArray[np.number | np.bool_]

_GATHERED_CELLS = 4 * BLOCK_CELLS  # Gathering a block from separate columns costs a call for each.


class SplitMatrix:
    """A matrix whose columns lie apart in memory, as a DataFrame's often do."""

    def __init__(self, columns: list[Numbers]) -> None:
        self._columns = columns
        self.shape = len(columns[0]), len(columns)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Floats:
        joined = np.concatenate([column[rows] for column in self._columns], dtype=np.float64)
        return joined.reshape(len(self._columns), -1).T


Matrix = Numbers | SplitMatrix | Design  # Of shape (rows, features).


def blocks_of(X: Matrix) -> list[slice]:
    """Slices that cover the rows of `X`."""
    cells = _GATHERED_CELLS if isinstance(X, SplitMatrix) else BLOCK_CELLS
    return row_blocks(len(X), X.shape[1], cells)


def block(X: Matrix, rows: slice) -> Floats:
    """Some rows of `X` as an array of float64, which may be a view."""
    if isinstance(X, Design):
        return X[rows].dense()
    return np.asarray(X[rows], np.float64)


def check_finite(result: Floats, X: Matrix) -> None:
    """Refuse `X` if what was computed from it is not finite, which spares a pass over it."""
    if math.isfinite(result.sum()):
        return
    if isinstance(X, Design):  # Its table was finite, so scaling or squaring it overflowed.
        raise InputError(TOO_LARGE)
    for rows in blocks_of(X):
        places = np.argwhere(~np.isfinite(block(X, rows)))
        if len(places):
            row, column = places[0]
            raise InputError(
                f"X contains NaN or infinity, first at X[{rows.start + row}, {column}]: "
                "drop or impute it, for example with SimpleImputer"
            )
    raise InputError(TOO_LARGE)
