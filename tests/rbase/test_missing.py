"""A mask, or pandas' missing value, is R's NA in every function."""

import numpy as np
import pandas as pd
import pytest

from pyport import rbase
from pyport.errors import InputError

MASK = [False, False, True]
NUMBERS = {
    "masked floats": np.ma.array([1.0, 0, 100], mask=MASK),
    "masked text": np.ma.array([1.0, 0, "none"], mask=MASK, dtype=object),
    "Float64": pd.Series([1, 0, None], dtype="Float64"),
    "list": [1.0, 0, pd.NA],
}
INTEGERS = {
    "masked integers": np.ma.array([1, 0, 2**40], mask=MASK),
    "Int64": pd.Series([1, 0, None], dtype="Int64"),
    "boolean": pd.array([True, False, None], dtype="boolean"),
    "Arrow's bool": pd.Series([True, False, None], dtype="bool[pyarrow]"),
}
VECTORS = NUMBERS | INTEGERS


@pytest.mark.filterwarnings("ignore:the parameters are out of range")
@pytest.mark.parametrize("kind", VECTORS)
def test_what_is_missing_is_nan(kind):
    for function in [
        *(rbase.sum, rbase.mean, rbase.sd, rbase.var, rbase.scale, rbase.col_means),
        *(rbase.dmvnorm, rbase.round),
        lambda x: rbase.sd(x, na_rm=True),
        lambda x: rbase.matmul(x, [1, 2, 3]),
        lambda x: rbase.RandomStream(1).rnorm(4, x),
    ]:
        np.testing.assert_array_equal(function(VECTORS[kind]), function([1, 0, np.nan]))
    assert rbase.mean(VECTORS[kind], na_rm=True) == 0.5
    with pytest.raises(InputError, match="finite weights"):
        rbase.RandomStream(1).sample(3, 1, prob=VECTORS[kind])


@pytest.mark.parametrize("kind", VECTORS)
def test_integers_stay_integers(kind):
    total = rbase.sum(VECTORS[kind], na_rm=True)
    assert total == 1
    assert type(total) is (int if kind in INTEGERS else float)


@pytest.mark.parametrize(
    "X",
    [
        np.ma.array([[1, 2], [3, 9]], mask=[[0, 0], [0, 1]]),
        [[1, 2], np.ma.array([3, 9], mask=[0, 1])],
        pd.DataFrame({"a": [1, 3], "b": pd.array([True, None])}),
    ],
    ids=["masked", "masked row", "frame"],
)
def test_matrices(X):
    np.testing.assert_array_equal(rbase.col_means(X), [2, np.nan])


def test_sampled_items_and_texts_keep_their_mask():
    drawn = rbase.RandomStream(1).sample(np.ma.array([5, 6, 7], mask=MASK))
    assert drawn.tolist() == [5, 6, None]
    numbers = rbase.as_numeric(np.ma.array(["5", "6", "7"], mask=MASK))
    np.testing.assert_array_equal(numbers, [5, 6, np.nan])
