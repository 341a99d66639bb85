import numpy as np
import pandas as pd
import pytest

from pyport.classes import find_classes


@pytest.mark.parametrize(
    ("labels", "classes", "codes"),
    [
        (np.array(["b", "a", "b"]), ["a", "b"], [1, 0, 1]),
        (np.array([3, np.nan, -1]), [-1, 3], [1, -1, 0]),
        (pd.Series(["z", None, "y"]), ["y", "z"], [1, -1, 0]),
    ],
)
def test_classes_are_sorted_and_a_missing_label_has_none(labels, classes, codes):
    found = find_classes(labels)
    assert (found.classes.tolist(), found.codes.tolist()) == (classes, codes)
