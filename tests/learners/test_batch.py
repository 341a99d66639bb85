import numpy as np

from pyport.learners.logistic.batch import cross_entropy
from pyport.parity.tolerance import SAME_FORMULA
from tests.support import assert_close


def test_cross_entropy_neither_overflows_nor_clips():
    scores, targets = np.c_[[-800, -40, 0.5, 40, 40]], np.array([0, 1, 1, 1, 0], bool)
    total = cross_entropy(scores, targets, np.array([0.0, 1.0]), np.empty(0), np.empty(32))
    assert_close(total / 5, 16.094815396836022, SAME_FORMULA)
