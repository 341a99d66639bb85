import numpy as np
import pytest
import statsmodels.api as sm

from pyport import BayesianClassifier, notebook
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.support import assert_close, blobs, xy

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
    r = R("posteriors(X, y, new)", X=rows, y=labels, new=new)[covariance]
    model = fit(covariance, rows, labels, pooling="unbiased")
    assert not np.any(model.shrinkage_)
    assert_close(model.predict_proba(new), r, SAME_FORMULA)


def test_wide_qda_equals_mass_for_many_rows_and_for_one(R):
    rows, labels = blobs(1000, 90, gap=0.1)
    r = R("predict(MASS::qda(X, y), X[1:100, ])$posterior", X=rows, y=labels)
    model = fit("per_class", rows, labels)
    assert_close(model.predict_proba(rows[:100]), r, SAME_FORMULA)
    assert_close(model.predict_proba(rows[:1]), r[:1], SAME_FORMULA)


def test_priors_equal_mass(R):
    r = R(
        "predict(MASS::lda(X, y, prior = p), new)$posterior", X=X, y=Y, p=[0.7, 0.2, 0.1], new=NEW
    )
    model = fit("shared", X, Y, pooling="unbiased", priors=[0.7, 0.2, 0.1])
    assert_close(model.predict_proba(NEW), r, SAME_FORMULA)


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
