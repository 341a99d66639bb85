"""Checking X and y. Plain numeric input skips scikit-learn's checks, which outlast a small fit."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d, validate_data

from pyport.checks import Ints
from pyport.errors import InputError
from pyport.learners.blocks import Columns, Features
from pyport.text import listing
from pyport.threads import BLOCK_CELLS


def checked_features(estimator: Any, X: Any, *, reset: bool) -> Features:
    """`X`, uncopied if it is numeric. `reset` records its columns; otherwise they must match."""
    values, names = _plain(X)
    if values is not None and reset:
        vars(estimator).pop("feature_names_in_", None)
        estimator.n_features_in_ = values.shape[1]
        if names is not None:
            estimator.feature_names_in_ = np.array(names, object)
        return values
    if values is not None and values.shape[1] == estimator.n_features_in_:
        fitted = vars(estimator).get("feature_names_in_")
        if names == (None if fitted is None else fitted.tolist()):
            return values
    return validate_data(estimator, X, reset=reset, dtype=np.float64)


def _plain(X: Any) -> tuple[Features | None, list[str] | None]:
    """A numeric matrix and its distinct text names, or None for anything else."""
    names = None
    if type(X) is pd.DataFrame:
        names = X.columns.tolist()
        if set(map(type, names)) != {str} or len(set(names)) < len(names):
            if set(map(type, names)) != {int}:
                return None, None
            names = None
        if len(X) * X.shape[1] > BLOCK_CELLS and not _is_one_array(X):
            arrays = [column.to_numpy() for _, column in X.items()]
            numeric = all(array.dtype.kind in "biuf" for array in arrays)
            return Columns(arrays) if numeric else None, names
        X = X.to_numpy()
    plain = type(X) in (np.ndarray, np.memmap) and X.ndim == 2 and X.size and X.dtype.kind in "biuf"
    return X if plain else None, names


def _is_one_array(frame: pd.DataFrame) -> bool:
    """Whether `to_numpy` gives a view, and so costs no copy."""
    head = frame[:1]
    return np.shares_memory(head.to_numpy(), head.to_numpy())


def encoded_labels(y: Any, rows: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise InputError("this classifier requires y to be passed, but the target y is None")
    if not (isinstance(y, pd.Series) or (type(y) is np.ndarray and y.ndim == 1)):
        y = column_or_1d(y, warn=True)
    if len(y) != rows:
        raise InputError(f"X has {rows} rows but y has {len(y)} labels: give one label a row")
    if y.dtype.kind in "US":  # pandas would first turn every label into an object.
        classes = np.unique(y[:1000])
        codes = classes[:-1].searchsorted(y)
        return (
            (classes, codes) if (classes[codes] == y).all() else np.unique(y, return_inverse=True)
        )

    codes, found = pd.factorize(y, size_hint=16)
    classes = np.asarray(found)
    if codes.min() < 0 or (classes.dtype.kind == "f" and np.isinf(classes).any()):
        raise InputError("y contains NaN or infinity: drop the rows that have no label")
    if classes.dtype.kind == "f" and len(classes) > 2 and (classes % 1).any():
        raise InputError(
            f"Unknown label type: continuous ({listing(classes.tolist(), 3)}): y must hold classes"
        )
    try:
        order = classes.argsort()
    except TypeError:
        raise InputError(f"y mixes types ({listing(classes.tolist())}): use one") from None
    return classes[order], order.argsort()[codes]
