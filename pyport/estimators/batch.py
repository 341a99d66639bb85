"""The article's logistic regression."""

from typing import Any, Self

import numpy as np

from pyport.checks import real_number, whole_number
from pyport.errors import InputError
from pyport.estimators.base import LogisticClassifier
from pyport.estimators.validation import checked_features, encoded_labels
from pyport.learners.batch import ARTICLE_ITERATIONS, Rows, fit_batch
from pyport.learners.design import Scaling
from pyport.text import listing


class BatchLogisticRegression(LogisticClassifier):
    """Binary logistic regression by gradient descent on the summed cross-entropy.

    Parameters
    ----------
    learning_rate : "auto" or a number. "auto" is 0.001, or less where that would diverge.
    max_iter : the number of steps.
    standardize : descend on features of mean 0 and standard deviation 1.
    random_state : seeds the normal start. An integer means R's `set.seed` with that integer.

    Attributes
    ----------
    classes_ : array of shape (2,)
    coef_, intercept_ : the log-odds of `classes_[1]`, in the units of X.
    learning_rate_, n_iter_ : the rate used and the steps made.
    train_costs_, validation_costs_ : the mean cross-entropy before each step. The second is None
        without held-out rows.
    """

    def __init__(
        self,
        *,
        learning_rate: float | str = "auto",
        max_iter: int = ARTICLE_ITERATIONS,
        standardize: bool = True,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.standardize = standardize
        self.random_state = random_state

    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> Self:
        """Learn from X and y. `X_val` and `y_val` serve only for `validation_costs_`."""
        rate = (
            None
            if self.learning_rate == "auto"
            else real_number("learning_rate", self.learning_rate, 0)
        )
        self.n_iter_ = whole_number("max_iter", self.max_iter, 1)
        rows, targets, scaling = self._design(X, y)
        held_out = self._held_out(X_val, y_val, scaling)
        weights, self.learning_rate_, self.train_costs_, self.validation_costs_ = fit_batch(
            (rows, targets), held_out, self._stream(), rate, self.n_iter_
        )
        self._adopt(weights, rows, targets, scaling)
        return self

    def _held_out(self, X: Any, y: Any, scaling: Scaling) -> Rows | None:
        if X is None and y is None:
            return None
        if X is None or y is None:
            raise InputError("X_val and y_val go together: pass both or neither")
        rows = checked_features(self, X, reset=False)
        found, codes = encoded_labels(y, len(rows))
        if unknown := [label for label in found.tolist() if label not in self.classes_.tolist()]:
            raise InputError(
                f"y_val has the label {listing(unknown)}, which y lacks: drop those rows"
            )
        return scaling.apply(rows), np.asarray(found == self.classes_[1])[codes]
