import numpy as np
import pytest
import statsmodels.api as sm
from scipy.linalg import null_space
from scipy.optimize import linprog
from scipy.special import expit
from scipy.stats import t

from pyport.errors import InputError
from pyport.learners.logistic.glm import fit_glm
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.learners.samples import as_frame, mixed
from tests.support import assert_close, blobs

# glm's errors are from the weights before its last step, so it is refitted from its end.
GLM = """{
  fit <- suppressWarnings(glm(y ~ ., binomial, X))
  fit <- suppressWarnings(glm(y ~ ., binomial, X, etastart = predict(fit)))
  unname(cbind(coef(fit), sqrt(diag(vcov(fit)))))
}"""


def of_matrix(X, y, groups=None):
    X = np.asarray(X, float)
    return fit_glm(X.T, [0] * X.shape[1], np.asarray(y) == 1, groups)


def in_r(R, values, counts, codes):
    return R(GLM, X=as_frame(values, counts).assign(y=codes)).T


def test_equals_glm_and_leaves_out_the_later_of_aliased_terms(R):
    values, counts, codes = mixed(200, 2, [3, 4])
    numbers, site = values[np.equal(counts, 0)], values[counts.index(3)]
    more = [
        (numbers[0] * 2 + 1, 0),
        (np.full(200, 3), 0),
        (1 + (numbers[1] > 6), 3),  # Its first category never occurs.
        (0.1 * site**2, 0),  # A property of the site.
        (numbers[0] ** 2 + site, 0),
        (site == 2, 2),
    ]
    values = np.vstack([values, *(column for column, _ in more)])
    counts += [count for _, count in more]
    ours = fit_glm(values, counts, codes == 1)
    assert np.flatnonzero(ours.is_aliased).tolist() == [8, 9, 11, 13]
    assert not ours.is_unbounded.any()
    assert_close([ours.estimates, ours.std_errors], in_r(R, values, counts, codes), SAME_OPTIMUM)


def test_keeps_nearly_collinear_terms_as_glm_does(R):
    year = 2000.0 + np.arange(120) % 12
    values = np.array([year, year**2, year**3])
    codes = (np.arange(120) % 7 < 2 + year % 3).astype(int)
    ours = fit_glm(values, [0] * 3, codes == 1)
    ratios = [ours.estimates, ours.std_errors] / in_r(R, values, [0] * 3, codes)
    assert_close(ratios, 1, 1e-4)  # The columns' condition number is 1e10.


@pytest.mark.parametrize(("site", "unbounded"), [(2, [3]), (0, [0, 2, 3, 4])])
def test_a_site_without_events_leaves_the_other_terms_as_in_glm(R, site, unbounded):
    values, counts, codes = mixed(200, 2, [4])
    codes[values[1] == site] = 0
    ours = fit_glm(values, counts, codes == 1)
    assert np.flatnonzero(ours.is_unbounded).tolist() == unbounded
    assert ours.separated_rows == np.sum(values[1] == site)
    expected = np.where(ours.is_unbounded, np.nan, in_r(R, values, counts, codes))
    assert_close([ours.estimates, ours.std_errors], expected, SAME_OPTIMUM)


@pytest.mark.parametrize("y", [[0, 0, 0, 1, 1], [0] * 5])
def test_complete_separation_leaves_no_estimate(y):
    ours = of_matrix([[-3, 1], [-2, 1], [-0.5, 1], [1, 1], [2, 1]], y)
    assert ours.is_unbounded.tolist() == [True, True, False]
    assert ours.separated_rows == 5
    assert np.isnan([ours.estimates, ours.std_errors, ours.p_values, ours.low, ours.high]).all()


def small_table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([12, 25, 60])
    kinds = [
        (rng.normal(size=rows), 0),
        (2000 + rng.integers(4, size=rows), 0),
        (rng.random(rows) < 0.1, 0),
        (np.exp(2 * rng.normal(size=rows)), 0),
        (rng.integers(3, size=rows), 3),
        (rng.choice(6, rows, p=rng.dirichlet(np.ones(6))), 6),
    ]
    columns, counts = zip(*(kinds[k] for k in rng.permutation(6)[: 1 + seed % 5]), strict=True)
    values = np.array(columns, float)
    return values, counts, 2 * (values[0] - np.median(values[0])) + rng.logistic(size=rows) > 0


def written_out(values, counts):
    terms = [np.ones(values.shape[1])]
    for column, count in zip(values, counts, strict=True):
        terms += [column == level for level in np.unique(column)[1:]] if count else [column]
    return np.transpose(terms)


def separated_rows(X, targets):
    """By linear programming: the most rows that can have a margin of 1, with none below 0."""
    rows, terms = X.shape
    signed = np.linalg.qr(X).Q * np.where(targets, 1, -1)[:, None]
    bounds = [(None, None)] * terms + [(0, 1)] * rows
    gains = np.r_[np.zeros(terms), np.ones(rows)]
    return linprog(-gains, np.c_[-signed, np.eye(rows)], np.zeros(rows), bounds=bounds).x[terms:]


def test_it_names_exactly_the_terms_that_a_linear_program_leaves_undetermined():
    partly_separated = 0
    for seed in range(200):
        values, counts, targets = small_table(seed)
        ours = fit_glm(values, counts, targets)
        X = written_out(values, counts)[:, ~ours.is_aliased]
        is_separated = separated_rows(X, targets) > 0.5
        others = X / np.linalg.norm(X, axis=0) * ~is_separated[:, None]
        is_undetermined = (np.abs(null_space(others, 1e-11)) > 1e-8).any(axis=1)
        assert ours.separated_rows == is_separated.sum(), seed
        assert ours.is_unbounded[~ours.is_aliased].tolist() == is_undetermined.tolist(), seed
        partly_separated += 0 < is_undetermined.mean() < 1
    assert partly_separated > 40


def test_a_rare_value_is_unbounded_even_if_other_columns_make_its_row_certain():
    X, y = blobs(200, 1)
    X = np.r_[np.c_[X, np.ones(200)], [[300, 0]]]
    assert of_matrix(X, [*y, 1]).is_unbounded.tolist() == [True, False, True]


def test_a_value_that_both_classes_have_is_finite_however_certain_its_rows():
    X, y = blobs(200, 1)
    X = np.r_[np.c_[X, np.ones(200)], [[300, 0], [-900, 0]]]
    ours = of_matrix(X, [*y, 1, 0])
    assert ours.separated_rows == 0
    assert ours.p_values[2] > 0.99
    assert_close(ours.estimates[1], of_matrix(X[:200, :1], y).estimates[1], SAME_OPTIMUM)


@pytest.mark.parametrize("outlier", [1e3, 1e7, 1e10])
def test_an_outlier_is_not_separation(outlier):
    X, y = blobs(200, 1)
    ours = of_matrix(np.r_[X, [[outlier]]], np.r_[y, 1])
    assert ours.separated_rows == 0
    assert_close(ours.estimates, of_matrix(X, y).estimates, SAME_OPTIMUM)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_change_no_p_value(unit):
    X, y = blobs(60, 2)
    assert_close(of_matrix(X * [unit, 1], y).p_values, of_matrix(X, y).p_values, SAME_OPTIMUM)


@pytest.mark.parametrize(("rows", "features"), [(50, 2), (2000, 60)])
def test_errors_tests_and_intervals_equal_statsmodels(rows, features):
    X, y = blobs(rows, features, gap=features**-0.5)
    X, groups = X.cumsum(axis=1) + 10, np.arange(rows) // 5 * 3
    model = sm.Logit(y, sm.add_constant(X))
    ours, logit = of_matrix(X, y), model.fit(disp=False)
    assert_close(
        [ours.estimates, ours.std_errors, ours.p_values, ours.low, ours.high],
        [logit.params, logit.bse, logit.pvalues, *logit.conf_int().T],
        SAME_OPTIMUM,
    )
    robust = model.fit(disp=False, cov_type="cluster", cov_kwds={"groups": groups})
    assert_close(of_matrix(X, y, groups).std_errors, robust.bse, SAME_OPTIMUM)


def test_a_term_is_tested_on_the_groups_that_it_rests_on():
    groups = np.arange(400) // 10
    y = np.arange(400) % 10 < 4 + 2 * (groups % 2)  # Every pair of groups has half of the events.
    arms = np.c_[groups < 4, groups == 39]
    ours = of_matrix(arms[:380, :1], y[:380], groups[:380])
    # The term's variance has a part of 1/4² from each of 4 groups, and 1/34² from each of 34.
    effective = (1 / 4 + 1 / 34) ** 2 / (1 / 4**3 + 1 / 34**3)
    error = ours.std_errors[1] * (37 / 36) ** 0.5 * effective / (effective - 1)
    assert_close(
        ours.high[1], ours.estimates[1] + t.ppf(0.975, effective - 1) * error, SAME_FORMULA
    )
    assert np.isnan(of_matrix(arms, y, groups).p_values).tolist() == [False, False, True]


def test_robust_errors_under_separation_are_the_limit_of_the_sandwich():
    values, counts, codes = mixed(200, 2, [4])
    codes[values[1] == 2] = 0
    groups, X = np.arange(200) // 5, written_out(values, counts)
    ours = fit_glm(values, counts, codes == 1, groups)
    p = expit(X @ np.nan_to_num(ours.estimates, nan=-25))
    scores = (X * (codes - p)[:, None]).reshape(40, 5, -1).sum(axis=1)
    influences = np.linalg.solve(X.T * p * (1 - p) @ X, scores.T)
    expected = np.sqrt((influences**2).sum(axis=1) * 40 / 39 * 199 / 194)
    assert_close(ours.std_errors, np.where(ours.is_unbounded, np.nan, expected), SAME_OPTIMUM)


def test_one_group_gives_estimates_without_errors():
    ours = of_matrix(*blobs(30, 2), groups=np.zeros(30, int))
    assert np.isfinite(ours.estimates).all()
    assert np.isnan([ours.std_errors, ours.p_values, ours.low]).all()


def test_too_many_terms_are_refused():
    with pytest.raises(InputError, match="5,001 features need estimates"):
        of_matrix(np.zeros((2, 5001)), [0, 1])
