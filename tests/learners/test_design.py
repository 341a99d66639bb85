import numpy as np
import pytest

from pyport.errors import InputError
from pyport.learners.design.sums import gram, weighted_sums
from pyport.parity.tolerance import SAME_FORMULA
from tests.learners.samples import mixed, training_set
from tests.support import assert_close


def test_everything_is_learnt_from_the_training_rows():
    values = np.array([[1, 3, 5, np.nan, 1003, np.nan], [0, 0, 0, 1, 2, np.nan]])
    scaling = training_set(values[:, :4], [0, 3], np.array([0, 1, 0, 1])).scaling
    expected = [[-1, 0.25, -0.25, 0], [500, -0.75, -0.25, 0], [0, 0, 0, 0]]
    assert_close(scaling.encode(values[:, [0, 4, 5]]).dense(), expected, SAME_FORMULA)


def test_constant_and_empty_columns_become_zero():
    nan = np.nan
    values = [[0.1, 0.1, nan, 0.1], [nan] * 4, [nan, 7, nan, nan], [1, 1, nan, 1], [nan] * 4]
    training = training_set(values, [0, 0, 0, 2, 2], np.array([0, 1, 0, 1]))
    assert not training.scaling.factors.any()
    assert not training.scaling.encode(np.zeros((5, 1))).dense().any()


@pytest.mark.parametrize("numbers", [0, 3])
def test_look_ups_equal_products_with_the_written_out_matrix(numbers):
    design = training_set(*mixed(200, numbers, [3, 60], missing=0.1)).design
    X = np.c_[np.ones(200), design.dense()]
    rng = np.random.default_rng(0)
    weights, by_row = rng.normal(size=(2, design.shape[1])), rng.random((2, 200))
    assert_close(design.times(weights), weights @ X[:, 1:].T, SAME_FORMULA)
    assert_close(weighted_sums(design, by_row), by_row @ X, SAME_FORMULA)
    assert_close(gram(design, by_row[0]), X.T * by_row[0] @ X, SAME_FORMULA)


@pytest.mark.parametrize(("unit", "size"), [(1e200, "large"), (1e-320, "small")])
def test_a_column_that_cannot_be_scaled_is_named(unit, size):
    values, counts, codes = mixed(30, 3, [], missing=0.1)
    values[1] *= unit
    with pytest.raises(InputError, match=f"column 'c1' is too {size} to square"):
        training_set(values, counts, codes)
