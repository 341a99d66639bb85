"""Checking X. Plain numeric input skips scikit-learn's checks, which outlast a small fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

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


class _Plain(NamedTuple):
    values: Matrix
    names: list[str] | None


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Raise scikit-learn's complaints about input as InputError."""
    try:
        yield
    except TypeError as error:
        raise InputTypeError(str(error)) from None
    except (ValueError, OverflowError) as error:
        raise InputError(str(error)) from None


def training_features(estimator: BaseEstimator, X: MatrixLike) -> Matrix:
    """`X`, uncopied if it is numeric. The estimator records its columns."""
    plain = _plain(X)
    if plain is None:
        with as_input_errors():
            return validate_data(estimator, X, reset=True, dtype=np.float64)
    estimator.n_features_in_ = plain.values.shape[1]
    if plain.names is not None:
        estimator.feature_names_in_ = np.array(plain.names, object)
    elif hasattr(estimator, "feature_names_in_"):
        del estimator.feature_names_in_
    return plain.values


def new_features(estimator: BaseEstimator, X: MatrixLike) -> Matrix:
    """`X`, uncopied if it is numeric. Its columns must be those that the estimator recorded."""
    plain = _plain(X)
    if plain is not None and plain.values.shape[1] == estimator.n_features_in_:
        recorded = getattr(estimator, "feature_names_in_", None)
        recorded_names = None if recorded is None else recorded.tolist()
        if plain.names == recorded_names:
            return plain.values
    with as_input_errors():
        return validate_data(estimator, X, reset=False, dtype=np.float64)


def _plain(X: MatrixLike) -> _Plain | None:
    """A numeric array or DataFrame as it is, or None for anything else."""
    if type(X) is pd.DataFrame:
        return _plain_frame(X)
    if type(X) is np.ndarray or type(X) is np.memmap:
        return _Plain(X, None) if _is_numeric_matrix(X) else None
    return None


def _plain_frame(frame: pd.DataFrame) -> _Plain | None:
    headers = frame.columns.tolist()
    header_types = set(map(type, headers))
    if header_types == {int}:
        names = None
    elif header_types == {str} and len(set(headers)) == len(headers):
        names = headers
    else:
        return None

    if len(frame) * frame.shape[1] > BLOCK_CELLS and not _is_one_array(frame):
        columns = [column.to_numpy() for _, column in frame.items()]
        if all(column.dtype.kind in _NUMERIC_KINDS for column in columns):
            return _Plain(SplitMatrix(columns), names)
        return None
    values = frame.to_numpy()
    return _Plain(values, names) if _is_numeric_matrix(values) else None


def _is_numeric_matrix(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.size > 0 and array.dtype.kind in _NUMERIC_KINDS


def _is_one_array(frame: pd.DataFrame) -> bool:
    """Whether `to_numpy` gives a view, and so costs no copy."""
    head = frame[:1]
    return np.shares_memory(head.to_numpy(), head.to_numpy())
