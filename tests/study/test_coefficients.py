import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import pyport
from tests.support import table


@pytest.fixture
def frame():
    rng = np.random.default_rng(3)
    doses = pd.Categorical(rng.choice(["low", "mid", "high"], 240), ["low", "mid", "high"])
    return table(240, 2, gap=0.6, labels=(0, 1)).assign(
        x2=lambda f: 50 * f["x2"] + 1000, dose=doses
    )


def _statsmodels_table(frame, **options):
    fit = smf.logit("y ~ x1 + x2 + dose", frame).fit(disp=False, tol=1e-12, **options)
    ratios = np.exp(pd.concat([fit.params, fit.conf_int()], axis=1))
    terms = ["Intercept", "x1", "x2", "dose[T.mid]", "dose[T.high]"]
    return pd.concat([fit.params, fit.bse, fit.pvalues, ratios], axis=1).loc[terms]


@pytest.mark.parametrize("positive", [1, 0])
def test_the_table_equals_statsmodels(frame, positive):
    ours = pyport.train(frame, "y", "logistic", positive=positive).coefficients
    assert ours.index.tolist() == ["(intercept)", "x1", "x2", "dose=mid", "dose=high"]
    assert ours.columns.tolist() == [
        "estimate",
        "std_error",
        "p_value",
        "odds_ratio",
        "low",
        "high",
    ]
    theirs = _statsmodels_table(frame.assign(y=(frame["y"] == positive).astype(int)))
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


def test_with_groups_the_standard_errors_are_statsmodels_clustered_ones(frame):
    frame["ward"] = np.random.default_rng(0).integers(25, size=240)
    frame.loc[::9, "x1"] = np.nan
    ours = pyport.train(frame, "y", "logistic", group="ward").coefficients
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": frame["ward"]}, "use_t": True}
    theirs = _statsmodels_table(frame.fillna({"x1": frame["x1"].mean()}), **clustered)
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


def test_copying_every_row_does_not_shrink_the_standard_errors(frame):
    once, fivefold = (
        pyport.train(pd.concat([frame] * times), "y", "logistic").coefficients for times in (1, 5)
    )
    np.testing.assert_allclose(fivefold["std_error"], once["std_error"], rtol=0.15)


@pytest.mark.live_r
def test_birthwt_equals_glm_with_an_aliased_term(R):
    R("births <- transform(MASS::birthwt, race = factor(race, labels = c('w', 'b', 'o')))")
    R("births <- transform(births, bwt = NULL, twice = 2 * age)")
    R("fit <- glm(low ~ . - twice, binomial, births, control = list(epsilon = 1e-14))")
    ours = pyport.train(R("births"), "low", "logistic").coefficients
    assert R("is.na(coef(glm(low ~ ., binomial, births))[['twice']])")
    assert ours.loc["twice"].isna().all()
    assert round(ours.loc["race=b", "odds_ratio"], 2) == 3.57
    theirs = R("cbind(coef(summary(fit))[, -3], exp(cbind(coef(fit), confint.default(fit))))")
    np.testing.assert_allclose(ours.drop(index="twice"), theirs, rtol=1e-6)


def test_a_penalised_fit_has_estimates_and_no_tests(frame):
    frame.loc[frame["dose"] == "high", "y"] = 1
    result = pyport.train(frame, "y", "logistic")
    assert result.penalised
    assert 1 < result.coefficients.loc["dose=high", "estimate"] < 10
    assert result.coefficients[["std_error", "p_value", "low", "high"]].isna().all(axis=None)
    assert "penalised and have no p-values" in " ".join(str(result).split())


def test_other_models_have_weights_alone(frame):
    assert pyport.train(frame, "y").coefficients is None
