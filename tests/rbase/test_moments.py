import numpy as np
import pandas as pd
import pytest

from pyport import rbase
from tests.support import assert_same, blobs


def test_scale_divides_by_n_minus_one():
    assert_same(rbase.scale([1, 2, 4, 9])[0], -0.84292723042352458)


@pytest.mark.parametrize("shape", [(1, 3), (2, 1), (7, 5), (300, 200), (70_000, 4)])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_moments_equal_r(R, shape, form):
    X = blobs(*shape)[0] * np.geomspace(1e-6, 1e6, shape[1]) + 3
    r = R("list(means = colMeans(X), scaled = scale(X), var = var(X))", X=X)
    given = form(X.copy())
    assert_same(rbase.col_means(given), r["means"])
    assert_same(rbase.scale(given), r["scaled"])
    assert_same(rbase.var(given), r["var"])
    np.testing.assert_array_equal(given, X)


def test_missing_and_constant_columns_equal_r(R):
    X = np.array([[1, 5, 2], [np.nan, 5, 3], [4, 5, 9], [8, 5, 1]])
    assert_same(rbase.scale(X), R("scale(X)", X=X))
    assert_same(rbase.col_means(X), R("colMeans(X)", X=X))
    assert_same(rbase.var(X), R("var(X)", X=X))


def test_var_corrects_a_mean_whose_sum_has_drifted(R):
    X = np.full((1_000_000, 1), 0.1)
    assert_same(rbase.col_means(X), R("colMeans(X)", X=X))
    assert rbase.var(X).tolist() == R("var(X)", X=X).tolist() == [[0]]


def test_no_rows_give_nan():
    assert np.isnan(rbase.col_means(np.empty((0, 2)))).all()
    assert np.isnan(rbase.var(np.empty((0, 2)))).all()
