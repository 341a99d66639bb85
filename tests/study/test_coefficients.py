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


def _words(result):
    return " ".join(str(result).split())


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
    clustered = {
        "cov_type": "cluster",
        "cov_kwds": {"groups": frame.dropna()["ward"]},
        "use_t": True,
    }
    theirs = _statsmodels_table(frame.dropna(), **clustered).to_numpy()
    np.testing.assert_allclose(ours.iloc[:, :2], theirs[:, :2], rtol=1e-6)
    widening = np.log(ours["high"] / ours["low"]) / np.log(theirs[:, 5] / theirs[:, 4])
    assert widening.between(1.05, 1.3).all()


def test_a_category_of_a_single_group_has_no_test(frame):
    frame["ward"] = frame.index // 8
    frame["wing"] = np.where(frame["ward"] == 0, "west", "east")
    terms = pyport.train(frame, "y", "logistic", group="ward").coefficients
    assert terms.index[terms["low"].isna()].tolist() == ["wing=west"]
    assert terms["estimate"].notna().all()


def test_copies_leave_the_table_as_glm_gives_it(frame):
    frame = pd.concat([frame] * 3)
    result = pyport.train(frame, "y", "logistic")
    assert result.problem.grouping.count == 240
    np.testing.assert_allclose(result.coefficients, _statsmodels_table(frame), rtol=1e-6)


def test_rows_with_missing_values_are_left_out_of_the_table_alone(frame):
    frame.loc[::4, "x1"], frame.loc[1, "dose"] = np.nan, None
    result = pyport.train(frame, "y", "logistic")
    np.testing.assert_allclose(result.coefficients, _statsmodels_table(frame.dropna()), rtol=1e-6)
    assert "from 179 rows" in _words(result)
    assert "Left out 61 rows" in _words(result)
    assert "The saved model imputes, so" in _words(result)
    filled = pyport.train(frame.fillna({"x1": frame["x1"].mean()}), "y", "logistic")
    np.testing.assert_allclose(result.weights, filled.weights, rtol=1e-6)


def test_a_column_in_small_units_has_an_odds_ratio_that_differs_from_1(frame):
    result = pyport.train(frame.assign(x2=1e4 * frame["x2"]), "y", "logistic")
    [line] = [line for line in str(result).splitlines() if line.startswith("x2")]
    ratio, low, _, high = line.split()[-4:]
    exact = result.coefficients.loc["x2", ["odds_ratio", "low", "high"]]
    np.testing.assert_allclose(np.log(list(map(float, [ratio, low, high]))), np.log(exact), 0.05)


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


def test_under_separation_the_other_terms_keep_their_tests(frame):
    frame.loc[frame["dose"] == "high", "y"] = 1
    result = pyport.train(frame, "y", "logistic")
    assert result.coefficients.loc["dose=high"].isna().all()
    rest = frame[frame["dose"] != "high"].astype({"dose": str})
    theirs = smf.logit("y ~ x1 + x2 + dose", rest).fit(disp=False, tol=1e-12)
    ours = result.coefficients.loc[["(intercept)", "dose=mid", "x1", "x2"]]
    np.testing.assert_allclose(
        ours[["estimate", "p_value"]].T, [theirs.params, theirs.pvalues], 1e-6
    )
    assert "no finite estimate for 'dose=high'" in _words(result)
    assert result.penalised
    assert "The saved model takes a penalty" in _words(result)


def test_an_interval_that_many_terms_have_biased_is_not_printed():
    frame = table(400, 40, gap=0).assign(x1=lambda frame: frame["x1"] + frame["y"])
    result = pyport.train(frame, model="logistic")
    assert result.coefficients.notna().all(axis=None)
    lines = [line for line in str(result).splitlines() if line.startswith("x")]
    assert [line.split()[0] for line in lines if " to " not in line] == ["x1"]
    assert "Their intervals would not hold" in _words(result)


def test_with_no_complete_row_the_weights_are_shown(frame):
    frame.loc[:120, "x1"], frame.loc[120:, "x2"] = np.nan, np.nan
    result = pyport.train(frame, "y", "logistic")
    assert result.coefficients.isna().all(axis=None)
    assert "Weights for the log-odds" in _words(result)
    assert "0 complete rows" in _words(result)


def test_other_models_have_weights_alone(frame):
    assert pyport.train(frame, "y").coefficients is None
