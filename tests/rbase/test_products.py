import numpy as np
import pytest

from pyport import rbase
from pyport.errors import InputError
from tests.rbase.inputs import uniforms
from tests.support import assert_same


@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [(1, 1, 1), (7, 30, 3), (1, 1100, 1), (5, 1100, 5), (3, 75, 600), (600, 75, 2), (200, 300, 90)],
)
def test_matrices_in_any_memory_order(R, rows, depth, columns):
    A, B = uniforms(rows, depth), uniforms(depth, columns, seed=2)
    r = R("unname(tail(A %*% B, c(5, 5), keepnums = FALSE))", A=A, B=B)
    for left in (A, np.asfortranarray(A), np.repeat(A, 2, axis=1)[:, ::2]):
        for right in (B, np.asfortranarray(B)):
            product = rbase.matmul(left, right)
            assert_same(product[-5:, -5:], r)
            assert_same(product, A @ B, exact=False)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((3,), (3,)),
        ((1,), (3,)),
        ((3,), (3, 2)),
        ((3,), (1, 2)),
        ((2, 3), (3,)),
        ((3, 1), (2,)),
        ((2, 0), (0, 2)),
        ((0, 2), (2, 3)),
    ],
    ids=str,
)
def test_a_vector_is_a_row_or_a_column_as_in_r(R, left, right):
    A, B = uniforms(*left), uniforms(*right, seed=2)
    assert_same(rbase.matmul(A, B), R("A %*% B", A=A, B=B))


def test_missing_and_infinite_values(R):
    A, B = uniforms(4, 30), uniforms(30, 3, seed=2)
    A[0, 0], A[1, 1], B[1, 0] = np.nan, np.inf, 0
    assert_same(rbase.matmul(A, B), R("A %*% B", A=A, B=B))


@pytest.mark.parametrize(
    ("left", "right"), [((2,), (3,)), ((3,), (1,)), ((2, 3), (2,)), ((2, 2, 2), (2, 2))]
)
def test_shapes_that_do_not_fit(left, right):
    with pytest.raises(InputError, match="a column for each row"):
        rbase.matmul(np.ones(left), np.ones(right))
