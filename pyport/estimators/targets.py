"""Checking y, and finding its classes. Each label keeps its type and its spelling."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

from pyport.checks import Ints
from pyport.errors import InputError
from pyport.estimators.inputs import as_input_errors
from pyport.text import listing

Labels = NDArray[np.generic]
LabelsLike: TypeAlias = ArrayLike | pd.Series


class Classes(NamedTuple):
    classes: Labels  # The distinct labels, sorted.
    codes: Ints  # Each row's position among them, or -1 where its label is missing.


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
        found = _find_classes(labels)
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


def _find_classes(labels: "Labels | pd.Series") -> Classes:
    """Raises TypeError if the labels are of types that cannot be sorted together."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "US":
        classes = np.unique(labels)  # pandas would first turn every label into an object.
        return Classes(classes, classes.searchsorted(labels))
    codes, found = pd.factorize(labels, size_hint=16)
    classes = np.asarray(found)
    order = classes.argsort()
    positions = np.append(order.argsort(), -1)  # The code -1 picks the last.
    return Classes(classes[order], positions[codes])
