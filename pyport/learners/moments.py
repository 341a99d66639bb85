"""Class means and scatter matrices in one pass, from BLAS products of centred blocks."""

from itertools import pairwise

import numpy as np

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.learners.blocks import Features, block, blocks_of, check_finite
from pyport.threads import mapper


def class_moments(
    X: Features, codes: Ints, weights: Floats, *, pooled: bool, diagonal: bool
) -> tuple[Floats, Floats]:
    """Each class's mean, and its scatter matrix times its weight.

    The matrices have shape (classes, features, features); `pooled` sums the first axis to length
    one, and `diagonal` drops the last. A column that is constant in a class scatters exactly 0.
    """
    classes, features = len(weights), X.shape[1]
    shape = (1 if pooled else classes, *(features,) * (1 if diagonal else 2))
    roots = np.sqrt(weights)

    def scatter(groups: list[Floats]) -> Floats:
        out = np.empty(shape)
        for k, rows in enumerate(groups):
            if diagonal:
                np.einsum("ij,ij->j", rows, rows, out=out[k])
            else:
                np.matmul(rows.T, rows, out=out[k])
        return out

    def summarise(rows: slice) -> tuple[Ints, Floats, Floats]:
        values = np.ascontiguousarray(block(X, rows))
        centred, means = np.empty(values.shape), np.zeros((classes, features))
        bounds = np.zeros(classes + 1, np.int64)
        _centre_by_class(values, codes[rows], roots, bounds, means, centred)
        with np.errstate(all="ignore"):
            return (
                bounds,
                means,
                scatter(
                    [centred] if pooled else [centred[a:b] for a, b in pairwise(bounds.tolist())]
                ),
            )

    blocks = blocks_of(X)
    total, counts, means = np.zeros(shape), [], []
    with mapper(len(blocks)) as run, np.errstate(all="ignore"):
        for bounds, block_means, within in run(summarise, blocks):
            total += within
            counts.append(bounds[1:] - bounds[:-1])
            means.append(block_means)
        mean = means[0]
        if len(blocks) > 1:
            mean, between = _merge(np.array(counts).T, np.stack(means, axis=1))
            between *= roots[:, None, None]
            total += scatter([between.reshape(-1, features)] if pooled else list(between))
        check_finite(total, X)
    return mean, total


def unit_factors(variances: Floats, means: Floats) -> Floats:
    """One over each standard deviation, or 0 for a column that is constant up to rounding."""
    deviations = np.sqrt(variances)
    return 1 / np.where(deviations > 2.0**-50 * np.abs(means), deviations, np.inf)


def _merge(counts: Ints, means: Floats) -> tuple[Floats, Floats]:
    """From (classes, blocks) of them: overall means, and rows that scatter as the blocks do."""
    pivot = means[np.arange(len(means)), counts.argmax(axis=1)]
    offsets = means - pivot[:, None]
    shift = np.einsum("kb,kbj->kj", counts / counts.sum(axis=1, keepdims=True), offsets)
    return pivot + shift, (offsets - shift[:, None]) * np.sqrt(counts)[:, :, None]


@kernel()
def _centre_by_class(
    X: Floats, codes: Ints, factors: Floats, bounds: Ints, means: Floats, out: Floats
) -> None:
    """Put class k's rows, less their mean and times factors[k], in out[bounds[k]:bounds[k + 1]]."""
    rows, features = X.shape
    for i in range(rows):
        bounds[codes[i]] += 1
    for k in range(len(means)):
        bounds[k + 1] += bounds[k]
    for i in range(rows - 1, -1, -1):
        bounds[codes[i]] -= 1
        place = bounds[codes[i]]
        for j in range(features):
            out[place, j] = X[i, j]

    for k in range(len(means)):
        members, mean = out[bounds[k] : bounds[k + 1]], means[k]
        if len(members) == 0:
            continue
        for i in range(len(members)):  # Measured from the first row, a constant sums to exactly 0.
            for j in range(features):
                mean[j] += members[i, j] - members[0, j]
        for j in range(features):
            mean[j] = members[0, j] + mean[j] / len(members)
        factor = factors[k]
        for i in range(len(members)):
            for j in range(features):
                members[i, j] = (members[i, j] - mean[j]) * factor
