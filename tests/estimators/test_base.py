"""What the three estimators share."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyport import BatchLogisticRegression, BayesianClassifier, SGDLogisticRegression
from pyport.errors import InputError, SeparationWarning
from pyport.parity.tolerance import SAME_FORMULA
from tests.support import assert_close, blobs, peak_bytes, table, xy

BAYESIAN = [BayesianClassifier(covariance=kind) for kind in ("shared", "per_class", "diagonal")]
LOGISTIC = [SGDLogisticRegression(random_state=1), BatchLogisticRegression(random_state=1)]
every = pytest.mark.parametrize("model", BAYESIAN + LOGISTIC, ids=repr)
logistic = pytest.mark.parametrize("model", LOGISTIC, ids=repr)
X, Y = blobs(120, 3)


@pytest.mark.filterwarnings("ignore::pyport.errors.SeparationWarning")
@parametrize_with_checks(BAYESIAN + LOGISTIC)
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips itself.
    check(estimator)


@every
@pytest.mark.parametrize(
    "labels",
    [
        np.array([-1, 1])[Y],
        Y == 1,
        Y + 0.5,
        np.array(["no", "yes"])[Y],
        np.array(["no", "yes"])[Y].tolist(),
        pd.Series(np.array(["no", "yes"])[Y]),
        pd.Series(pd.Categorical.from_codes(1 - Y, ["yes", "no"])),
        pd.Series(Y, dtype="Int64"),
    ],
)
def test_any_label_type(model, labels):
    expected = clone(model).fit(X, Y).predict(X)
    assert clone(model).fit(X, labels).predict(X).tolist() == [list(labels)[k] for k in expected]


@every
def test_in_a_grid_search_and_a_pickle(model):
    frame = table(90, 2, labels=("a", "b"))
    features, labels = frame[["x1", "x2"]], frame["y"]
    pipeline = make_pipeline(StandardScaler(), clone(model)).set_output(transform="pandas")
    name = pipeline.steps[-1][0]
    grid = (
        {f"{name}__shrinkage": [0, 0.5]}
        if model in BAYESIAN
        else {f"{name}__standardize": [True, False]}
    )
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(features, labels)
    assert search.best_score_ > 0.65
    assert (
        pickle.loads(pickle.dumps(search)).predict(features).tolist()
        == search.predict(features).tolist()
    )


@every
def test_the_outputs_agree_with_each_other(model):
    model = clone(model).fit(X, Y)
    p = model.predict_proba(X)
    assert_close(model.predict_log_proba(X), np.log(p), SAME_FORMULA)
    assert_close(model.decision_function(X), np.log(p[:, 1] / p[:, 0]), SAME_FORMULA)
    assert np.isfinite(model.predict_log_proba(X * 1e6)).all()


@every
def test_clear_errors(model):
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(constant=1.0)
    with pytest.raises(ValueError, match="only one class, 0"):
        clone(model).fit(X, 0 * Y)
    with pytest.raises(ValueError, match=r"NaN or infinity, first at X\[7, 1\]"):
        clone(model).fit(frame.assign(b=frame["b"].mask(frame.index == 7)), Y)
    with pytest.raises(ValueError, match="y contains NaN"):
        clone(model).fit(X, np.where(Y, np.nan, 1))
    fitted = clone(model).fit(frame, Y)
    with pytest.raises(ValueError, match=r"NaN or infinity, first at X\[0, 3\]"):
        fitted.predict(frame.assign(constant=np.nan))
    with pytest.raises(ValueError, match="feature names should match"):
        fitted.predict(frame[["b", "a", "c", "constant"]])


@pytest.mark.parametrize(
    "model",
    [
        *BAYESIAN,
        SGDLogisticRegression(max_updates=999, random_state=1),
        BatchLogisticRegression(max_iter=3, random_state=1),
    ],
    ids=repr,
)
def test_large_input_in_any_form_is_copied_no_more_than_promised(model, tmp_path):
    rows, labels = blobs(150_000, 40, gap=0.2)
    np.save(tmp_path / "rows.npy", rows)
    forms = [
        rows,
        np.load(tmp_path / "rows.npy", mmap_mode="r"),
        np.asfortranarray(rows),
        pd.DataFrame({j: column.copy() for j, column in enumerate(rows.T)}, copy=False),
    ]
    expected = clone(model).fit(rows, labels).predict_proba(rows[-50:])
    for form in forms:
        fitted = clone(model)
        copies = peak_bytes(lambda: fitted.fit(form, labels)) / rows.nbytes  # noqa: B023
        assert copies < (0.9 if model in BAYESIAN else 1.9)
        assert_close(fitted.predict_proba(form)[-50:], expected, SAME_FORMULA)


@logistic
def test_more_classes_need_one_vs_rest(model):
    rows, labels = blobs(90, 2, gap=2, classes=3)
    with pytest.raises(ValueError, match="OneVsRestClassifier"):
        clone(model).fit(rows, labels)
    assert OneVsRestClassifier(model).fit(rows, labels).score(rows, labels) > 0.7


@logistic
def test_raw_pima_beats_the_majority_with_weights_in_its_units(model, datasets):
    train, (rows, labels) = map(xy, datasets["pima"])
    model = clone(model).fit(*train)
    assert model.score(rows, labels) > np.mean(labels == "No") + 0.1
    assert_close(
        rows @ model.coef_[0] + model.intercept_, model.decision_function(rows), SAME_FORMULA
    )


@logistic
def test_separable_rows_get_finite_weights_and_a_warning(model):
    rows, labels = [[-3], [-2], [-0.5], [1], [2]], [0, 0, 0, 1, 1]
    with pytest.warns(SeparationWarning, match="no maximum"):
        model = clone(model).fit(rows, labels)
    assert np.isfinite(model.coef_).all()
    assert model.predict(rows).tolist() == labels


@logistic
def test_a_constant_column_gets_no_weight(model):
    assert clone(model).fit(np.c_[X, np.full(120, 0.1)], Y).coef_[0, -1] == 0


@logistic
def test_tiny_features_give_the_same_probabilities(model):
    expected = clone(model).fit(X, Y).predict_proba(X)
    tiny = X * [1e-170, 1, 1e-290]
    assert_close(clone(model).fit(tiny, Y).predict_proba(tiny), expected, SAME_FORMULA)
    with pytest.raises(InputError, match="too small"):
        clone(model).fit(X * 1e-320, Y)


@every
@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (X[:, 0], Y),
        (X[:0], Y[:0]),
        (None, Y),
        ([["a"], ["b"]], [0, 1]),
        ([[1, 2], [3]], [0, 1]),
        ([[{}], [{}]], [0, 1]),
        ([[np.nan], [1]], [0, 1]),
        ([[10**400], [1]], [0, 1]),
        (X * 1j, Y),
        (X, np.c_[Y, Y]),
        (X, 1),
        (X[:2], pd.Series([1, "a"])),
        (X[:2], pd.Series([[1], [2]])),
        (X[:2], pd.Series([None, None])),
    ],
)
def test_bad_input_is_an_input_error(model, rows, labels):
    with pytest.raises(InputError):
        clone(model).fit(rows, labels)


@every
def test_bad_new_rows_are_an_input_error(model):
    with pytest.raises(InputError, match="X has 2 features"):
        clone(model).fit(X, Y).predict(X[:, :2])


@logistic
def test_a_bad_seed_is_an_input_error(model):
    with pytest.raises(InputError, match="seed"):
        clone(model).set_params(random_state="one").fit(X, Y)
