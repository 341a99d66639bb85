"""Naive Bayes on a table: a Gaussian for each number, and a frequency table for each category."""

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import Design
from pyport.learners.design.scatter import Moments, class_moments
from pyport.learners.design.sums import counts_by_class
from pyport.learners.gaussian import whitening
from pyport.learners.rules import NaiveBayes

LAPLACE = 1  # Added to every count, so that no category is impossible in a class.


def fit_naive_bayes(design: Design, codes: Ints) -> NaiveBayes:
    """As `e1071::naiveBayes` with `laplace = 1`. A missing cell is skipped, and not imputed."""
    counts = np.bincount(codes)
    layout = design.layout
    means = np.zeros((len(counts), layout.features))
    scales = np.zeros((len(counts), layout.features))
    if len(layout.number_columns):
        moments = _moments_of_known(design, codes, counts)
        means[:, layout.number_features] = moments.means
        scales[:, layout.number_features] = _scales(moments, counts)
    log_frequencies = _log_frequencies(design, codes, len(counts))
    return NaiveBayes(means, scales, log_frequencies, np.log(counts / len(codes)))


def _moments_of_known(design: Design, codes: Ints, counts: Ints) -> Moments:
    """Each class's means and variances. Where it has too few cells, the classes' pool stands in."""
    if design.missing is None:
        weights = 1 / np.maximum(counts - 1, 1)
        return class_moments(design.numbers, codes, weights, pooled=False, diagonal=True)

    shape = len(counts), design.numbers.shape[1]
    means, squares, known = np.empty(shape), np.empty(shape), np.empty(shape)
    for k in range(len(counts)):
        numbers, missing = design.numbers[codes == k], design.missing[codes == k]
        known[k] = len(numbers) - missing.sum(axis=0)
        means[k] = numbers.sum(axis=0) / np.maximum(known[k], 1)  # A missing cell holds 0.
        numbers -= means[k]
        numbers[missing] = 0
        squares[k] = np.einsum("ij,ij->j", numbers, numbers)
    freedom = np.maximum(known - 1, 0)
    pool = squares.sum(axis=0) / np.maximum(freedom.sum(axis=0), 1)
    return Moments(means, np.where(freedom > 0, squares / np.maximum(freedom, 1), pool))


def _scales(moments: Moments, counts: Ints) -> Floats:
    """One over each standard deviation, shrunk as for any diagonal covariance."""
    freedom = counts - 1
    within_variances = whitening.pooled(moments.covariances, freedom)
    columns = whitening.varying_columns(within_variances, moments.means, counts)
    if not len(columns.kept):
        return np.zeros(moments.means.shape)
    return whitening.whiten_diagonals(moments.covariances, freedom, columns, None).transforms


def _log_frequencies(design: Design, codes: Ints, classes: int) -> Floats:
    """Of shape (classes, features), with 0 for numbers and for categories that no row has."""
    counts = counts_by_class(design, codes, classes)
    seen = counts.any(axis=0)
    smoothed = np.where(seen, counts + LAPLACE, 0.0)
    totals = design.layout.column_totals(smoothed)
    log_frequencies = np.zeros(smoothed.shape)
    log_frequencies[:, seen] = np.log(smoothed[:, seen] / totals[:, seen])
    return log_frequencies
