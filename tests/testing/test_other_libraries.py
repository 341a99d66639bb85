"""Other people's models against R's, each in a few plain lines. The manual has two more."""

import numpy as np
import pytest
import statsmodels.api as sm

from pyport.testing import assert_same

pytestmark = pytest.mark.live_r  # Outside data are never stored.


def test_a_whole_table_of_coefficients(R):
    fit = sm.OLS.from_formula("mpg ~ wt + hp", R("mtcars")).fit()
    ours = {"coefficients": fit.summary2().tables[1].iloc[:, :4], "r.squared": fit.rsquared}
    theirs = R("summary(lm(mpg ~ wt + hp, mtcars))")
    assert_same(ours, theirs, subset=True, check_names=False, rtol=1e-10)


def test_arima(R):
    fit = sm.tsa.ARIMA(R("lh"), order=(1, 0, 1)).fit()
    mean, ar, ma, variance = fit.params
    ours = {"coef": {"intercept": mean, "ar1": ar, "ma1": ma}, "sigma2": variance, "aic": fit.aic}
    rtol = {"coef": 1e-3, "sigma2": 1e-3, "aic": 1e-7}
    assert_same(ours, R("arima(lh, c(1, 0, 1))"), subset=True, rtol=rtol)


def test_principal_components(R):
    arrests = R("USArrests")
    pca = sm.PCA(arrests, normalize=False)
    theirs = R("prcomp(USArrests, scale. = TRUE)")
    signs = np.sign(pca.loadings.iloc[0] * theirs["rotation"][0])
    ours = {"sdev": np.sqrt(pca.eigenvals / len(arrests)), "rotation": pca.loadings * signs}
    assert_same(ours, theirs, subset=True, check_names=False, rtol=1e-10)
