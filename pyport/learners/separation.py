"""Noticing that logistic weights separate their training rows."""

import numpy as np

from pyport.checks import Bools, Floats
from pyport.threads import row_blocks

NO_MAXIMUM = (
    "the weights separate the training rows, so the likelihood has no maximum: their size and "
    "the probabilities depend on where the fit stopped"
)


def separates(weights: Floats, X: Floats, targets: Bools) -> bool:
    signs = ((X[rows] @ weights[1:] + weights[0], targets[rows]) for rows in row_blocks(*X.shape))
    return all(np.where(wanted, scores > 0, scores < 0).all() for scores, wanted in signs)
