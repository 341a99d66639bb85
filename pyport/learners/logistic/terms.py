"""Which features get a weight, as in `glm`: no reference level, and none that earlier ones explain.

A term is a position among the weights, where 0 is the intercept and 1 + j is feature j.
"""

from dataclasses import replace

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.learners.design import Design, Layout
from pyport.learners.design.sums import gram

_GLM_TOLERANCE = 1e-11  # glm drops a column if less than this share of its length is new.
_GRAM_TOLERANCE = 1e-13  # The same for its squared length, which is all that a Gram matrix shows.
_INVOLVED = 1e-9  # A term's part in an exact combination is rounding error below this share.


def with_intercept(features: Ints) -> Ints:
    """The terms of the intercept and these features."""
    return np.concatenate([[0], 1 + features])


def contrast_features(layout: Layout, occurs: Bools) -> Ints:
    """The numbers, and the categories that occur, but for the first of these in each column."""
    categories = np.flatnonzero(occurs & ~layout.is_number)
    _, references = np.unique(layout.column_of_feature[categories], return_index=True)
    return np.union1d(layout.number_features, np.delete(categories, references))


def independent_terms(products: Floats, terms: Ints) -> Ints:
    """Those terms that are not combinations of earlier ones, from their Gram matrix."""
    terms = terms[products.diagonal()[terms] > 0]
    lengths = np.sqrt(products.diagonal()[terms])
    cosines = products[np.ix_(terms, terms)] / lengths / lengths[:, None]
    cosines[np.diag_indices(len(terms))] += _GRAM_TOLERANCE
    # Column j of the inverse factor has the multiples that leave the new part of term j, divided by
    # that part's length. Rounding error grows with those multiples, and so does the part that the
    # raised diagonal adds. A term is independent if its own part is the larger.
    added_share = _GRAM_TOLERANCE * np.sum(np.linalg.inv(cholesky(cosines)) ** 2, axis=0)
    return terms[added_share < 1 / 2]


def cholesky(matrix: Floats) -> Floats:
    """The upper factor. Where rounding leaves the matrix singular, its diagonal is raised."""
    raised = matrix
    lift = np.finfo(float).eps
    while True:
        try:
            return np.asarray(np.linalg.cholesky(raised).T, np.float64)
        except np.linalg.LinAlgError:
            raised = matrix + np.diag(lift * matrix.diagonal() + lift**4)
            lift *= 10


class Basis:
    """The terms that are independent in some rows, with their numbers made orthogonal.

    Sums of squares lose half the digits, which columns such as a year and its cube cannot spare.
    So the sums are taken over `design`, whose numbers are combinations of those of `plain`.
    """

    def __init__(self, plain: Design, candidates: Ints) -> None:
        self.plain = plain
        # The intercept counts as a number.
        self._places = with_intercept(plain.layout.number_features)
        root = _triangle(np.vstack([np.ones(len(plain)), plain.numbers.T]).T)
        numbers = np.flatnonzero(np.isin(self._places, candidates))
        dependent = np.setdiff1d(numbers, _independent_columns(root, numbers))
        self.terms = np.setdiff1d(candidates, self._places[dependent])
        self._orthogonalise(root)
        if plain.layout.has_categories:
            self.terms = independent_terms(gram(self.design), self.terms)
            self._orthogonalise(root)

    def reweigh(self, curvature: Floats) -> None:
        """Make the numbers orthogonal under the row weights that gave this curvature."""
        numbers = np.flatnonzero(np.isin(self._places, self.terms))
        places = self._places[numbers]
        self._divide(numbers, cholesky(curvature[np.ix_(places, places)]))

    def from_plain(self, weights: Floats) -> Floats:
        """The inverse of `to_plain`."""
        converted = weights.copy()
        converted[self._places] = np.linalg.solve(self._mix, weights[self._places])
        return converted

    def to_plain(self, weights: Floats) -> Floats:
        """From weights on `design`, along the first axis, to the same scores from `plain`."""
        converted = weights.copy()
        converted[self._places] = self._mix @ weights[self._places]
        return converted

    def inverse_root(self, products: Floats) -> Floats:
        """L such that L L' inverts the terms' part of `products`, with 0 for other features."""
        root = np.zeros((len(products), len(self.terms)))
        root[self.terms] = np.linalg.inv(cholesky(products[np.ix_(self.terms, self.terms)]))
        return root

    def null_space(self, dropped: Ints) -> Floats:
        """For each dropped term, a column of weights on `plain` that gives these rows no score."""
        products = gram(self.design)
        root = self.inverse_root(products)
        vectors = -root @ (root.T @ products[:, dropped])
        vectors[dropped, np.arange(len(dropped))] = 1
        return self.to_plain(vectors)

    def determined_terms(self, dropped: Ints) -> Ints:
        """The terms that have no part in the combination that makes any dropped one."""
        if not len(dropped):
            return self.terms
        products = gram(self.design)
        lengths = np.sqrt(products.diagonal()[dropped])
        spreads = np.linalg.norm(self.to_plain(self.inverse_root(products)), axis=1)
        # Without the term, this much of the dropped one would be left unexplained.
        parts = np.abs(self.null_space(dropped)[self.terms]) / spreads[self.terms, None]
        return self.terms[(parts <= _INVOLVED * lengths).all(axis=1)]

    def _orthogonalise(self, root: Floats) -> None:
        self._mix = np.eye(len(self._places))
        numbers = np.flatnonzero(np.isin(self._places, self.terms))
        self._divide(numbers, _triangle(root[:, numbers]))

    def _divide(self, numbers: Ints, triangle: Floats) -> None:
        """Multiply these numbers by a triangle's inverse, scaled so that the intercept stays 1."""
        self._mix[:, numbers] = self._mix[:, numbers] @ np.linalg.inv(triangle / triangle[0, 0])
        mixed = self._mix[1:, 1:].T @ self.plain.numbers.T
        mixed += self._mix[0, 1:, None]
        self.design = replace(self.plain, numbers=mixed.T)


def _independent_columns(matrix: Floats, columns: Ints) -> Ints:
    """Those of these columns that are not combinations of earlier ones, by QR as in `glm`."""
    least_lengths = _GLM_TOLERANCE * np.linalg.norm(matrix, axis=0)
    unexplained = matrix[:, columns]
    kept: list[int] = []
    while (is_new := np.linalg.norm(unexplained, axis=0) > least_lengths[columns]).any():
        columns = columns[is_new]
        triangle = _triangle(unexplained[:, is_new])
        is_clear = np.abs(triangle.diagonal()) > least_lengths[columns[: len(triangle)]]
        run = np.logical_and.accumulate(is_clear).sum()  # Past a dependent column, QR misleads.
        kept += columns[:run].tolist()
        columns, unexplained = columns[run:], triangle[run:, run:]
    return np.array(kept, np.int64)


def _triangle(matrix: Floats) -> Floats:
    """R of its QR decomposition, whose columns have the same lengths and angles."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))
