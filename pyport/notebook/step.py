"""What the notebook computes at one training size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Bools, Floats
from pyport.notebook.gaussian import Classification, Gaussians
from pyport.rbase import RandomStream


class Step(NamedTuple):
    """Everything that the notebook computes at one training size.

    Attributes
    ----------
    size : int
        How many of the first training rows were used.
    stream_before, stream_after : RandomStream
        Copies of the random stream before and after the logistic fit.
    weights : ndarray of shape (1 + features,)
        Logistic regression's weights, intercept first.
    gaussians : Gaussians
        The Bayesian classifier's `priors`, `means` and `covariance`.
    bayesian : Classification
        Its `densities` and `predicts_c0` at the test rows.
    logistic_predicts_c0 : ndarray of bool
        Whether logistic regression gives each test row the label c0.
    bayesian_error, logistic_error : float
        The shares of test rows that are misclassified. NaN stands for R's NA.
    """

    size: int
    stream_before: RandomStream
    stream_after: RandomStream
    weights: Floats
    gaussians: Gaussians
    bayesian: Classification
    logistic_predicts_c0: Bools
    bayesian_error: float
    logistic_error: float

    @property
    def random_seed(self) -> NDArray[np.int32]:
        """R's `.Random.seed` after the logistic fit."""
        return self.stream_after.random_seed
