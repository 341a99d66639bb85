import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from pyport.learners.design.scatter import class_moments
from pyport.parity.tolerance import SAME_FORMULA
from tests.support import assert_close, blobs

CODES = np.repeat([0, 1, 2], [60_000, 39_990, 10])  # Sorted, so most blocks lack a class.
X = np.c_[blobs(100_000, 3)[0] + 1e4 * CODES[:, None], np.full(100_000, 0.1)]
WEIGHTS = 1 / (np.bincount(CODES) - 1)


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("diagonal", [False, True])
def test_blocks_merge_to_the_moments_of_the_whole(pooled, diagonal):
    means, scatter = class_moments(X, CODES, WEIGHTS, pooled=pooled, diagonal=diagonal)
    classes = [np.asfortranarray(X[k == CODES]) for k in range(3)]
    expected = np.array(
        [rows.var(axis=0, ddof=1) if diagonal else np.cov(rows.T) for rows in classes]
    )
    assert_close(means, [rows.mean(axis=0) for rows in classes], SAME_FORMULA)
    assert_close(scatter, expected.sum(axis=0, keepdims=True) if pooled else expected, SAME_FORMULA)
    assert not scatter[..., -1].any()


def test_the_thread_count_changes_no_bit():
    def scatter(threads):
        with threadpool_limits(threads):
            return class_moments(X, CODES, WEIGHTS, pooled=True, diagonal=False)[1].tolist()

    assert scatter(1) == scatter(2)
