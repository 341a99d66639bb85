"""Logistic regression by the notebook's stochastic gradient descent."""

from typing import Self

import numpy as np

from pyport.checks import real_number, whole_number
from pyport.estimators.base import LogisticClassifier, Seed
from pyport.estimators.inputs import MatrixLike
from pyport.estimators.targets import LabelsLike
from pyport.learners.logistic.sgd import SGDSettings, fit_sgd


class SGDLogisticRegression(LogisticClassifier):
    """Binary logistic regression, updated one row at a time as in the notebook.

    With `max_updates=999, decay=0.999, standardize=False` the weights are the notebook's, negated.

    Parameters
    ----------
    learning_rate : float
        The factor on the gradient in the first update.
    decay : "auto" or float
        The factor on the rate after each update. "auto" ends at a hundredth of the first rate,
        and is at least 0.999.
    max_updates : "auto" or int
        The most updates to make. "auto" is five passes over the rows, and at least 100,000.
    tol : float
        Stop once the absolute errors of the training probabilities sum to this or less.
    standardize : bool
        Whether to descend on features of mean 0 and standard deviation 1.
    record_cost : bool
        Whether to keep that sum after every update, or at 1,000 even steps if there are more.
    random_state : int, NumPy generator or None
        Seeds the start and the shuffles. An integer means R's `set.seed` with that integer.

    Attributes
    ----------
    classes_ : array of shape (2,)
        The sorted labels.
    coef_, intercept_ : arrays of shape (1, features) and (1,)
        The log-odds of `classes_[1]`, in the units of X.
    n_updates_ : int
        The updates made.
    decay_ : float
        The decay used.
    costs_, cost_updates_ : arrays
        The recorded sums, and the updates made before each. They are empty unless `record_cost`.
    """

    def __init__(
        self,
        *,
        learning_rate: float = SGDSettings.learning_rate,
        decay: float | str = "auto",
        max_updates: int | str = "auto",
        tol: float = SGDSettings.tol,
        standardize: bool = True,
        record_cost: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.decay = decay
        self.max_updates = max_updates
        self.tol = tol
        self.standardize = standardize
        self.record_cost = record_cost
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: LabelsLike) -> Self:
        """Learn the weights.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers.
        y : array of shape (rows,)
            Labels of two classes, of any one type.

        Returns
        -------
        SGDLogisticRegression
            This estimator.

        Raises
        ------
        InputError
            If the data or an option cannot be used, or if the weights overflow.

        Warns
        -----
        SeparationWarning
            If the weights separate the training rows.
        """
        settings = self._settings()
        design, codes = self._design(X, y)
        fit = fit_sgd(design, codes == 1, self._stream(), settings, trace=self.record_cost)
        self.decay_ = settings.decay_for(len(design))
        self.n_updates_ = fit.updates
        self.cost_updates_ = np.array(list(fit.trace.keys()))
        self.costs_ = np.array(list(fit.trace.values()))
        self._adopt(fit.weights, design, codes)
        return self

    def _settings(self) -> SGDSettings:
        decay = max_updates = None
        if self.decay != "auto":
            decay = real_number("decay", self.decay, 0, 1)
        if self.max_updates != "auto":
            max_updates = whole_number("max_updates", self.max_updates, 0)
        return SGDSettings(
            learning_rate=real_number("learning_rate", self.learning_rate, 0),
            decay=decay,
            max_updates=max_updates,
            tol=real_number("tol", self.tol),
        )
