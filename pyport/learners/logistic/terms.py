"""Which features get a weight, as in `glm`: no reference level, and none that earlier ones explain.

A term is a position among the weights, where 0 is the intercept and 1 + j is feature j.
"""

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.learners.design import Layout

_GLM_TOLERANCE = 1e-11  # glm drops a column if less than this share of its length is new.
_GRAM_TOLERANCE = 1e-13  # The same for its squared length, which is all that a Gram matrix shows.


def with_intercept(features: Ints) -> Ints:
    """The terms of the intercept and these features."""
    return np.concatenate([[0], 1 + features])


def contrast_features(layout: Layout, occurs: Bools) -> Ints:
    """The numbers, and the categories that occur, but for the first of these in each column."""
    categories = np.flatnonzero(occurs & ~layout.is_number)
    columns = layout.starts.searchsorted(categories, side="right")
    _, references = np.unique(columns, return_index=True)
    return np.union1d(layout.number_features, np.delete(categories, references))


def independent_columns(matrix: Floats, columns: Ints) -> Ints:
    """Those of these columns that are not combinations of earlier ones, by QR as in `glm`."""
    least_lengths = _GLM_TOLERANCE * np.linalg.norm(matrix, axis=0)
    unexplained = matrix[:, columns]
    kept: list[int] = []
    while (is_new := np.linalg.norm(unexplained, axis=0) > least_lengths[columns]).any():
        columns = columns[is_new]
        triangle = np.linalg.qr(unexplained[:, is_new], mode="r")
        is_clear = np.abs(triangle.diagonal()) > least_lengths[columns[: len(triangle)]]
        run = np.logical_and.accumulate(is_clear).sum()  # Past a dependent column, QR misleads.
        kept += columns[:run].tolist()
        columns, unexplained = columns[run:], triangle[run:, run:]
    return np.array(kept, np.int64)


def independent_terms(gram: Floats, terms: Ints) -> Ints:
    """`independent_columns` from a Gram matrix, by the Gram-Schmidt process."""
    terms = terms[gram.diagonal()[terms] > 0]
    lengths = np.sqrt(gram.diagonal()[terms])
    cosines = gram[np.ix_(terms, terms)] / lengths / lengths[:, None]
    if cholesky(cosines).diagonal().min() ** 4 > _GRAM_TOLERANCE:  # None is in doubt.
        return terms

    units = np.zeros(cosines.shape)  # Orthonormal combinations of the terms, a row for each.
    for j in range(len(terms)):
        earlier = units[:j, :j]
        unexplained = np.append(-(earlier @ cosines[j, :j]) @ earlier, 1)
        square = unexplained @ cosines[: j + 1, : j + 1] @ unexplained
        # Rounding error grows with the multiples that had to be taken.
        if square > _GRAM_TOLERANCE * (unexplained @ unexplained):
            units[j, : j + 1] = unexplained / np.sqrt(square)
    return terms[units.diagonal() > 0]


def cholesky(matrix: Floats) -> Floats:
    """The upper factor. Where rounding leaves the matrix singular, its diagonal is raised."""
    raised = matrix.copy()
    lift = np.finfo(float).eps
    while True:
        try:
            return np.asarray(np.linalg.cholesky(raised).T, np.float64)
        except np.linalg.LinAlgError:
            np.fill_diagonal(raised, matrix.diagonal() * (1 + lift) + lift**4)
            lift *= 10
