"""The sums over a design's rows that fitting needs, without writing out its 0/1 features.

In `weighted_sums` and `gram`, X is the design with a column of ones before it, for the intercept.
"""

import numpy as np

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.learners.design.matrix import Design, Scaling


def weighted_sums(design: Design, weights: Floats) -> Floats:
    """`weights @ X` for weights of shape (sums, rows). The shape is (sums, 1 + features)."""
    layout = design.layout
    sums = np.empty((len(weights), 1 + layout.features))
    sums[:, 0] = weights.sum(axis=1)
    if layout.has_categories:
        sums[:, 1:] = _category_sums(design, weights)
        sums[:, 1 + layout.number_features] = weights @ design.numbers
    else:
        sums[:, 1:] = weights @ design.numbers
    return sums


def gram(design: Design, weights: Floats | None = None) -> Floats:
    """`X.T @ diag(weights) @ X` for weights that are not negative, by default all 1."""
    layout = design.layout
    if weights is None:
        weights, rooted = np.ones(len(design)), design.numbers
    else:
        rooted = design.numbers * np.sqrt(weights)[:, None]

    products = np.empty((1 + layout.features, 1 + layout.features))
    products[0] = products[:, 0] = weighted_sums(design, weights[None])[0]
    inner = products[1:, 1:]
    if not layout.has_categories:
        inner[:] = rooted.T @ rooted
        return products

    pairs = np.zeros((layout.features + 1, layout.features + 1))
    _add_pairs(np.ascontiguousarray(design.slots), weights, pairs)
    half_scaled = _scaled(pairs[:-1, :-1], design.scaling)
    inner[:] = _scaled(half_scaled.T, design.scaling)
    numbers = layout.number_features
    mixed = _category_sums(design, design.numbers.T * weights)
    mixed[:, numbers] = rooted.T @ rooted
    inner[numbers] = mixed
    inner[:, numbers] = mixed.T
    return products


def counts_by_class(design: Design, codes: Ints, classes: int) -> Ints:
    """How many rows of each class have each category: (classes, features), with 0 for numbers."""
    slot_count = design.layout.features + 1
    cells = (codes * slot_count + design.slots).ravel()
    return np.bincount(cells, minlength=classes * slot_count).reshape(classes, -1)[:, :-1]


def _category_sums(design: Design, weights: Floats) -> Floats:
    """`weights @ X` at the categories' features, and 0 at the others."""
    totals = np.zeros((len(weights), design.layout.features + 1))
    _add_by_slot(np.ascontiguousarray(design.slots), np.ascontiguousarray(weights), totals)
    return _scaled(totals[:, :-1], design.scaling)


def _scaled(totals: Floats, scaling: Scaling) -> Floats:
    """From sums of 0/1 features, on the last axis, to sums of the centred features."""
    scaled = scaling.layout.column_totals(totals)
    scaled *= -scaling.centres
    scaled += totals
    scaled *= scaling.factors
    return scaled


@kernel()
def _add_by_slot(slots: Ints, weights: Floats, totals: Floats) -> None:
    for k in range(len(weights)):
        for column in range(len(slots)):
            for i in range(slots.shape[1]):
                totals[k, slots[column, i]] += weights[k, i]


@kernel()
def _add_pairs(slots: Ints, weights: Floats, pairs: Floats) -> None:
    for first in range(len(slots)):
        for second in range(len(slots)):
            for i in range(len(weights)):
                pairs[slots[first, i], slots[second, i]] += weights[i]
