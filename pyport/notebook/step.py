"""What the notebook computes at one training size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Bools, Floats
from pyport.notebook.gaussian import Classification, Gaussians


class Step(NamedTuple):
    size: int
    weights: Floats
    random_seed: NDArray[np.int32]  # After the fit.
    gaussians: Gaussians
    bayesian: Classification  # Of the test rows.
    logistic_predicts_c0: Bools
    errors: tuple[float, float]  # Bayesian, then logistic.
