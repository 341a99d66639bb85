import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from pyport.learners.logistic.likelihood import Likelihood
from pyport.learners.models import fit_model
from pyport.parity.tolerance import SAME_OPTIMUM
from tests.learners.samples import as_frame, mixed, of_matrix, training_set
from tests.support import assert_close, blobs


def fit(training):
    return fit_model("logistic", training, 1)


def weights(training):
    return fit(training).predictor.weights()[:, 0]


def scattered(rows, features, classes, spread, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.arange(rows) % classes
    centres = spread * rng.normal(size=(classes, features))
    return rng.normal(size=(rows, features)) + centres[codes], codes


def test_probabilities_equal_glm_despite_aliased_terms(R):
    values, counts, codes = mixed(200, 2, [3, 4])
    numbers = values[np.equal(counts, 0)]
    # A repeat of a column, a constant, and a column whose first category never occurs.
    values = np.vstack([values, numbers[0] * 2 + 1, np.full(200, 3), 1 + (numbers[1] > 6)])
    counts = [*counts, 0, 0, 3]
    r = R("unname(fitted(glm(y ~ ., binomial, X)))", X=as_frame(values, counts).assign(y=codes))
    ours = fit(training_set(values, counts, codes))
    assert_close(ours.predictor.probabilities(values)[:, 1], r, SAME_OPTIMUM)


@pytest.mark.parametrize(("rows", "features"), [(50, 2), (60_000, 8), (3000, 150)])
def test_equals_statsmodels(rows, features):
    X, y = blobs(rows, features, gap=features**-0.5)
    X = X.cumsum(axis=1) + 10
    logit = sm.Logit(y, sm.add_constant(X)).fit(disp=False)
    assert_close(weights(of_matrix(X, y)), logit.params, SAME_OPTIMUM)


def test_many_uncorrelated_features_need_no_matrix(monkeypatch):
    X, y = blobs(3000, 100, gap=0.1)
    expected = sm.Logit(y, sm.add_constant(X)).fit(disp=False).params
    monkeypatch.delattr("pyport.learners.logistic.likelihood.gram")
    assert_close(weights(of_matrix(X, y)), expected, SAME_OPTIMUM)


@pytest.mark.parametrize(
    ("rows", "features", "classes"), [(300, 3, 3), (1500, 6, 30), (900, 100, 4)]
)
def test_many_classes_reach_the_maximum(rows, features, classes):
    X, y = scattered(rows, features, classes, 0.8 / features**0.5)
    ours = fit(of_matrix(X, y))
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert not ours.penalised
    assert_close(ours.predictor.probabilities(X.T), theirs.predict_proba(X), SAME_OPTIMUM)


def one_class_category():
    values, counts, codes = mixed(200, 2, [4])
    values[1, (values[1] == 0) & (codes == 1)] = 2
    return training_set(values, counts, codes)


def ties_on_the_boundary():
    X, y = blobs(200, 2)
    X[:, 0] = np.where(np.arange(200) < 100, 0, 2 * y - 1) - X[:, 1]
    return of_matrix(X, y)


def two_groups_apart():
    X, y = scattered(400, 2, 4, 0.3)
    return of_matrix(X + 12 * (y[:, None] > 1), y)


WITHOUT_A_MAXIMUM = {
    "complete": lambda: of_matrix([[-3], [-2], [-0.5], [1], [2]], [0, 0, 0, 1, 1]),
    "a category of one class": one_class_category,
    "ties on the boundary": ties_on_the_boundary,
    "two groups apart": two_groups_apart,
    "50 classes": lambda: of_matrix(*scattered(500, 10, 50, 1, seed=2)),
    "wide": lambda: training_set(*mixed(20, 100, [3], missing=0.05)),
    "wide, three classes": lambda: of_matrix(*scattered(20, 100, 3, 0.1)),
}


@pytest.mark.parametrize("case", WITHOUT_A_MAXIMUM)
def test_without_a_maximum_it_stops_soon_and_uses_the_stated_penalty(case, monkeypatch):
    passes, evaluate = [], Likelihood.evaluate
    monkeypatch.setattr(Likelihood, "evaluate", lambda *args: passes.append(1) or evaluate(*args))
    training = WITHOUT_A_MAXIMUM[case]()
    ours, X = fit(training), training.design.dense()
    assert ours.penalised
    assert "no maximum" in ours.no_maximum
    assert "C=1" in ours.no_maximum
    assert len(passes) < 50
    theirs = LogisticRegression(C=1, solver="newton-cg", tol=1e-10).fit(X, training.codes)
    assert_close(ours.rule.probabilities(training.design), theirs.predict_proba(X), SAME_OPTIMUM)


def test_the_remark_names_the_column():
    assert "'c1'" in fit(one_class_category()).no_maximum
    X, y = blobs(100, 2)
    assert "'c2'" in fit(of_matrix(np.c_[X, np.arange(100) == 5], y)).no_maximum


def test_many_features_do_not_hide_a_few_separated_rows():
    X, y = blobs(1000, 70, gap=0.1)
    assert not fit(of_matrix(X, y)).penalised
    assert fit(of_matrix(np.c_[X, X[:, 0] + np.isin(np.arange(1000), [1, 3, 5])], y)).penalised


def test_rows_that_rule_out_half_of_the_classes_are_separation():
    """Each step then moves the scores by only a half, since they are centred over the classes."""
    for seed in range(30):
        X, y = scattered(80, 1, 4, 0.3, seed)
        assert fit(of_matrix(np.c_[X, X[:, 0] + (np.arange(80) < 2)], y)).penalised


def is_separable(X, codes):
    """By linear programming: whether some weights favour no row's wrong class, and are not idle."""
    classes = np.eye(codes.max() + 1)
    margins = np.array(
        [
            np.outer(classes[own] - other, [1, *row]).ravel()
            for row, own in zip(X, codes, strict=True)
            for other in classes
        ]
    )
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > SAME_OPTIMUM


@pytest.mark.parametrize("change", [np.asarray, np.round, np.sign, lambda X: np.exp(3 * X)])
def test_it_penalises_exactly_when_a_linear_program_finds_separation(change):
    verdicts = []
    for seed in range(36):
        classes = [2, 3, 5][seed % 3]
        X, y = scattered(15 * classes, 1 + seed % 4, classes, 1, seed)
        training = of_matrix(change(X), y)
        verdicts.append(fit(training).penalised)
        assert verdicts[-1] == is_separable(training.design.dense(), y), seed
    assert 3 < sum(verdicts) < 33


@pytest.mark.parametrize("outlier", [1e7, 1e9, 1e11])
def test_an_extreme_outlier_is_not_separation(outlier):
    X, y = blobs(200, 1)
    with_outlier = of_matrix(np.r_[X, [[outlier]]], np.r_[y, 1])
    assert_close(weights(with_outlier), weights(of_matrix(X, y)), SAME_OPTIMUM)


def test_the_thread_count_changes_no_bit():
    training = training_set(*mixed(150_000, 2, [3]))

    def slopes(threads):
        with threadpool_limits(threads):
            return fit(training).rule.coef.tolist()

    assert slopes(1) == slopes(2)
