import numpy as np
import pandas as pd
import pytest

from pyport import rbase
from pyport.errors import InputError
from pyport.rbase import long_double
from tests.rbase.inputs import uniforms, widely_spread
from tests.support import assert_same


def test_scale_divides_by_n_minus_one():
    assert_same(rbase.scale([1, 2, 4, 9])[0, 0], -0.84292723042352458)


needs_precision = pytest.mark.skipif(
    long_double.BITS == 53, reason="in doubles, so long a sum drifts far from the recorded one"
)


@pytest.mark.parametrize(
    "shape",
    [(1, 3), (2, 1), (40, 5), (300, 203), pytest.param((70_000, 3), marks=needs_precision)],
    ids=str,
)
def test_moments(R, shape):
    X = widely_spread(*shape)
    X[:, 0] = 1e9 + uniforms(len(X))
    r = R(
        """corner <- function(M) unname(tail(M, c(5, 5), keepnums = FALSE))
        list(means = tail(colMeans(X), 9), scaled = corner(scale(X)), var = corner(var(X)))""",
        X=X,
    )
    for form in (np.array, np.asfortranarray, pd.DataFrame):
        given = form(X.copy())
        assert_same(rbase.col_means(given)[-9:], r["means"])
        assert_same(rbase.scale(given)[-5:, -5:], r["scaled"])
        assert_same(rbase.var(given)[-5:, -5:], r["var"])
        np.testing.assert_array_equal(given, X)


def test_missing_infinite_and_constant_columns(R):
    X = np.array([[1, 5, 2, 1], [np.nan, 5, 3, np.inf], [4, 5, 9, 2], [8, 5, 1, 3]])
    assert_same(rbase.scale(X), R("scale(X)[, ]", X=X))
    assert_same(rbase.col_means(X), R("colMeans(X)", X=X))
    assert_same(rbase.var(X), R("var(X)", X=X))


def test_var_corrects_a_mean_whose_sum_has_drifted(R):
    X = np.full((1_000_000, 1), 0.1)
    assert rbase.var(X).item() == R("var(rep(0.1, 1e6))") == 0


def test_no_rows_give_nan_and_no_columns_give_nothing():
    assert_same(rbase.col_means(np.empty((0, 2))), np.full(2, np.nan))
    assert_same(rbase.var(np.empty((0, 2))), np.full((2, 2), np.nan))
    assert rbase.col_means(np.empty((3, 0))).shape == (0,)


@pytest.mark.parametrize("function", [rbase.col_means, rbase.scale, rbase.var])
@pytest.mark.parametrize("X", [["a"], [[1], [2, 3]], np.ones((2, 2, 2)), None, [1j], [10**400]])
def test_bad_arguments(function, X):
    with pytest.raises(InputError, match="X must"):
        function(X)
