import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pyport import BatchLogisticRegression, BayesianClassifier, SGDLogisticRegression, defaults
from pyport.errors import InputError
from pyport.learners.design import Design
from pyport.learners.models import HeldOut, check_model, fit_model
from pyport.learners.predictor import Predictor
from pyport.parity.tolerance import SAME_FORMULA
from tests.learners.samples import as_frame, mixed, of_matrix, training_set
from tests.support import assert_close, blobs, peak_bytes

every_model = pytest.mark.parametrize("name", defaults.MODELS)


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("lda", BayesianClassifier(pooling="unbiased")),
        ("qda", BayesianClassifier(covariance="per_class")),
        ("naive-bayes", BayesianClassifier(covariance="diagonal")),
        ("sgd", SGDLogisticRegression(random_state=7)),
        ("notebook-sgd", SGDLogisticRegression(max_updates=999, decay=0.999, random_state=7)),
        ("batch", BatchLogisticRegression(random_state=7)),
    ],
)
def test_a_named_model_is_its_estimator(name, estimator):
    X, y = blobs(90, 3)
    X = X * [1, 100, 0.01] + 5
    predictor = fit_model(name, of_matrix(X, y), 7).predictor
    assert_close(predictor.probabilities(X.T), estimator.fit(X, y).predict_proba(X), SAME_FORMULA)


def test_sgd_finds_a_rare_outcome_that_999_updates_miss():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10_000, 3))
    y = (rng.logistic(size=10_000) + 2.7 * X[:, 0] > 6).astype(int)
    training = of_matrix(X, y)
    auc = {
        name: roc_auc_score(y, fit_model(name, training, 1).rule.scores(training.design))
        for name in ("sgd", "logistic", "notebook-sgd")
    }
    assert auc["sgd"] == pytest.approx(auc["logistic"], abs=0.005)
    assert auc["notebook-sgd"] < auc["sgd"] - 0.05


@pytest.mark.parametrize("name", ["lda", "qda", "sgd", "notebook-sgd", "batch"])
def test_many_categories_give_what_their_written_out_features_would(name):
    training = training_set(*mixed(300, 2, [3, 40], missing=0.05))
    design, codes = training.design, training.codes
    assert design.is_sparse
    sparse = fit_model(name, training, 1, HeldOut(design[:20], codes[:20]))
    training.design = dense = Design.of(design.dense())
    written_out = fit_model(name, training, 1, HeldOut(dense[:20], codes[:20]))
    expected = written_out.rule.probabilities(dense)
    assert_close(sparse.rule.probabilities(design), expected, SAME_FORMULA)
    if name == "batch":
        assert_close(sparse.costs, written_out.costs, SAME_FORMULA)


@pytest.mark.parametrize("name", sorted(set(defaults.MODELS) - {"batch"}))
def test_memory_follows_the_table_and_not_its_features(name):
    values, counts, codes = mixed(40_000, 1, [200])

    def work():
        fit_model(name, training_set(values, counts, codes), 1).predictor.choices(values)

    assert peak_bytes(work) < 40_000 * 200 * 8 / 3


@every_model
def test_tiny_numbers_change_nothing(name):
    values, counts, codes = mixed(100, 2, [3], missing=0.05)
    tiny = values * np.where(counts, 1, 1e-170)[:, None]
    plain, scaled = (
        fit_model(name, training_set(table, counts, codes), 1).predictor.probabilities(table)
        for table in (values, tiny)
    )
    assert_close(scaled, plain, SAME_FORMULA)


@every_model
@pytest.mark.parametrize("shape", [(60, 2, [3], 2), (30, 90, [3], 3), (3, 0, [2], 3)], ids=str)
def test_a_predictor_is_rebuilt_from_its_arrays(name, shape):
    values, counts, codes = mixed(*shape, missing=0.05)
    predictor = fit_model(name, training_set(values, counts, codes), 1).predictor
    stored = {key: array.tolist() for key, array in predictor.parameters().items()}
    scaling = predictor.scaling
    others = {"centres": scaling.centres, "factors": scaling.factors, "category_counts": counts}
    rebuilt = Predictor.from_arrays(predictor.kind, stored, classes=shape[-1], **others)
    assert rebuilt.probabilities(values).tolist() == predictor.probabilities(values).tolist()
    assert rebuilt.probabilities(values[:, :0]).shape == (0, shape[-1])
    for key in stored:
        damaged = stored | {key: stored[key] * 2}
        with pytest.raises(ValueError, match="has shape"):
            Predictor.from_arrays(predictor.kind, damaged, classes=shape[-1], **others)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("numbers", [0, 2])
def test_naive_bayes_equals_e1071(R, numbers, missing):
    values, counts, codes = mixed(120, numbers, [2, 9], classes=3, missing=missing)
    frame = as_frame(values, counts)
    r = R(
        "predict(e1071::naiveBayes(X, factor(y), laplace = 1), X[1:20, ], type = 'raw')",
        X=frame,
        y=codes,
    )
    predictor = fit_model("naive-bayes", training_set(values, counts, codes), 1).predictor
    assert_close(predictor.probabilities(values[:, :20]), r, SAME_FORMULA)


@pytest.mark.parametrize("name", ["naive-bayes", "logistic"])
def test_a_category_that_training_never_saw_counts_as_missing(name):
    values, _, codes = mixed(100, 0, [4])
    values += 1
    predictor = fit_model(name, training_set(values, [5], codes), 1).predictor
    unseen, missing = predictor.probabilities(np.array([[0, np.nan]]))
    assert_close(unseen, missing, SAME_FORMULA)


def test_class_means_are_in_the_tables_units():
    values, codes = np.array([[1.0, 10, 3, 30, 8, 20], [0, 1, 0, 1, 1, 1]]), np.arange(6) % 2
    training = training_set(values, [0, 2], codes)
    qda, naive = (fit_model(name, training, 1).predictor for name in ("qda", "naive-bayes"))
    assert_close(qda.class_means(), [[4, 20], [2 / 3, 0], [1 / 3, 1]], SAME_FORMULA)
    assert_close(naive.class_means(), [[4, 20], [3 / 5, 1 / 5], [2 / 5, 4 / 5]], SAME_FORMULA)


@pytest.mark.parametrize("name", ["sgd", "batch"])
def test_descents_report_progress_and_separation(name):
    shares = []
    X, y = blobs(30, 2, classes=3, gap=0)
    fit = fit_model(name, of_matrix(X + 9 * np.eye(3)[y, :2], y), 1, on_progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert "no maximum" in fit.no_maximum
    assert fit_model(name, of_matrix(X, y), 1).no_maximum is None


@pytest.mark.parametrize(
    ("name", "rows", "features", "classes", "message"),
    [
        ("logistic", 5_000, 20_000, 2, "5,001 is the lesser of"),
        ("batch", 20_000, 5_000, 2, "5,001 is the lesser of"),
        ("lda", 2_500, 100_000, 2, "rows times features"),
        ("qda", 1_000_000, 2_500, 40, "cells would be in the covariances"),
        ("logistic", 5_000_000, 2, 100, "rows times classes"),
    ],
)
def test_the_largest_size_is_accepted_and_the_next_refused(name, rows, features, classes, message):
    check_model(name, rows=rows, category_counts=[0] * features, classes=classes)
    with pytest.raises(InputError, match=f"for {name}, .*{message}"):
        check_model(name, rows=rows + 1, category_counts=[features + 1], classes=classes)


@pytest.mark.parametrize("name", ["naive-bayes", "sgd"])
def test_the_models_that_a_refusal_advises_fit_what_was_refused(name, monkeypatch):
    monkeypatch.setattr("pyport.limits.MATRIX_SIDE", 5)
    monkeypatch.setattr("pyport.limits.MATRIX_CELLS", 25)
    values, counts, codes = mixed(40, 100, [3])
    with pytest.raises(InputError, match="choose naive-bayes or sgd"):
        check_model("lda", rows=40, category_counts=counts, classes=2)
    check_model(name, rows=40, category_counts=counts, classes=2)
    choices = fit_model(name, training_set(values, counts, codes), 1).predictor.choices(values)
    assert np.mean(choices == codes) > 0.9


def test_an_unknown_model_is_refused():
    with pytest.raises(InputError, match="model must be one of"):
        check_model("forest", rows=10, category_counts=[0], classes=2)
