"""The port of perceptron.R. Where R draws from its global stream, this draws from `rng`."""

import numpy as np
from numpy.typing import NDArray

from pyport import rbase
from pyport.rbase import RandomStream

Floats = NDArray[np.float64]


def simulate(n: int, rng: RandomStream) -> tuple[Floats, Floats]:
    sigma = np.reshape([1, 0.6, 0.6, 2], (2, 2), order="F")  # R fills a matrix by column.
    X = np.vstack([rng.rmvnorm(n, [0, 0], sigma), rng.rmvnorm(n, [2, -1], sigma)])
    return np.floor(X * 1000) / 1000, np.repeat([-1.0, 1.0], n)


def fit(X: Floats, y: Floats, passes: int, rng: RandomStream) -> Floats:
    w = rng.rnorm(X.shape[1], sd=0.1)
    for _ in range(passes):
        for i in rng.sample(len(X)) - 1:  # R counts from 1.
            if y[i] * rbase.sum(w * X[i]) <= 0:
                w = w + 0.1 * y[i] * X[i]
    return w


def resample(x: Floats, rng: RandomStream) -> float:
    return rbase.mean(rng.sample(x, replace=True))


def boot_se(x: Floats, B: int, rng: RandomStream) -> float:
    return rbase.sd([resample(x, rng) for _ in range(B)])


def study(rng: RandomStream, n: int = 60, B: int = 200) -> dict[str, Floats | float]:
    features, y = simulate(n, rng)
    X = np.column_stack([np.ones(len(features)), features])
    train = rng.sample(len(X), 0.7 * len(X)) - 1
    test = np.setdiff1d(np.arange(len(X)), train)
    w = fit(X[train], y[train], 5, rng)
    right = np.sign(rbase.matmul(X[test], w).ravel()) == y[test]
    return {"weights": w, "accuracy": rbase.mean(right), "se": boot_se(right, B, rng)}
