"""Checking X and y. Plain numeric input skips scikit-learn's checks, which outlast a small fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import column_or_1d, validate_data

from pyport.classes import Classes, find_classes
from pyport.errors import InputError
from pyport.learners.blocks import Matrix, SplitMatrix
from pyport.text import listing
from pyport.threads import BLOCK_CELLS

MatrixLike: TypeAlias = ArrayLike | pd.DataFrame
LabelsLike: TypeAlias = ArrayLike | pd.Series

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


def checked_classes(y: LabelsLike | None, rows: int) -> Classes:
    """The sorted classes of `y`, which must have a label for each row."""
    if y is None:
        raise InputError("this classifier requires y to be passed, but the target y is None")
    if isinstance(y, pd.Series) or (type(y) is np.ndarray and y.ndim == 1):
        labels = y
    else:
        with as_input_errors():
            labels = column_or_1d(y, warn=True)
    if len(labels) != rows:
        raise InputError(f"X has {rows} rows but y has {len(labels)} labels: give one label a row")
    try:
        found = find_classes(labels)
    except TypeError:
        types = sorted({type(label).__name__ for label in labels})
        raise InputError(f"y mixes types ({listing(types)}): use numbers or text") from None

    floats = found.classes.astype(float) if found.classes.dtype.kind == "f" else np.zeros(0)
    if found.codes.min() < 0 or np.isinf(floats).any():
        raise InputError("y contains NaN or infinity: drop the rows that have no label")
    if len(floats) > 2 and (floats % 1).any():
        raise InputError(
            f"Unknown label type: continuous ({listing(floats.tolist(), 3)}): y must hold classes"
        )
    return found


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
