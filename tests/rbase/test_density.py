import numpy as np
import pytest
from scipy import stats

from pyport.errors import InputError
from pyport.parity.tolerance import SAME_FORMULA
from pyport.rbase import RandomStream, dmvnorm
from tests.rbase.inputs import uniforms
from tests.support import assert_close, assert_same


def gaussian(features):
    """Points, a mean, and a covariance of whole numbers, which any BLAS multiplies exactly."""
    loadings = RandomStream(features).sample(19, 3 * features, replace=True).reshape(3, -1) - 10
    sigma = loadings.T @ loadings + 20 * np.eye(features)
    return 9 * uniforms(150, features), uniforms(features, seed=2), sigma


@pytest.mark.parametrize("features", [1, 2, 3, 10, 63, 64, 65, 70, 128, 129, 130, 200])
def test_densities(R, features):
    X, mean, sigma = gaussian(features)
    for log in (False, True):
        given = {"X": X, "mean": mean, "sigma": sigma, "log": log}
        r = R("mvtnorm::dmvnorm(X, mean, sigma, log)[seq(1, 150, 6)]", **given)
        assert_same(dmvnorm(X, mean, sigma, log)[::6], r)


def test_the_defaults(R):
    X, mean, sigma = gaussian(3)
    assert_same(dmvnorm(X[0])[0], R("mvtnorm::dmvnorm(x)", x=X[0]))
    assert_same(dmvnorm(X[:3], mean), R("mvtnorm::dmvnorm(X, mean)", X=X[:3], mean=mean))
    assert_same(dmvnorm(X[:3], sigma=sigma), R("mvtnorm::dmvnorm(X, sigma = S)", X=X[:3], S=sigma))


@pytest.mark.parametrize("size", [1, 1e-9])
@pytest.mark.parametrize("error", [1e-8, 3e-8, 2e-7, 0.5, np.nan])
@pytest.mark.parametrize("diluted", [False, True])
def test_the_test_of_symmetry(R, size, error, diluted):
    sigma = size * (np.eye(7) + 0.5)
    if diluted:  # Tiny errors in other rows lower the mean error, but not that of the first row.
        sigma[1:, 1:] += np.triu(sigma[1:, 1:], 1) * 1e-15
    sigma[4, 0] *= 1 + error
    code = "tryCatch(mvtnorm::dmvnorm(rep(0, 7), sigma = S), error = conditionMessage)"
    try:
        [density] = dmvnorm(np.zeros(7), sigma=sigma)
    except InputError as refusal:
        density = str(refusal)
    assert_same(density, R(code, S=sigma))


def test_unchecked_only_the_upper_triangle_counts():
    X, mean, sigma = gaussian(3)
    assert_same(dmvnorm(X, mean, np.triu(sigma), check_symmetry=False), dmvnorm(X, mean, sigma))


@pytest.mark.parametrize("features", [1, 7, 70])
def test_agrees_with_scipy(features):
    X, mean, sigma = gaussian(features)
    expected = stats.multivariate_normal.logpdf(X, mean, sigma)
    assert_close(dmvnorm(X, mean, sigma, log=True), expected, SAME_FORMULA)


def test_many_rows_give_what_few_do():
    X = uniforms(200_000, 2)
    assert_same(dmvnorm(X)[-9:], dmvnorm(X[-9:]), exact=True)


def test_a_singular_covariance_puts_everything_at_the_mean():
    densities = dmvnorm([[0, 0], [2, 1], [0, 1]], [0, 0], [[4, 2], [2, 1]])
    assert densities.tolist() == [np.inf, 0, 0]


def test_a_far_point_underflows_but_its_log_does_not():
    assert dmvnorm([30, 30]).tolist() == [0]
    assert_same(dmvnorm([30, 30], log=True)[0], -901.83787706640931)


@pytest.mark.parametrize(
    ("x", "mean", "sigma", "message"),
    [
        ([1, 2], [0], np.eye(2), "shapes"),
        ([1, 2], [0, 0], np.eye(3), "shapes"),
        (np.ones((2, 2, 2)), None, None, "a vector or a matrix"),
    ],
)
def test_bad_arguments(x, mean, sigma, message):
    with pytest.raises(InputError, match=message):
        dmvnorm(x, mean, sigma)
