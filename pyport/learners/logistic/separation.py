"""Noticing that the logistic likelihood has no maximum, and saying so.

It has none when the weights can move for ever in a direction that makes some rows more probable
and no row less so, which is called complete or quasi-complete separation (Albert and Anderson
1984, "On the existence of maximum likelihood estimates in logistic regression models").
"""

from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.learners.design import Design
from pyport.learners.design.sums import counts_by_class
from pyport.learners.rules import Linear
from pyport.threads import row_blocks

NO_MAXIMUM = (
    "the weights separate the training rows, so the likelihood has no maximum: their size and "
    "the probabilities depend on where the fit stopped"
)

_GLANCE_ROWS = 32  # Of a class. Most columns show in these that they vary within it.


class Cut(NamedTuple):
    in_second_group: Bools  # For each class. The first class is in the first group.
    confusion: float  # The probability that the rows give to the other group, in all.


def separates(rule: Linear, design: Design, codes: Ints) -> bool:
    """Whether every row's own class scores higher than any other."""
    for rows in row_blocks(len(design), design.layout.columns + rule.width):
        scores = design[rows].times(rule.coef) + rule.intercept[:, None]
        if rule.width == 1:
            scores = np.vstack([-scores, scores])
        own = scores[codes[rows], np.arange(scores.shape[1])]
        if np.count_nonzero(scores >= own) > len(own):
            return False
    return True


def columns_lacking_a_class(design: Design, codes: Ints, classes: int) -> list[int]:
    """The columns that rule a class out for some rows, which a look at the table can tell.

    These have a category in which the class never occurs, or are numbers that the class has only
    at their least or their greatest value, as with a 0/1 column.
    """
    layout = design.layout
    is_lacking = counts_by_class(design, codes, classes).min(axis=0) == 0
    is_lacking[layout.number_features] = _holds_a_class_at_one_end(design.numbers, codes, classes)
    is_lacking &= design.scaling.factors > 0
    return np.flatnonzero(np.logical_or.reduceat(is_lacking, layout.starts)).tolist()


def weakest_cut(confusion: Floats) -> Cut:
    """The two groups of classes that a fit confuses least, by Fiedler's spectral method.

    `confusion[k, l]` is the probability of class l, summed over the rows of class k.
    """
    links = confusion + confusion.T
    np.fill_diagonal(links, 0)
    laplacian = np.diag(links.sum(axis=1)) - links
    # Adding a constant lifts the constant eigenvector, and leaves Fiedler's as the first.
    _, vectors = np.linalg.eigh(laplacian + links.sum() + 1)
    order = vectors[:, 0].argsort()
    widest_gap = np.diff(vectors[order, 0]).argmax()
    in_group = vectors[:, 0] > vectors[order[widest_gap], 0]
    return Cut(in_group != in_group[0], float(links[in_group][:, ~in_group].sum()))


def _holds_a_class_at_one_end(numbers: Floats, codes: Ints, classes: int) -> Bools:
    found = np.zeros(numbers.shape[1], bool)
    for k in range(classes):
        rows = np.flatnonzero(codes == k)
        first_row = numbers[rows[0]]
        suspects = np.flatnonzero((numbers[rows[:_GLANCE_ROWS]] == first_row).all(axis=0) & ~found)
        if len(suspects):
            columns, values = numbers[:, suspects], first_row[suspects]
            is_constant = (columns[rows] == values).all(axis=0)
            is_an_end = (values == columns.min(axis=0)) | (values == columns.max(axis=0))
            found[suspects] = is_constant & is_an_end
    return found
