import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss, roc_auc_score, zero_one_loss
from sklearn.svm import LinearSVC

import pyport
from pyport.errors import InputError
from tests.support import table

FRAME = table(120, 3, labels=("no", "yes"))
QUICK = {"repeats": 4, "sizes": [10, 60]}


def test_the_curve_and_the_verdict():
    result = pyport.compare(FRAME, repeats=5)
    curve = result.curve
    assert curve["model"].unique().tolist() == [
        "lda",
        "qda",
        "naive-bayes",
        "sgd",
        "logistic",
        "majority",
    ]
    assert curve["size"].unique().tolist() == [10, 14, 19, 26, 36, 50, 69, 96]
    assert ((curve["low"] <= curve["error"]) & (curve["error"] < curve["high"])).all()
    assert (result.verdict.size, result.verdict.winner) == (96, None)
    assert "lda" in result.verdict.contenders


def test_a_clear_winner_at_a_chosen_size():
    frame = table(300, 3, gap=0)
    frame.loc[frame["y"] == 1, ["x1", "x2", "x3"]] *= 4
    verdict = pyport.compare(frame, models=["lda", "qda", "majority"], sizes=[200], at=50).verdict
    assert (verdict.winner, str(verdict)) == ("qda", "At 50 training rows, qda is best.")


def test_the_result_depends_on_the_seed_alone():
    def curve(frame=FRAME, **options):
        return pyport.compare(frame, **QUICK, **options).curve

    expected = curve()
    assert curve(FRAME.sort_values("y")).equals(expected)
    assert curve(jobs=2).equals(expected)
    with joblib.parallel_config(backend="multiprocessing"):
        assert curve(jobs=2).equals(expected)
    assert not curve(seed=2).equals(expected)
    alone = curve(models=["sgd"])
    assert alone["error"].tolist() == expected.loc[expected["model"] == "sgd", "error"].tolist()


def test_it_spreads_over_a_dask_cluster():
    options = {**QUICK, "models": ["lda", "sgd"]}
    cluster = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with Client(**cluster) as client, joblib.parallel_config(backend="dask"):
        spread = pyport.compare(FRAME, **options)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert spread.curve.equals(pyport.compare(FRAME, **options).curve)


def test_scikit_learn_classifiers_share_the_splits_and_are_seeded():
    models = {
        "lda": "lda",
        "theirs": LinearDiscriminantAnalysis(),
        "forest": RandomForestClassifier(3, class_weight={"no": 1, "yes": 2}),
    }
    first, second = (
        pyport.compare(FRAME, models=models, sizes=[60], repeats=4).curve for _ in range(2)
    )
    assert first.equals(second)
    assert first["error"][0] == first["error"][1]


def test_binary_models_go_one_against_the_rest():
    frame = table(90, 2, gap=0, labels=["a", "b", "c"])
    frame[["x1", "x2"]] += 5 * np.eye(3)[frame.index % 3, :2]
    models = ["sgd", "batch", "logistic", pyport.SGDLogisticRegression(max_updates=300)]
    curve = pyport.compare(frame, models=models, sizes=[45], repeats=2).curve
    assert curve["error"].max() < 0.2


def test_a_small_test_file_widens_the_interval():
    def margin(rows):
        [row] = pyport.compare(
            FRAME, test=table(rows, 3, 1, labels=("no", "yes")), models=["lda"], sizes=[120]
        ).curve.itertuples()
        return row.high - row.error

    assert margin(50) > 5 * margin(5000) > 0


@pytest.mark.parametrize("metric", ["error", "auc", "log-loss"])
def test_the_scores_equal_scikit_learns_whatever_the_metric(metric):
    test = table(80, 3, seed=1, labels=("no", "yes"))
    result = pyport.compare(FRAME, test=test, models="qda", sizes=[120], repeats=2, metric=metric)
    model = pyport.train(FRAME, model="qda").model
    probabilities = model.predict_proba(test)
    expected = {
        "error": zero_one_loss(test["y"], model.predict(test)),
        "auc": roc_auc_score(test["y"], probabilities[:, 1]),
        "log_loss": log_loss(test["y"], probabilities),
    }
    column = metric.replace("-", "_")
    assert result.scores.loc["qda"].to_dict() == pytest.approx(expected)
    assert result.baseline.tolist() == pytest.approx([0.5, 0.5, np.log(2)])
    assert result.curve.columns.tolist() == ["size", "model", column, "low", "high"]
    assert result.curve[column].item() == pytest.approx(expected[column])


def test_auc_shows_a_signal_that_a_rare_outcome_hides_from_the_error():
    frame = table(1200, 1, labels=("no", "yes"))
    frame = frame[(frame["y"] == "no") | (frame.index < 60)]
    by_error, by_auc = (
        pyport.compare(frame, models=["majority", "lda"], sizes=[500], metric=metric)
        for metric in ("error", "auc")
    )
    assert "No model is clearly better in error than always saying 'no'" in str(by_error)
    assert (by_auc.verdict.winner, by_auc.verdict.above_baseline) == ("lda", ("lda",))


def test_the_positive_class_of_several_is_scored_against_the_rest():
    frame = table(150, 2, gap=2, labels=("a", "b", "c"))
    aucs = [
        pyport.compare(frame, models="lda", sizes=[90], repeats=3, positive=positive).scores["auc"]
        for positive in (None, "a", "b", "c")
    ]
    assert aucs[0].item() == pytest.approx(np.mean(aucs[1:]))
    assert aucs[2].item() < aucs[1].item()


def test_a_classifiers_columns_follow_a_pandas_categorys_order():
    frame = FRAME.astype({"y": pd.CategoricalDtype(["yes", "no"])})
    models = {"ours": "lda", "theirs": LinearDiscriminantAnalysis(), "svm": LinearSVC()}
    scores = pyport.compare(frame, models=models, sizes=[60], repeats=3).scores
    assert scores.loc["theirs", "auc"] == pytest.approx(scores.loc["ours", "auc"])
    assert scores.loc["svm", "auc"] > 0.8
    assert scores["log_loss"].isna().tolist() == [False, False, True]


@pytest.mark.live_r
def test_on_pima_the_best_model_beats_the_baseline(R):
    verdict = pyport.compare(R("MASS::Pima.tr"), sizes=[160]).verdict
    assert "majority" not in verdict.contenders


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["svm"]}, "must be one of 'lda'"),
        ({"sizes": [120]}, "from 2 to 119"),
        ({"at": 1}, "from 2 to 119"),
        ({"repeats": 1}, "repeats must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"metric": "f1"}, "metric must be one of"),
        ({"positive": "maybe"}, "has no class 'maybe'"),
        ({"models": LinearSVC(), "metric": "log-loss"}, "has no predict_proba"),
        ({"models": LinearRegression()}, "failed on 10 rows"),
        ({"sizes": [119], "metric": "auc"}, "AUC needs more than one class"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        pyport.compare(FRAME, **options)
