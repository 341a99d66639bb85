"""Reading a feature matrix one block of rows at a time, so that it is never copied whole."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats
from pyport.errors import InputError
from pyport.threads import BLOCK_CELLS, row_blocks


class Columns:
    """A matrix whose columns lie apart in memory, as a DataFrame's often do."""

    def __init__(self, arrays: list[NDArray[Any]]) -> None:
        self._arrays = arrays
        self.shape = len(arrays[0]), len(arrays)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Floats:
        joined = np.concatenate([array[rows] for array in self._arrays], dtype=np.float64)
        return joined.reshape(len(self._arrays), -1).T


Features = NDArray[Any] | Columns  # Numbers of any type, of shape (rows, features).


def blocks_of(X: Features, cells: int = BLOCK_CELLS) -> list[slice]:
    if isinstance(X, Columns):  # Each column costs a call, which more rows must repay.
        cells = min(max(cells, 4000 * X.shape[1]), 2**20)
    return row_blocks(len(X), X.shape[1], cells)


def block(X: Features, rows: slice) -> Floats:
    return np.asarray(X[rows], np.float64)


def check_finite(result: Floats, X: Features) -> None:
    """Refuse `X` if what was computed from it is not finite, which spares a pass over it."""
    if math.isfinite(result.sum()):
        return
    for rows in blocks_of(X):
        for i, j in np.argwhere(~np.isfinite(block(X, rows)))[:1]:
            raise InputError(
                f"X contains NaN or infinity, first at X[{rows.start + i}, {j}]: "
                "drop or impute it, for example with SimpleImputer"
            )
    raise InputError("X holds values too large to square: change their unit")
