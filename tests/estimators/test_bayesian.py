import pickle

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import log_softmax
from scipy.stats import Covariance, multivariate_normal

from pyport import BayesianClassifier, notebook
from pyport.errors import InputError
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.support import assert_close, blobs, peak_bytes, xy

KINDS = ["shared", "per_class", "diagonal"]
every_kind = pytest.mark.parametrize("covariance", KINDS)
X, Y = blobs(300, 4, classes=3)
NEW = blobs(200, 4, seed=1, classes=3)[0]


def fit(covariance, rows, labels, **options):
    return BayesianClassifier(covariance=covariance, **options).fit(rows, labels)


@pytest.mark.parametrize("name", ["pima", "synth", "iris"])
@every_kind
def test_probabilities_equal_mass_and_e1071(R, datasets, name, covariance):
    (rows, labels), (new, _) = map(xy, datasets[name])
    R.source("../../r_reference/judges.R")
    r = R("posteriors(X, y, new)", X=rows, y=labels, new=new)[covariance]
    model = fit(covariance, rows, labels, pooling="unbiased")
    assert not np.any(model.shrinkage_)
    assert_close(model.predict_proba(new), r, SAME_FORMULA)


@pytest.mark.live_r
def test_wide_qda_equals_mass_for_many_rows_and_for_one(R):
    rows, labels = blobs(1000, 90, gap=0.1)
    r = R("predict(MASS::qda(X, y), X[1:100, ])$posterior", X=rows, y=labels)
    model = fit("per_class", rows, labels)
    assert_close(model.predict_proba(rows[:100]), r, SAME_FORMULA)
    assert_close(model.predict_proba(rows[:1]), r[:1], SAME_FORMULA)


def test_priors_equal_mass(R):
    r = R(
        "predict(MASS::lda(X, y, prior = p), new)$posterior",
        X=X,
        y=Y,
        p=[0.7, 0.2, 0.1],
        new=NEW[:20],
    )
    model = fit("shared", X, Y, pooling="unbiased", priors=[0.7, 0.2, 0.1])
    assert_close(model.predict_proba(NEW[:20]), r, SAME_FORMULA)


@pytest.mark.parametrize("size", [20, 45, 200])
def test_makes_the_notebooks_predictions(datasets, size):
    steps = []
    data = notebook.replay(*datasets["pima"], sizes=[size], on_step=steps.append).data
    model = BayesianClassifier().fit(data.train.scaled[:size], data.train.is_c0[:size])
    assert model.predict(data.test.scaled).tolist() == steps[0].bayesian.predicts_c0.tolist()


@pytest.mark.parametrize(
    ("covariance", "pooling", "probability"),
    [
        ("shared", "notebook", 0.50045320466083654),
        ("shared", "unbiased", 0.50391478515811328),
        ("per_class", "notebook", 0.41862332972911642),
    ],
)
def test_pooling_rules(covariance, pooling, probability):
    rows = [[0, 1], [1, 0], [2, 2], [1, 3], [3, 1], [3, 3], [4, 2], [5, 5]]
    model = fit(covariance, rows, [1] * 5 + [-1] * 3, pooling=pooling, shrinkage=0)
    assert_close(model.predict_proba([[3, 2.25]])[0, 1], probability, SAME_FORMULA)


def test_the_articles_closed_form():
    unit = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]) * 1.5**0.5  # Identity covariance.
    model = BayesianClassifier().fit(np.r_[unit - 2, unit + 2], [0] * 4 + [1] * 4)
    assert_close([*model.coef_[0], *model.intercept_], [4, 4, 0], SAME_FORMULA)
    assert not hasattr(fit("per_class", X, Y), "coef_")


def test_the_direction_is_that_of_least_squares():
    rows, labels = blobs(200, 5)
    directions = (
        BayesianClassifier().fit(rows, labels).coef_[0],
        sm.OLS(labels, sm.add_constant(rows)).fit().params[1:],
    )
    assert_close(*(d / np.linalg.norm(d) for d in directions), SAME_FORMULA)


CHANGES = {
    "times 1e8": lambda rows: rows * [1e8, 1, 1, 1],
    "times 1e-8": lambda rows: rows * [1e-8, 1, 1e8, 1],
    "plus 1e6": lambda rows: rows + np.array([1e6, 0, 0, 0]),
    "constant": lambda rows: np.c_[rows, np.full(len(rows), 0.1)],
    "duplicate": lambda rows: np.c_[rows, rows[:, 0]],
    "combination": lambda rows: np.c_[rows, rows[:, 0] - 3 * rows[:, 1]],
}


@pytest.mark.parametrize(
    ("covariance", "change"),
    [
        (kind, change)
        for kind in KINDS
        for change in list(CHANGES)[: 4 if kind == "diagonal" else None]
    ],
)
def test_units_and_redundant_columns_change_nothing(covariance, change):
    plain, changed = fit(covariance, X, Y), fit(covariance, CHANGES[change](X), Y)
    assert changed.predict(CHANGES[change](NEW)).tolist() == plain.predict(NEW).tolist()
    assert_close(
        changed.predict_proba(CHANGES[change](NEW)), plain.predict_proba(NEW), SAME_OPTIMUM
    )


@pytest.mark.parametrize("covariance", KINDS[:2])
def test_a_full_set_of_one_hot_columns(covariance):
    rows = np.c_[X, np.eye(4)[np.random.default_rng(0).integers(4, size=300)]]
    full, reduced = (fit(covariance, part, Y).predict_proba(part) for part in (rows, rows[:, :-1]))
    assert_close(full, reduced, SAME_FORMULA)


@every_kind
def test_a_column_constant_within_each_class_separates_them(covariance):
    model = fit(covariance, np.c_[X, 0.1 * Y], Y)
    labels = np.arange(200) // 70
    assert model.predict(np.c_[NEW, 0.1 * labels]).tolist() == labels.tolist()


@every_kind
def test_far_rows_and_600_features(covariance):
    rows, labels = blobs(100, 2)
    mirrored = np.r_[rows[labels == 0], rows[labels == 0] + 5]  # Equal covariances.
    model = fit(covariance, mirrored, np.sort(labels))
    assert model.predict([[-1e4, -1e4], [1e4, 1e4]]).tolist() == [0, 1]
    assert fit(covariance, *blobs(200, 600, gap=0.5)).score(*blobs(100, 600, 1, gap=0.5)) > 0.95


@every_kind
@pytest.mark.parametrize("others", [1, 20])
def test_a_class_of_one_row(covariance, others):
    rows = np.r_[blobs(others, 2, gap=0)[0], [[9, 9]]]
    model = fit(covariance, rows, [0] * others + [1])
    assert model.predict([[0, 0], [8.5, 9]]).tolist() == [0, 1]


@every_kind
def test_with_no_information_the_priors_decide(covariance):
    model = fit(covariance, np.ones((4, 2)), [0, 1, 1, 1])
    assert_close(model.predict_proba([[5, 1]]), [[0.25, 0.75]], SAME_FORMULA)


def test_a_class_that_lies_on_a_line():
    rows = [[1, 2], [2, 4], [3, 6], [5, 10], [4, 1], [6, 3], [7, 2], [5, 5]]
    labels = [1] * 4 + [-1] * 4
    model = fit("per_class", rows, labels)
    assert np.isfinite(model.predict_proba(rows)).all()
    assert model.predict(rows).tolist() == labels
    with pytest.raises(ValueError, match=r"singular.*'auto'"):
        fit("per_class", rows, labels, shrinkage=0)


def test_the_amount_of_shrinkage():
    assert fit("shared", *blobs(22, 10)).shrinkage_ == 0
    assert fit("shared", *blobs(21, 10)).shrinkage_ == 10 / (10 + 19)
    assert fit("per_class", *blobs(41, 10)).shrinkage_.tolist() == [10 / 30, 10 / 29]
    assert fit("diagonal", *blobs(6, 10)).shrinkage_.tolist() == [0, 0]


def test_a_given_amount_moves_towards_the_variances():
    model = fit("shared", *blobs(50, 3), shrinkage=0.3)
    shrunk = 0.7 * model.covariance_ + 0.3 * np.diag(model.covariance_.diagonal())
    assert model.shrinkage_ == 0.3
    assert_close(
        model.coef_[0], np.linalg.solve(shrunk, model.means_[1] - model.means_[0]), SAME_FORMULA
    )


@pytest.mark.parametrize(
    "options", [{"covariance": "full"}, {"pooling": "ml"}, {"shrinkage": 2}, {"priors": [0.5, 0.5]}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        BayesianClassifier(**options).fit(X, Y)


def by_the_documented_rule(model, labels, new):
    """Log probabilities from the shrunk covariances, written out in full."""
    freedom = np.bincount(labels) - 1
    covariances = np.broadcast_to(model.covariance_, (len(freedom), *model.covariance_.shape[-2:]))
    target = np.diag(np.average(covariances, axis=0, weights=freedom).diagonal())
    amounts = np.broadcast_to(model.shrinkage_, len(freedom))
    scores = []
    for mean, covariance, amount in zip(model.means_, covariances, amounts, strict=True):
        # SciPy's own eigenvalues lose digits when the columns have different units.
        root = np.linalg.cholesky((1 - amount) * covariance + amount * target)
        scores.append(multivariate_normal(mean, Covariance.from_cholesky(root)).logpdf(new))
    return log_softmax(np.transpose(scores) + np.log(model.priors_), axis=1)


@pytest.mark.parametrize("covariance", KINDS[:2])
@pytest.mark.parametrize("shrinkage", ["auto", 0.2, 1])
@pytest.mark.parametrize(("count", "classes"), [(31, 3), (100, 10)])
def test_wide_data_follow_the_same_rule(covariance, shrinkage, count, classes):
    units = np.arange(1, 81)
    rows, labels = blobs(count, 80, gap=0.1, classes=classes)
    rows, new = rows * units, blobs(9, 80, 1, gap=0.1)[0] * units
    model = fit(covariance, rows, labels, shrinkage=shrinkage, pooling="unbiased")
    own = np.array([np.cov(rows[labels == k].T) for k in range(classes)])
    freedom = np.bincount(labels) - 1
    if covariance == "shared":
        own, freedom = np.average(own, axis=0, weights=freedom), freedom.sum()
    assert_close(model.covariance_, own, SAME_FORMULA)
    assert np.all(model.shrinkage_ == (80 / (80 + freedom) if shrinkage == "auto" else shrinkage))
    expected = by_the_documented_rule(model, labels, new)
    assert_close(model.predict_log_proba(new), expected, SAME_FORMULA)


@pytest.mark.parametrize("covariance", KINDS[:2])
@pytest.mark.parametrize("padding", ["combinations", "constants"])
def test_wide_data_with_few_real_directions_need_no_shrinkage(covariance, padding):
    mix = np.random.default_rng(0).normal(size=(4, 400)) * (padding == "combinations")
    plain, padded = fit(covariance, X, Y), fit(covariance, np.c_[X, X @ mix], Y)
    assert not np.any(padded.shrinkage_)
    actual = padded.predict_proba(np.c_[NEW, NEW @ mix])
    assert_close(actual, plain.predict_proba(NEW), SAME_FORMULA)


@pytest.mark.parametrize("covariance", KINDS[:2])
def test_wide_data_take_memory_in_proportion(covariance):
    rows, labels = blobs(20, 50_000, gap=0.3)
    model = BayesianClassifier(covariance=covariance)
    assert peak_bytes(lambda: model.fit(rows, labels).predict(rows)) < 6 * rows.nbytes
    assert pickle.loads(pickle.dumps(model)).score(*blobs(10, 50_000, 1, gap=0.3)) == 1
    with pytest.raises(InputError, match="cells would be in covariance_"):
        model.covariance_  # noqa: B018
    with pytest.raises(InputError, match=r"singular.*'auto'"):
        fit(covariance, rows, labels, shrinkage=0)


def test_too_large_a_covariance_is_refused_before_any_work():
    rows = np.broadcast_to(1.0, (20_000, 20_000))
    with pytest.raises(InputError, match=r"in the covariances.*diagonal"):
        BayesianClassifier().fit(rows, np.arange(20_000) % 2)
    one_large_class = np.minimum(np.arange(20_000), 99)
    with pytest.raises(InputError, match="in the covariances"):
        fit("per_class", rows[:, :2000], one_large_class)


@every_kind
@pytest.mark.parametrize("features", [4, 400])
def test_values_too_small_to_square_are_refused(covariance, features):
    rows, labels = blobs(60, features)
    rows[:, 0] = 0
    expected = fit(covariance, rows, labels).predict_proba(rows)
    small = rows * 1e-140
    assert_close(fit(covariance, small, labels).predict_proba(small), expected, SAME_FORMULA)
    with pytest.raises(InputError, match=r"X\[:, 1\] holds values too small to square"):
        fit(covariance, rows * 1e-170, labels)


def test_a_second_fit_replaces_the_covariance():
    model = fit("shared", X, Y)
    first = model.covariance_
    assert_close(model.fit(2 * X, Y).covariance_, 4 * first, SAME_FORMULA)
