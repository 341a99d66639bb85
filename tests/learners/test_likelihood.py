import numpy as np
import pytest
from scipy.special import expit

from pyport.learners.design import Design
from pyport.learners.logistic.likelihood import likelihood_of
from pyport.parity.tolerance import SAME_FORMULA
from tests.support import assert_close


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_cost_neither_overflows_nor_clips(order):
    scores, codes = np.tile([-800, -40, 0.5, 40, 40], 500), np.tile([0, 1, 1, 1, 0], 500)
    X = np.array(np.c_[scores, np.ones(2500)], order=order)
    with likelihood_of(Design.of(X), codes, 2) as likelihood:
        now = likelihood.evaluate(np.array([[1.0, 1, -1]]))
    assert_close(now.cost / 2500, 16.094815396836022, SAME_FORMULA)
    assert_close(now.gradient[0, 1:] / 2500, (expit(scores) - codes) @ X / 2500, SAME_FORMULA)
    assert now.misclassified == 1000
