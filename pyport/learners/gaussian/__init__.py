"""Classifiers that give each class a Gaussian: LDA, QDA and naive Bayes."""

from pyport.learners.gaussian.discriminant import GaussianFit

__all__ = ["GaussianFit"]
