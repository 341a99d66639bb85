"""The estimators, beside scikit-learn's solvers for the same model and a plain NumPy loop."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Bench
from pyport import BatchLogisticRegression, BayesianClassifier, SGDLogisticRegression

SHAPES = ((500, 2), (1_000_000, 20), (100_000, 200))


def run(bench: Bench) -> None:
    X, y = bench.blobs(398, 8)
    ours = partial(BatchLogisticRegression().fit, X[:298], y[:298], X[298:], y[298:])
    loop = partial(numpy_descent, X[:298], y[:298], 10_000, (X[298:], y[298:]))
    bench.race("batch fit, the article's size", ours, {"NumPy loop": loop}, 2)
    for rows, features in SHAPES:
        for kind, X, y in _inputs(*bench.blobs(rows, features)):
            case = f"{rows:,} x {features}, {kind}"
            _bayesian(bench, case, X, y)
            _logistic(bench, case, X, y)


def _inputs(X: np.ndarray, y: np.ndarray) -> Iterator[tuple[str, Any, Any]]:
    words = np.array(["no", "yes"])[y]
    yield "C, 0/1", X, y
    yield "Fortran, text", np.asfortranarray(X), words
    # A block for each column, as read_csv gives.
    yield (
        "DataFrame, text",
        pd.DataFrame({f"x{j}": x.copy() for j, x in enumerate(X.T)}, copy=False),
        pd.Series(words),
    )


def _bayesian(bench: Bench, case: str, X: Any, y: Any) -> None:
    solvers = {  # The svd solvers are several times slower to fit than these.
        "shared": [LinearDiscriminantAnalysis(solver=solver) for solver in ("lsqr", "eigen")],
        "per_class": [QuadraticDiscriminantAnalysis(solver="eigen")],
        "diagonal": [GaussianNB()],
    }
    for covariance, peers in solvers.items():
        ours = BayesianClassifier(covariance=covariance)
        goal = 4 if len(X) > 500 and covariance != "diagonal" else 2
        fits = {repr(peer): partial(peer.fit, X, y) for peer in peers}
        bench.race(f"{covariance} fit, {case}", partial(ours.fit, X, y), fits, goal)
        _predictions(bench, covariance, case, ours, peers[0], X, y)


def _logistic(bench: Bench, case: str, X: Any, y: Any) -> None:
    passes = 200 if len(X) == 500 else 5  # The default number of updates.
    peer = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=0.01, max_iter=passes, tol=None
    )
    for name, standardize, rival in (
        ("sgd", True, make_pipeline(StandardScaler(), peer)),
        ("unscaled sgd", False, peer),
    ):
        ours = SGDLogisticRegression(standardize=standardize)
        bench.race(
            f"{name} fit, {case}",
            partial(ours.fit, X, y),
            {"SGDClassifier": partial(rival.fit, X, y)},
            2,
        )
    _predictions(bench, "sgd", case, ours, peer, X, y)

    batch = BatchLogisticRegression(max_iter=10_000 if len(X) == 500 else 100)
    loop = partial(
        numpy_descent, np.asarray(X), np.isin(y, [1]) | np.isin(y, ["yes"]), batch.max_iter
    )
    bench.race(f"batch fit, {case}", partial(batch.fit, X, y), {"NumPy loop": loop}, 2)
    _predictions(bench, "batch", case, batch, peer, X, y, every_method=False)


def _predictions(
    bench: Bench,
    name: str,
    case: str,
    ours: Any,
    peer: Any,
    X: Any,
    y: Any,
    every_method: bool = True,
) -> None:
    cases = [("predict_proba", "predict_proba", X, 2), ("predict one row", "predict", X[:1], 3)]
    if every_method and name != "sgd":  # The linear models share these methods' code.
        methods = ("predict", "predict_log_proba", "decision_function")
        cases += [(method, method, X, 2) for method in methods if hasattr(peer, method)]
    for model in (ours, peer):
        model.fit(X[:2000], y[:2000])
    for label, method, rows, goal in cases:
        theirs = {type(peer).__name__: partial(getattr(peer, method), rows)}
        bench.race(f"{name} {label}, {case}", partial(getattr(ours, method), rows), theirs, goal)


def numpy_descent(X: np.ndarray, y: np.ndarray, iterations: int, *held_out: Any) -> list[float]:
    """Batch gradient descent in plain NumPy, recording the same costs."""
    w, b, costs = np.random.default_rng(0).normal(size=X.shape[1]), 0.0, []
    rate, sets = min(0.001, 1 / len(X)), [*held_out, (X, y.astype(float))]
    for _ in range(iterations):
        for rows, targets in sets:
            p = 1 / (1 + np.exp(-(rows @ w + b)))
            costs.append(-np.mean(targets * np.log(p) + (1 - targets) * np.log(1 - p)))
        residuals = p - targets
        w -= rate * (residuals @ X)
        b -= rate * residuals.sum()
    return costs
