"""The port against what R computed. This needs no R, and is all that `tox -e offline` runs."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest

from pyport import BatchLogisticRegression, BayesianClassifier, notebook, rbase
from pyport.parity.report import Report
from pyport.parity.stages import compare_step
from pyport.parity.tolerance import SAME_FORMULA, SAME_OPTIMUM
from tests.support import ROOT, assert_close, assert_parity, assert_same

FIXTURES = {path.stem: json.loads(path.read_text()) for path in ROOT.glob("fixtures/*.json")}
REPLAYS = ("defaults", "rounding", "sorted", "singular", "underflow", "early_stop", "inverted")


@pytest.mark.parametrize("case", range(3))
def test_random_stream(case):
    r = FIXTURES["stream"][case]
    rng = rbase.RandomStream(r["seed"], r["sample_kind"])
    assert rng.runif(4).tolist() == r["runif"]
    assert_same(rng.rnorm(6), r["rnorm"])
    assert rng.sample(12).tolist() == r["permutation"]
    assert rng.sample(70000, 4, replace=True).tolist() == r["with_replacement"]
    assert rng.sample(3 * 10**9, 4).tolist() == r["from_many"]
    assert rng.random_seed[:6].tolist() == r["random_seed"]


def test_moments():
    r = FIXTURES["moments"]
    assert_same(rbase.col_means(r["X"]), r["col_means"])
    assert_same(rbase.var(r["X"]), r["var"])


def test_density_beyond_one_cholesky_block():
    r = FIXTURES["wide_density"]
    loadings = np.array(r["loadings"])
    sigma = loadings.T @ loadings + np.eye(70)
    assert_same(rbase.dmvnorm(r["x"], np.zeros(70), sigma, log=True), r["log_density"])


@pytest.mark.parametrize("name", REPLAYS)
def test_replay(name):
    r, steps = FIXTURES[f"replay_{name}"], []
    train, test = (pd.DataFrame(r[part]["X"]).assign(y=r[part]["y"]) for part in ("train", "test"))
    result = notebook.replay(train, test, **r["settings"], on_step=steps.append)
    assert_same(result.data.train.scaled, r["train"]["scaled"])
    assert_same(result.data.test.scaled, r["test"]["scaled"])

    report = Report("fixtures")
    for step, theirs in zip(steps, r["steps"], strict=True):
        abridged = step._replace(random_seed=step.random_seed[:6])
        compare_step(report, theirs, abridged, result.data.features)
    assert len(report.stages) == 7
    assert_parity(report)
    assert result.errors.to_numpy()[:, 2].tolist() == [s["logistic_error"] for s in r["steps"]]


@pytest.mark.parametrize("covariance", ["shared", "per_class", "diagonal"])
def test_bayesian_classifier(covariance):
    r = FIXTURES["estimators"]
    model = BayesianClassifier(covariance=covariance, pooling="unbiased").fit(r["X"], r["y"])
    assert_close(model.predict_proba(r["test"]), r["posteriors"][covariance], SAME_FORMULA)


def test_batch_regression():
    r = FIXTURES["estimators"]
    model = BatchLogisticRegression(max_iter=30_000, random_state=1).fit(
        r["X"], np.array(r["y"]) > 0
    )
    assert_close([*model.intercept_, *model.coef_[0]], r["glm"], SAME_OPTIMUM)


def test_the_manifest_describes_the_r_sources_and_the_exact_platform():
    sources = ROOT.glob("r_reference/*.R")
    hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in sources}
    assert FIXTURES["manifest"]["sha256"] == hashes, "run tox -e fixtures"
    assert FIXTURES["manifest"]["platform"] == "x86_64 linux-gnu"
