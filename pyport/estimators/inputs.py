"""Checking X, without copying it or reading its cells if it already holds numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pyport.errors import InputError
from pyport.learners.design.blocks import Matrix, SplitMatrix
from pyport.threads import BLOCK_CELLS

MatrixLike: TypeAlias = ArrayLike | pd.DataFrame

_NUMERIC_KINDS = "biuf"  # NumPy's codes for booleans, integers, unsigned integers and floats.


class InputTypeError(InputError, TypeError):
    """Input that scikit-learn's conventions require a TypeError for."""


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Raise scikit-learn's complaints about input as InputError."""
    try:
        yield
    except TypeError as error:
        raise InputTypeError(str(error)) from None
    except (ValueError, OverflowError) as error:
        raise InputError(str(error)) from None


def checked_features(estimator: BaseEstimator, X: MatrixLike, *, reset: bool) -> Matrix:
    """`X` as a matrix. The estimator records its columns if `reset`, and otherwise checks them."""
    numbers = _as_numbers(X)
    with as_input_errors():
        if numbers is None:
            return validate_data(estimator, X, reset=reset, dtype=np.float64)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    return numbers


def _as_numbers(X: MatrixLike) -> Matrix | None:
    """A numeric array or DataFrame as it is, or None for anything else."""
    if isinstance(X, pd.DataFrame):
        if X.size > BLOCK_CELLS and not _is_one_array(X):
            columns = [column.to_numpy() for _, column in X.items()]
            return SplitMatrix(columns) if all(map(_is_numeric, columns)) else None
        X = X.to_numpy()
    if type(X) is np.ndarray or type(X) is np.memmap:
        return X if X.ndim == 2 and X.size > 0 and _is_numeric(X) else None
    return None


def _is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in _NUMERIC_KINDS


def _is_one_array(frame: pd.DataFrame) -> bool:
    """Whether `to_numpy` gives a view, and so costs no copy."""
    head = frame[:1]
    return np.shares_memory(head.to_numpy(), head.to_numpy())
