"""Noticing that the logistic likelihood has no maximum, and saying so.

It has none when the weights can move for ever in a direction that makes some rows more probable
and no row less so, which is called complete or quasi-complete separation.
"""

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import Design
from pyport.learners.products import counts_by_class
from pyport.learners.rules import Linear
from pyport.threads import row_blocks

NO_MAXIMUM = (
    "the weights separate the training rows, so the likelihood has no maximum: their size and "
    "the probabilities depend on where the fit stopped"
)

# Two groups of classes are apart once their rows give each other less probability than this in all.
_NO_CONFUSION = 1e-4


def separates(rule: Linear, design: Design, codes: Ints) -> bool:
    """Whether every row's own class scores higher than any other."""
    for rows in row_blocks(len(design), design.layout.columns + rule.width):
        scores = design[rows].times(rule.coef) + rule.intercept[:, None]
        if not classifies_all(scores, codes[rows]):
            return False
    return True


def classifies_all(scores: Floats, codes: Ints) -> bool:
    """`separates` for scores of shape (classes, rows), or for one row of log-odds."""
    if len(scores) == 1:
        return bool(np.where(codes == 1, scores[0] > 0, scores[0] < 0).all())
    own = scores[codes, np.arange(len(codes))]
    return np.count_nonzero(scores >= own) == len(codes)


def columns_lacking_a_class(design: Design, codes: Ints, classes: int) -> list[int]:
    """The columns in which some category has rows, and none of them is of some class."""
    layout = design.layout
    if not layout.has_categories:
        return []
    counts = counts_by_class(design, codes, classes)
    lacking = (counts.min(axis=0) == 0) & (design.scaling.factors > 0) & ~layout.is_number
    return np.flatnonzero(np.logical_or.reduceat(lacking, layout.starts)).tolist()


def classes_fall_apart(confusion: Floats) -> bool:
    """Whether the classes form two groups that the fit no longer confuses at all.

    `confusion[k, l]` is the probability of class l, summed over the rows of class k.
    """
    links = confusion + confusion.T
    np.fill_diagonal(links, 0)
    laplacian = np.diag(links.sum(axis=1)) - links
    # A graph's Laplacian has a second eigenvalue near 0 if a cut splits it at almost no cost.
    return bool(np.linalg.eigvalsh(laplacian)[1] < _NO_CONFUSION)
