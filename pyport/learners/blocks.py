"""Reading a feature matrix one block of rows at a time, so that it is never copied whole."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.threads import row_blocks

Features = NDArray[Any] | pd.DataFrame  # Numbers of any type, of shape (rows, features).


def block(X: Features, rows: slice) -> Floats:
    if isinstance(X, pd.DataFrame):
        return X.iloc[rows].to_numpy(np.float64)
    return np.asarray(X[rows], np.float64)


def refuse_non_finite(X: Features) -> NoReturn:
    """Explain a result that is not finite. Checking results spares a pass over the data."""
    for rows in row_blocks(*X.shape):
        for i, j in np.argwhere(~np.isfinite(block(X, rows)))[:1]:
            raise InputError(
                f"X contains NaN or infinity, first at X[{rows.start + i}, {j}]: "
                "drop or impute it, for example with SimpleImputer"
            )
    raise InputError("X holds values too large to square: change their unit")


@kernel(reorder=True)
def all_finite(values: Floats) -> bool:
    zeros = 0.0
    for value in values.flat:
        zeros += value * 0.0  # NaN if the value is not finite.
    return zeros == 0
