import joblib
import numpy as np
import pytest
from distributed import Client
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier

import pyport
from benchmarks.verdicts import trial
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


@pytest.mark.parametrize("size", [20, 200, 320])
def test_equal_models_rarely_get_a_winner(size):
    winners = [trial(seed, "nearest mean", 400, size, 2, (0.2, 0.2))[0] for seed in range(100)]
    assert winners.count(None) >= 95


def test_a_lead_of_015_is_found_with_20_of_400_rows():
    winners = [trial(seed, "nearest mean", 400, 20, 2, (0.1, 0.24))[0] for seed in range(50)]
    assert winners.count("first") >= 45


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["svm"]}, "must be one of 'lda'"),
        ({"sizes": [120]}, "from 2 to 119"),
        ({"at": 1}, "from 2 to 119"),
        ({"repeats": 1}, "repeats must be"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        pyport.compare(FRAME, **options)
