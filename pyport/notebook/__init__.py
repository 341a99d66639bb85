"""The R notebook, cell by cell, with R's answers and the notebook's quirks.

Cell 1 is `dataset`, with `features` and `labels`. Cell 2 is `linear`, 3 is `gaussian`, 4 is
`regression`, and 5 is `experiment`. What they compile for speed is in `kernels`.
"""

from pyport.notebook.dataset import Dataset
from pyport.notebook.experiment import Replay, replay
from pyport.notebook.gaussian import bayesian
from pyport.notebook.linear import cost, predict, sigmoid
from pyport.notebook.regression import logistic
from pyport.notebook.remarks import Remark
from pyport.notebook.step import Step

__all__ = [
    "Dataset",
    "Remark",
    "Replay",
    "Step",
    "bayesian",
    "cost",
    "logistic",
    "predict",
    "replay",
    "sigmoid",
]
