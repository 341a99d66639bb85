"""pyport.rbase and the notebook's functions, beside R and beside NumPy, SciPy or scikit-learn."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.commands import notebook_code
from benchmarks.harness import Bench, Cost, Measured
from examples.gibbs import gibbs
from pyport import notebook, rbase
from pyport.testing import RSession

InR = Callable[..., Measured]  # Takes R code and its variables, and gives a contestant.

_TIMER = """
best_time <- function(work) {
  work()
  times <- c()
  while (length(times) < 3 || sum(times) < 0.25) {
    start <- Sys.time(); work(); times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}"""

# Defines the functions of a script in `cells`, and runs nothing else of it.
_LOAD_FUNCTIONS = """
cells <- list2env(list(dmvnorm = mvtnorm::dmvnorm, c0 = 1))
for (line in parse(text = script)) {
  if (length(line) == 3 && is.call(line[[3]]) && identical(line[[3]][[1]], quote(`function`))) {
    eval(line, cells)
  }
}"""

_LARGE = 5_000_000


def run(bench: Bench) -> None:
    with RSession() as R:
        R(_TIMER)

        def in_r(code: str, **variables: object) -> Measured:
            return Measured(lambda: Cost(R(f"best_time(function() {code})", **variables)))

        _stream(bench, in_r)
        _distributions(bench, in_r)
        _metropolis(bench, in_r)
        R.source(Path(gibbs.__file__).with_suffix(".R"))
        _gibbs(bench, in_r)
        _small_inputs(bench, in_r)
        _weighted_samples(bench, in_r)
        _summaries(bench, in_r)
        _products(bench, in_r)
        _numerals(bench, in_r)
        _matrices(bench, in_r)
        label, script = notebook_code()
        R(_LOAD_FUNCTIONS, script=script)
        _cells(bench, in_r, label)


def _stream(bench: Bench, in_r: InR) -> None:
    rng = rbase.RandomStream(int(bench.rng.integers(2**31)))
    for n, goal in ((1000, 1), (_LARGE, 2)):
        for name in ("runif", "rnorm", "sample"):
            peer = in_r(f"{name}(n)", n=n)
            bench.race(f"{name}({n:,})", partial(getattr(rng, name), n), {"R": peer}, goal)

    cases = {
        "runif(5e6, 1, 3)": partial(rng.runif, _LARGE, 1, 3),
        "rnorm(5e6, 1, 3)": partial(rng.rnorm, _LARGE, 1, 3),
        "sample(5e6, replace = TRUE)": partial(rng.sample, _LARGE, replace=True),
        "sample(1e9, 1e6)": partial(rng.sample, 10**9, 10**6),
    }
    for code, ours in cases.items():
        bench.race(code, ours, {"R": in_r(code)}, 2)

    for rows, features in ((1_000_000, 2), (40_000, 50)):
        sigma = np.eye(features) + 0.5
        peer = in_r("mvtnorm::rmvnorm(n, sigma = S)", n=rows, S=sigma)
        ours = partial(rng.rmvnorm, rows, sigma=sigma)
        bench.race(f"rmvnorm, {rows:,} x {features}", ours, {"R": peer}, 2)


def _distributions(bench: Bench, in_r: InR) -> None:
    """Where a method rejects or searches, both sides wait for mispredicted branches."""
    rng = rbase.RandomStream(int(bench.rng.integers(2**31)))
    cases = [
        ("rlnorm", 0, 1),
        ("rexp", 2),
        *(("rgamma", shape) for shape in (0.5, 2.5, 40)),
        ("rchisq", 5),
        ("rt", 5),
        *(("rbeta", shape, 3) for shape in (0.5, 2)),
        *(("rpois", lam) for lam in (4, 50)),
        *(("rbinom", size, 0.3) for size in (1, 20, 5000)),
    ]
    for name, *parameters in cases:
        code = f"{name}(2e6, {', '.join(map(str, parameters))})"
        bench.race(code, partial(getattr(rng, name), 2e6, *parameters), {"R": in_r(code)}, 2)


_METROPOLIS = """{
  log_target <- function(x) -x * x / 2
  x <- 0
  for (step in 1:steps) {
    y <- rnorm(1, x, 2)
    if (log(runif(1)) < log_target(y) - log_target(x)) x <- y
  }
}"""


def _chain(steps: int, rng: rbase.RandomStream) -> float:
    def log_target(x: float) -> float:
        return -x * x / 2

    x = 0.0
    for _ in range(steps):
        y = rng.rnorm(mean=x, sd=2)
        if math.log(rng.runif()) < log_target(y) - log_target(x):
            x = y
    return x


def _chain_of_vectors(steps: int, rng: rbase.RandomStream) -> float:
    def log_target(x: float) -> float:
        return -x * x / 2

    x = 0.0
    for _ in range(steps):
        y = rng.rnorm(1, x, 2)[0]
        if math.log(rng.runif(1)[0]) < log_target(y) - log_target(x):
            x = y
    return x


def _metropolis(bench: Bench, in_r: InR) -> None:
    steps, rng = 100_000, rbase.RandomStream(1)
    for name, chain, goal in (
        ("n = 1", _chain_of_vectors, 1),
        ("no n", _chain, 3),
        ("compiled", numba.njit(_chain), 50),
    ):
        peer = in_r(_METROPOLIS, steps=steps)
        bench.race(f"Metropolis, {name}", partial(chain, steps, rng), {"R": peer}, goal)


def _gibbs(bench: Bench, in_r: InR) -> None:
    steps, rng = 100_000, rbase.RandomStream(int(bench.rng.integers(2**31)))
    y = gibbs.simulate(200, rng)
    for name, sampler in (("plain", gibbs.gibbs), ("compiled", numba.njit(gibbs.gibbs))):
        peer = in_r("gibbs(y, steps)", y=y, steps=steps)
        bench.race(f"Gibbs, {name}", partial(sampler, y, steps, rng), {"R": peer}, 2)


def _small_inputs(bench: Bench, in_r: InR) -> None:
    """R's built-in operators cost less than one call in Python, so they have no goal."""
    rng, calls = rbase.RandomStream(1), 10_000
    x, X = rng.runif(5), rng.rnorm(30).reshape(10, 3)
    S = rbase.var(X)
    with_goal = {
        "set.seed(1)": partial(rbase.RandomStream, 1),
        "rgamma(5, 2)": partial(rng.rgamma, 5, 2),
        "rpois(1, 3)": partial(rng.rpois, lam=3),
        "sample(10)": partial(rng.sample, 10),
        "sample(5, 1, prob = x)": partial(rng.sample, 5, 1, prob=x),
        "mvtnorm::rmvnorm(1, sigma = S)": partial(rng.rmvnorm, 1, sigma=S),
        "mvtnorm::dmvnorm(X, sigma = S)": partial(rbase.dmvnorm, X, sigma=S),
        "mean(x)": partial(rbase.mean, x),
        "sd(x)": partial(rbase.sd, x),
        "var(X)": partial(rbase.var, X),
        "scale(X)": partial(rbase.scale, X),
        "colMeans(X)": partial(rbase.col_means, X),
        "seq(0, 1, 0.1)": partial(rbase.seq, 0, 1, 0.1),
    }
    built_in = {
        "sum(x)": partial(rbase.sum, x),
        "round(x, 2)": partial(rbase.round, x, 2),
        "S %*% S": partial(rbase.matmul, S, S),
        "as.numeric('1.5')": partial(rbase.as_numeric, "1.5"),
    }

    def repeat(call: Callable[[], object]) -> None:
        for _ in range(calls):
            call()

    for code, call in (with_goal | built_in).items():
        peer = in_r(f"for (i in 1:{calls}) {code}", x=x, X=X, S=S)
        goal = 1 if code in with_goal else 0
        bench.race(f"small, {calls:,} x {code}", partial(repeat, call), {"R": peer}, goal)


def _weighted_samples(bench: Bench, in_r: InR) -> None:
    rng = rbase.RandomStream(int(bench.rng.integers(2**31)))

    def race(kind: str, prob: np.ndarray, size: int, replace: bool) -> None:
        name = f"sample, {size:,} of {len(prob):,} {kind} weights{', replace' if replace else ''}"
        peer = in_r("sample(length(p), size, replace, p)", p=prob, size=size, replace=replace)
        bench.race(name, partial(rng.sample, len(prob), size, replace, prob), {"R": peer}, 2)

    for items in (2, 200, 1_000_000):
        race("distinct", bench.rng.random(items), 2_000_000, replace=True)
    for items, size in ((20_000, 20_000), (1_000_000, 10), (1_000_000, 1000)):
        race("distinct", bench.rng.random(items), size, replace=False)
        race("tied", bench.rng.integers(1, 50, items).astype(float), size, replace=False)


def _summaries(bench: Bench, in_r: InR) -> None:
    """One chain of long double additions binds both sides, so the goal is to keep level."""
    x = bench.rng.normal(size=_LARGE)
    for name in ("sum", "mean", "sd"):
        peer = in_r(f"{name}(x)", x=x)
        bench.race(f"{name}, {_LARGE:,}", partial(getattr(rbase, name), x), {"R": peer}, 0.9)


def _products(bench: Bench, in_r: InR) -> None:
    shapes = [(800, 800, 800), (500_000, 20, 1), (200_000, 20, 20), (20, 200_000, 20)]
    for rows, depth, columns in shapes:
        for order in "CF":
            A = np.asarray(bench.rng.normal(size=(rows, depth)), order=order)
            B = np.asarray(bench.rng.normal(size=(depth, columns)), order=order)
            name = f"matmul, {rows:,} x {depth:,} x {columns}, {order} order"
            bench.race(name, partial(rbase.matmul, A, B), {"R": in_r("A %*% B", A=A, B=B)}, 1)


def _numerals(bench: Bench, in_r: InR) -> None:
    for digits in (5, 15):
        texts = [f"{x:.{digits}g}" for x in bench.rng.normal(size=1_000_000).tolist()]
        peer = in_r("as.numeric(x)", x=np.array(texts, object))
        for kind, given in (("Series", pd.Series(texts, dtype="string[pyarrow]")), ("list", texts)):
            name = f"as_numeric, 1,000,000 of {digits} digits, {kind}"
            bench.race(name, partial(rbase.as_numeric, given), {"R": peer}, 1)


def _matrices(bench: Bench, in_r: InR) -> None:
    """SciPy is shown too, with a goal of 1x, though it gives other bits."""
    for rows, features in ((500, 2), (500_000, 20), (20_000, 200)):
        values, _ = bench.blobs(rows, features)
        mean, sigma = values.mean(axis=0), np.cov(values.T)
        goal = 2 if rows > 500 else 1
        for order in "CF":
            X, shape = np.asarray(values, order=order), f"{rows:,} x {features}, {order} order"
            bench.race(
                f"scale, {shape}", partial(rbase.scale, X), {"R": in_r("scale(X)", X=X)}, goal
            )
            bench.race(f"var, {shape}", partial(rbase.var, X), {"R": in_r("var(X)", X=X)}, 1)
            bench.race(
                f"col_means, {shape}",
                partial(rbase.col_means, X),
                {"R": in_r("colMeans(X)", X=X)},
                goal,
            )
            peers = {
                "R": in_r("mvtnorm::dmvnorm(X, m, s)", X=X, m=mean, s=sigma),
                "SciPy": partial(stats.multivariate_normal.pdf, X, mean, sigma),
            }
            for name, peer in peers.items():
                ours = partial(rbase.dmvnorm, X, mean, sigma)
                bench.race(f"dmvnorm, {shape}", ours, {name: peer}, goal if name == "R" else 1)


def _cells(bench: Bench, in_r: InR, label: str) -> None:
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
