"""Finding the classes among labels."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.checks import Ints

Labels = NDArray[np.generic]

_FIRST_ROWS = 1000  # These usually show every class.


class Classes(NamedTuple):
    classes: Labels  # The distinct labels, sorted.
    codes: Ints  # Each row's position among them, or -1 where its label is missing.


def find_classes(labels: "Labels | pd.Series") -> Classes:
    """Raises TypeError if the labels are of types that cannot be sorted together."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "US":
        return _text_classes(labels)  # pandas would first turn every label into an object.
    codes, found = pd.factorize(labels, size_hint=16)
    classes = np.asarray(found)
    order = classes.argsort()
    positions = np.append(order.argsort(), -1)  # The code -1 picks the last.
    return Classes(classes[order], positions[codes])


def _text_classes(labels: Labels) -> Classes:
    classes = np.unique(labels[:_FIRST_ROWS])
    codes = classes[:-1].searchsorted(labels)
    if not (classes[codes] == labels).all():
        classes, codes = np.unique(labels, return_inverse=True)
    return Classes(classes, codes)
