"""Classifiers that give each class a Gaussian: LDA, QDA and naive Bayes."""

from pyport.learners.gaussian.discriminant import GaussianFit  # Pickles from 0.2.0 look here.

__all__ = ["GaussianFit"]
