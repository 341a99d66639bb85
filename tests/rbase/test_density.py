import numpy as np
import pytest
from scipy import stats

from pyport.errors import InputError
from pyport.parity.tolerance import SAME_FORMULA
from pyport.rbase import dmvnorm
from tests.support import assert_close, assert_same, blobs


def gaussian(features):
    X = blobs(3 * features + 150, features, seed=features, gap=0.3)[0]
    return X, X.mean(axis=0), np.atleast_2d(np.cov(X.T))


@pytest.mark.parametrize("features", [1, 2, 3, 10, 63, 64, 65, 128, 129, 130, 200])
def test_equals_r(R, features):
    X, mean, sigma = gaussian(features)
    for log in (False, True):
        r = R("mvtnorm::dmvnorm(X, mean, sigma, log)", X=X, mean=mean, sigma=sigma, log=log)
        assert_same(dmvnorm(X, mean, sigma, log), r)


@pytest.mark.parametrize("features", [1, 7, 70])
def test_agrees_with_scipy(features):
    X, mean, sigma = gaussian(features)
    expected = stats.multivariate_normal.logpdf(X, mean, sigma)
    assert_close(dmvnorm(X, mean, sigma, log=True), expected, SAME_FORMULA)


def test_many_rows_give_what_few_do():
    X = blobs(200_000, 2)[0]
    assert (
        dmvnorm(X, [0, 1], np.eye(2))[-9:].tolist() == dmvnorm(X[-9:], [0, 1], np.eye(2)).tolist()
    )


def test_a_singular_covariance_puts_everything_at_the_mean():
    densities = dmvnorm([[0, 0], [2, 1], [1, 1]], [0, 0], [[4, 2], [2, 1]])
    assert densities.tolist() == [np.inf, 0, 0]


def test_a_far_point_underflows_but_its_log_does_not():
    assert dmvnorm([30, 30], [0, 0], np.eye(2)).tolist() == [0]
    assert_same(dmvnorm([30, 30], [0, 0], np.eye(2), log=True), -901.83787706640931)


@pytest.mark.parametrize(
    ("mean", "sigma", "message"),
    [
        ([0], np.eye(2), "shapes"),
        ([0, 0], np.eye(3), "shapes"),
        ([0, 0], [[1, 0], [1, 1]], "symmetric"),
    ],
)
def test_bad_arguments(mean, sigma, message):
    with pytest.raises(InputError, match=message):
        dmvnorm([1, 2], mean, sigma)
