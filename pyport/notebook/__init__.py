"""The R notebook, cell by cell, with R's answers and the notebook's quirks.

Cell 1 is `dataset`, 2 `linear`, 3 `gaussian`, 4 `regression` with `descent`, and 5 `experiment`.
"""

from pyport.notebook.experiment import Replay, replay
from pyport.notebook.gaussian import bayesian
from pyport.notebook.linear import cost, predict, sigmoid
from pyport.notebook.regression import logistic
from pyport.notebook.remarks import Remark
from pyport.notebook.step import Step

__all__ = [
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
