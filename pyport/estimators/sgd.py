"""The notebook's logistic regression."""

from typing import Any, Self

from pyport import defaults
from pyport.checks import real_number, whole_number
from pyport.estimators.base import LogisticClassifier
from pyport.learners.sgd import auto_decay, auto_updates, fit_sgd


class SGDLogisticRegression(LogisticClassifier):
    """Binary logistic regression, updated one row at a time as in the notebook.

    With `max_updates=999, decay=0.999, standardize=False` the weights are the notebook's, negated.

    Parameters
    ----------
    learning_rate : the size of the first step.
    decay : "auto" or the factor on the rate after each update.
        "auto" ends at a hundredth of the first rate, and is at least 0.999.
    max_updates : "auto" or a count. "auto" is five passes, and at least 100,000.
    tol : stop once the absolute errors of the training probabilities sum to this or less.
    standardize : descend on features of mean 0 and standard deviation 1.
    record_cost : keep that sum after every update, or at 1,000 even steps if there are more.
    random_state : an integer means R's `set.seed` with that integer.

    Attributes
    ----------
    classes_ : array of shape (2,)
    coef_, intercept_ : the log-odds of `classes_[1]`, in the units of X.
    n_updates_, decay_ : the updates made and the decay used.
    costs_, cost_updates_ : the trace and the updates made at each point; empty unless recorded.
    """

    def __init__(
        self,
        *,
        learning_rate: float = defaults.ETA,
        decay: float | str = "auto",
        max_updates: int | str = "auto",
        tol: float = defaults.EPSILON,
        standardize: bool = True,
        record_cost: bool = False,
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.decay = decay
        self.max_updates = max_updates
        self.tol = tol
        self.standardize = standardize
        self.record_cost = record_cost
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X of shape (rows, features) and y with two classes."""
        eta, tol = real_number("learning_rate", self.learning_rate, 0), real_number("tol", self.tol)
        rows, targets, scaling = self._design(X, y)
        updates = auto_updates(len(rows)) if self.max_updates == "auto" else self.max_updates
        updates = whole_number("max_updates", updates, 0)
        self.decay_ = real_number(
            "decay", auto_decay(updates) if self.decay == "auto" else self.decay, 0, 1
        )
        weights, self.n_updates_, self.cost_updates_, self.costs_ = fit_sgd(
            rows,
            targets,
            self._stream(),
            eta=eta,
            decay=self.decay_,
            epsilon=tol,
            max_updates=updates,
            trace=self.record_cost,
        )
        self._adopt(weights, rows, targets, scaling)
        return self
