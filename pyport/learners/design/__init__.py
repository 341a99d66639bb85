"""The matrix of features that every model reads: scaling it, and summing over its rows."""

from pyport.learners.design.matrix import FEW_FEATURES, Design, Layout, Scaling

__all__ = ["FEW_FEATURES", "Design", "Layout", "Scaling"]
