"""The models on wide data, many classes and many categories, beside scikit-learn."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.commands import PYPORT
from benchmarks.harness import Bench, command, measure
from pyport import BayesianClassifier, SGDLogisticRegression
from pyport.learners.models import Fit, TrainingSet, fit_model

WIDE_SHAPES = ((45, 2000), (300, 2400), (64, 6830), (200, 50_000))
MEGABYTES_FOR_CATEGORIES = 400

_SPARSE_SCRIPT = """
import sys, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
X = pd.read_csv(sys.argv[1])
y = X.pop("y")
encoder = make_column_transformer((OneHotEncoder(), ["town"]), remainder=StandardScaler())
model = make_pipeline(encoder, LogisticRegression(C=float("inf"), tol=1e-8, max_iter=10_000))
X_seen, X_new, y_seen, y_new = train_test_split(X, y, test_size=0.2, stratify=y)
print(model.fit(X_seen, y_seen).score(X_new, y_new), model.fit(X, y).score(X, y))
"""


def run(bench: Bench) -> None:
    _wide(bench)
    _middling(bench)
    _logistic(bench)
    _categories(bench)


def _wide(bench: Bench) -> None:
    for rows, features in WIDE_SHAPES:
        X, y = bench.blobs(rows, features)
        # The other solvers form a features x features matrix, and are far slower here.
        peers = {"LDA, svd": partial(LinearDiscriminantAnalysis().fit, X, y)}
        for covariance, goal in (("shared", 3), ("per_class", 2)):
            ours = partial(BayesianClassifier(covariance=covariance).fit, X, y)
            bench.race(f"{covariance} fit, {rows} x {features:,}", ours, peers, goal)
        ours = partial(BayesianClassifier(covariance="diagonal").fit, X, y)
        peers = {"GaussianNB": partial(GaussianNB().fit, X, y)}
        bench.race(f"diagonal fit, {rows} x {features:,}", ours, peers, 2)

    X, y = bench.blobs(300, 3000)
    passes = 100_000 // len(X)  # The default number of updates.
    descent = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=0.01, max_iter=passes, tol=None
    )
    peers = {"SGDClassifier": partial(make_pipeline(StandardScaler(), descent).fit, X, y)}
    bench.race("sgd fit, 300 x 3,000", partial(SGDLogisticRegression().fit, X, y), peers, 2)

    name = "per_class fit, 10 x 30,000 beside 10 x 3,000"
    if bench.only in name:
        fit = BayesianClassifier(covariance="per_class").fit
        X, y = bench.blobs(10, 30_000)[0], np.arange(10) % 2
        small, large = measure(partial(fit, X[:, :3000].copy(), y)), measure(partial(fit, X, y))
        ratio, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        bench.row(name, large, small, ratio, 12, max(ratio, memory) <= 12, f"memory {memory:.1f}x")


def _middling(bench: Bench) -> None:
    for rows, features in ((600_000, 13), (40_000, 150)):
        X, y = bench.blobs(rows, features)
        ours = partial(BayesianClassifier().fit(X, y).predict_proba, X)
        peer = partial(LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba, X)
        bench.race(f"shared predict_proba, {rows:,} x {features}", ours, {"LDA": peer}, 2)
    ours = partial(BayesianClassifier(covariance="per_class").fit, X, y)
    peer = partial(QuadraticDiscriminantAnalysis(solver="eigen").fit, X, y)
    bench.race(f"per_class fit, {rows:,} x {features}", ours, {"QDA, eigen": peer}, 3)


def _logistic(bench: Bench) -> None:
    for rows, features, classes, spread in (
        (5000, 10, 30, 0.5),
        (10_000, 20, 50, 0.5),
        (1500, 10, 50, 1.5),  # There is no maximum.
        (500_000, 20, 2, 0.3),
        (50_000, 200, 2, 0.1),
        (5000, 1000, 2, 0.03),
        (20_000, 1000, 2, 0.03),
        (10_000, 1000, 2, 0.1),  # Nor here.
        (300, 3000, 2, 0.1),
    ):
        y = np.arange(rows) % classes
        X = bench.rng.normal(size=(rows, features))
        X += spread * bench.rng.normal(size=(classes, features))[y]
        _race_logistic(bench, f"{rows:,} x {features:,}, {classes} classes", X, y)
        if features < rows:
            X += X @ bench.rng.normal(size=(features, features)) / features**0.5 / 2
            _race_logistic(bench, f"{rows:,} x {features:,}, {classes} classes, correlated", X, y)


def _race_logistic(bench: Bench, case: str, X: np.ndarray, y: np.ndarray) -> None:
    """The peer is told whether to penalise, which pyport has to find out."""
    name = f"logistic, {case}"
    if bench.only not in name:
        return
    ours = partial(_fit, "logistic", X.T.copy(), [0] * X.shape[1], y)
    solver = LogisticRegression(C=1 if ours().penalised else np.inf, tol=1e-8, max_iter=10_000)
    peer = make_pipeline(StandardScaler(), solver)
    # With many features both sides run L-BFGS, and wait for the same products.
    goal = 1 if X.shape[1] >= 1000 else 2
    bench.race(name, ours, {"lbfgs": partial(peer.fit, X, y)}, goal)


def _categories(bench: Bench) -> None:
    rows, towns = 120_000, 700
    town = bench.rng.integers(towns, size=(rows, 1))
    effects = bench.rng.normal(size=towns)[town[:, 0]] / 2
    numbers = bench.rng.normal(size=(rows, 2))
    y = (effects + numbers[:, 0] + bench.rng.logistic(size=rows) > 0).astype(int)
    case = f"{rows:,} rows, {towns} categories"

    ours = partial(_fit, "naive-bayes", town.T.astype(float), [towns], y)
    peers = {"CategoricalNB": partial(CategoricalNB().fit, town, y)}
    bench.race(f"naive-bayes, {case}", ours, peers, 2)
    ours = partial(_fit, "logistic", town.T.astype(float), [towns], y)
    peer = make_pipeline(OneHotEncoder(), LogisticRegression(C=np.inf, tol=1e-8, max_iter=10_000))
    bench.race(f"logistic, {case}", ours, {"sparse lbfgs": partial(peer.fit, town, y)}, 2)

    names = {model: f"pyport train {model}, {case}" for model in ("lda", "logistic", "sgd")}
    if not any(bench.only in name for name in names.values()):
        return
    with TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        frame = pd.DataFrame(numbers.round(3), columns=["a", "b"])
        frame.assign(town=[f"town{k}" for k in town[:, 0]], y=y).to_csv(data, index=False)
        script = measure(command(sys.executable, "-c", _SPARSE_SCRIPT, data, runs=2))
        for model, name in names.items():
            words = ["train", data, "--model", model, "--save", "model.json"]
            cost = measure(command(PYPORT, *words, cwd=folder, runs=2))
            ratio = script.seconds / cost.seconds
            met = ratio >= 2 and cost.megabytes < MEGABYTES_FOR_CATEGORIES
            note = f"sparse logistic script; under {MEGABYTES_FOR_CATEGORIES} MB"
            bench.row(name, cost, script, ratio, 2, met, note)


def _fit(name: str, values: np.ndarray, category_counts: list[int], codes: np.ndarray) -> Fit:
    names = [f"x{j}" for j in range(len(values))]
    return fit_model(name, TrainingSet(values, category_counts, codes, names), seed=1)
