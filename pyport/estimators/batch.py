"""Logistic regression by batch gradient descent."""

from typing import Self

import numpy as np

from pyport.checks import real_number, whole_number
from pyport.errors import InputError
from pyport.estimators.base import LogisticClassifier, Seed
from pyport.estimators.inputs import MatrixLike, checked_features
from pyport.estimators.targets import LabelsLike, checked_classes
from pyport.learners.design import Scaling
from pyport.learners.design.scaling import scaled_design
from pyport.learners.logistic.batch import ITERATIONS, Rows, fit_batch, stable_rate
from pyport.limits import CELLS
from pyport.text import listing


class BatchLogisticRegression(LogisticClassifier):
    """Binary logistic regression by gradient descent on the summed cross-entropy.

    Parameters
    ----------
    learning_rate : "auto" or float
        The factor on the gradient in each step. "auto" is 0.001, or less where that would diverge.
    max_iter : int
        The number of steps.
    standardize : bool
        Whether to descend on features of mean 0 and standard deviation 1.
    random_state : int, NumPy generator or None
        Seeds the normal start. An integer means R's `set.seed` with that integer.

    Attributes
    ----------
    classes_ : array of shape (2,)
        The sorted labels.
    coef_, intercept_ : arrays of shape (1, features) and (1,)
        The log-odds of `classes_[1]`, in the units of X.
    learning_rate_ : float
        The rate used.
    n_iter_ : int
        The steps made.
    train_costs_, validation_costs_ : arrays of shape (n_iter_,)
        The mean cross-entropy before each step. The second is None without held-out rows.
    """

    def __init__(
        self,
        *,
        learning_rate: float | str = "auto",
        max_iter: int = ITERATIONS,
        standardize: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.standardize = standardize
        self.random_state = random_state

    def fit(
        self,
        X: MatrixLike,
        y: LabelsLike,
        X_val: MatrixLike | None = None,
        y_val: LabelsLike | None = None,
    ) -> Self:
        """Learn the weights.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers.
        y : array of shape (rows,)
            Labels of two classes, of any one type.
        X_val, y_val : optional
            Held-out rows and their labels, which serve only for `validation_costs_`.

        Returns
        -------
        BatchLogisticRegression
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
        rate = None
        if self.learning_rate != "auto":
            rate = real_number("learning_rate", self.learning_rate, 0)
        self.n_iter_ = whole_number("max_iter", self.max_iter, 1, CELLS)
        design, codes = self._design(X, y)
        held_out = self._held_out(X_val, y_val, design.scaling)
        self.learning_rate_ = stable_rate(design) if rate is None else rate
        sets = [Rows(design, codes == 1), *held_out]
        fit = fit_batch(sets, self._stream(), self.learning_rate_, self.n_iter_)
        self.train_costs_ = fit.costs[0]
        self.validation_costs_ = fit.costs[1] if held_out else None
        self._adopt(fit.weights, design, codes)
        return self

    def _held_out(self, X: MatrixLike | None, y: LabelsLike | None, scaling: Scaling) -> list[Rows]:
        if X is None and y is None:
            return []
        if X is None or y is None:
            raise InputError("X_val and y_val go together: pass both or neither")
        rows = checked_features(self, X, reset=False)
        found, codes = checked_classes(y, len(rows))
        unknown = [label for label in found.tolist() if label not in self.classes_.tolist()]
        if unknown:
            raise InputError(
                f"y_val has the label {listing(unknown)}, which y lacks: drop those rows"
            )
        is_second_class = np.asarray(found == self.classes_[1])
        return [Rows(scaled_design(rows, scaling), is_second_class[codes])]
