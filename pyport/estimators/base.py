"""What the estimators share: predicting through a fitted rule."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state

from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError, SeparationWarning
from pyport.estimators.validation import checked_features, encoded_labels
from pyport.learners.blocks import Features
from pyport.learners.design import Scaling
from pyport.learners.rules import Linear, Rule
from pyport.learners.separation import NO_MAXIMUM, separates
from pyport.rbase import RandomStream
from pyport.text import listing


class Classifier(ClassifierMixin, BaseEstimator):
    classes_: NDArray[Any]
    rule_: Rule

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        rows = self._new_rows(X)
        return self.classes_.take(self.rule_.choices(rows))

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (rows, classes), in the order of `classes_`."""
        rows = self._new_rows(X)
        return self.rule_.probabilities(rows)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`, which stays finite where that underflows."""
        rows = self._new_rows(X)
        return self.rule_.log_probabilities(rows)

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of `classes_[1]`, or with more classes a score for each."""
        rows = self._new_rows(X)
        scores = self.rule_.scores(rows)
        if len(self.classes_) > 2:
            return scores
        return scores[:, 0] if self.rule_.width == 1 else scores[:, 1] - scores[:, 0]

    @property
    def coef_(self) -> Floats:
        """Weights in the units of X: (1, features) for two classes, else (classes, features)."""
        return self._linear_rule().coef

    @property
    def intercept_(self) -> Floats:
        return self._linear_rule().intercept

    def __sklearn_is_fitted__(self) -> bool:
        return "rule_" in vars(self)

    def _linear_rule(self) -> Linear:
        if not isinstance(self.rule_, Linear):
            raise AttributeError("coef_ and intercept_ need covariance='shared'")
        return self.rule_

    def _training_rows(self, X: Any, y: Any) -> tuple[Features, Ints]:
        self.__dict__.pop("rule_", None)  # If this fit fails, the last one must not answer for it.
        rows = checked_features(self, X, reset=True)
        self.classes_, codes = encoded_labels(y, len(rows))
        if len(self.classes_) < 2:
            raise InputError(
                f"y has only one class, {listing(self.classes_.tolist())}: add rows of another"
            )
        return rows, codes

    def _new_rows(self, X: Any) -> Features:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        return checked_features(self, X, reset=False)


class LogisticClassifier(Classifier):
    standardize: bool
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _design(self, X: Any, y: Any) -> tuple[Floats, Bools, Scaling]:
        rows, codes = self._training_rows(X, y)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} classes: "
                f"wrap {type(self).__name__} in sklearn.multiclass.OneVsRestClassifier"
            )
        scaling = Scaling.learn(rows, self.standardize)
        return scaling.apply(rows), codes == 1, scaling

    def _stream(self) -> RandomStream:
        seed = self.random_state
        if isinstance(seed, np.random.Generator):
            return RandomStream(int(seed.integers(2**31)))
        if isinstance(seed, Integral):  # scikit-learn's seeds go up to 2**32, and R's do not.
            return RandomStream(int(seed) if int(seed) < 2**31 else int(seed) % 2**31)
        return RandomStream(check_random_state(seed).randint(2**31 - 1))

    def _adopt(self, weights: Floats, X: Floats, targets: Bools, scaling: Scaling) -> None:
        self.rule_ = scaling.unscaled(Linear(weights[None, 1:], weights[:1]))
        if separates(weights, X, targets):
            warnings.warn(NO_MAXIMUM, SeparationWarning, stacklevel=3)
