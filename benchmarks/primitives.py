"""pyport.rbase and the notebook's functions, beside R and beside NumPy, SciPy or scikit-learn."""

from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from benchmarks.commands import notebook_code
from benchmarks.harness import Bench, Cost, Measured
from pyport import notebook, rbase
from pyport.parity.session import Session

_TIMER = """
best_time <<- function(work) {
  work()
  times <- c()
  while (length(times) < 3 || sum(times) < 0.25) {
    start <- Sys.time(); work(); times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}; NULL"""


def run(bench: Bench) -> None:
    with Session() as R:
        R(_TIMER)

        def in_r(code: str, **variables: Any) -> Measured:
            return Measured(lambda: Cost(R(f"best_time(function() {code})", **variables)[0]))

        _stream(bench, in_r)
        _matrices(bench, in_r)
        label, code = notebook_code()
        R("cells <<- load_engine(code); cells$c0 <- 1; NULL", code=code.splitlines())
        _cells(bench, in_r, label)


def _stream(bench: Bench, in_r: Any) -> None:
    rng = rbase.RandomStream(int(bench.rng.integers(2**31)))
    for n in (1000, 5_000_000):
        goal = 2 if n > 1000 else 1
        for name in ("runif", "rnorm", "sample"):
            bench.race(
                f"{name}({n:,})",
                partial(getattr(rng, name), n),
                {"R": in_r(f"{name}(n)", n=n)},
                goal,
            )
    peer = in_r("sample(n, replace = TRUE)", n=n)
    bench.race(f"sample({n:,}, replace)", partial(rng.sample, n, replace=True), {"R": peer}, 2)
    bench.race(
        "sample(1e9, 1e6)", partial(rng.sample, 10**9, 10**6), {"R": in_r("sample(1e9, 1e6)")}, 2
    )


def _matrices(bench: Bench, in_r: Any) -> None:
    """SciPy is shown too, with a goal of 1x, though it gives other bits."""
    for rows, features in ((500, 2), (500_000, 20), (20_000, 200)):
        values, _ = bench.blobs(rows, features)
        mean, sigma = values.mean(axis=0), np.cov(values.T)
        large = rows > 500
        for order in "CF":
            X, shape = np.asarray(values, order=order), f"{rows:,} x {features}, {order} order"
            bench.race(
                f"scale, {shape}", partial(rbase.scale, X), {"R": in_r("scale(X)", X=X)}, 1 + large
            )
            bench.race(f"var, {shape}", partial(rbase.var, X), {"R": in_r("var(X)", X=X)}, 1)
            bench.race(
                f"col_means, {shape}",
                partial(rbase.col_means, X),
                {"R": in_r("colMeans(X)", X=X)},
                1,
            )
            peers = {
                "R": in_r("mvtnorm::dmvnorm(X, m, s)", X=X, m=mean, s=sigma),
                "SciPy": partial(stats.multivariate_normal.pdf, X, mean, sigma),
            }
            for name, peer in peers.items():
                ours = partial(rbase.dmvnorm, X, mean, sigma)
                bench.race(f"dmvnorm, {shape}", ours, {name: peer}, 1 + (large and name == "R"))


def _cells(bench: Bench, in_r: Any, label: str) -> None:
    for rows, features in ((500, 2), (20_000, 20)):
        X, y = bench.blobs(rows, features)
        w, rng = bench.rng.normal(size=features + 1), rbase.RandomStream(1)
        cases = {
            "sigmoid(w, X)": partial(notebook.sigmoid, w, X),
            "predict(w, X, 1, 0)": partial(notebook.predict, w, X, 1, 0),
            "cost(w, X, y, 1)": partial(notebook.cost, w, X, y, 1),
            "bayesian(X, y, X, y, 1, 0)": partial(notebook.bayesian, X, y, X, y, 1, 0),
            f"logistic(X, y, {rows}, 1, 0.01, 0.01, 100)": partial(
                notebook.logistic, X, y, rows, 1, 0.01, 0.01, 100, rng=rng
            ),
        }
        for call, ours in cases.items():
            name = f"notebook.{call.partition('(')[0]}, {rows:,} x {features}"
            bench.race(name, ours, {label: in_r(f"cells${call}", w=w, X=X, y=y)}, 2)
