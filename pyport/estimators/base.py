"""What the estimators share: predicting through a fitted rule."""

import warnings
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from pyport.checks import Floats, Ints
from pyport.errors import InputError, SeparationWarning
from pyport.estimators.inputs import MatrixLike, as_input_errors, checked_features
from pyport.estimators.targets import Labels, LabelsLike, checked_classes
from pyport.learners.design import Design, Scaling
from pyport.learners.design.blocks import Matrix
from pyport.learners.design.scaling import learn_scaling, scaled_design
from pyport.learners.logistic.separation import NO_MAXIMUM, separates
from pyport.learners.rules import Linear, Rule
from pyport.rbase import RandomStream
from pyport.text import listing

Seed = int | np.random.Generator | np.random.RandomState | None

_R_SEEDS = 2**31  # scikit-learn's seeds go up to 2**32, and R's do not.


class Classifier(ClassifierMixin, BaseEstimator):
    classes_: Labels
    rule_: Rule

    def predict(self, X: MatrixLike) -> Labels:
        """The most probable class of each row.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers, in the columns that `fit` saw.

        Returns
        -------
        array of shape (rows,)
            Labels from `classes_`. A tie goes to the earlier class.

        Raises
        ------
        InputError
            If X is not as described.
        sklearn.exceptions.NotFittedError
            Before `fit`.
        """
        rows = self._new_rows(X)
        return self.classes_.take(self.rule_.choices(rows))

    def predict_proba(self, X: MatrixLike) -> Floats:
        """The probability of each class, for each row.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers, in the columns that `fit` saw.

        Returns
        -------
        array of shape (rows, classes)
            The columns are in the order of `classes_`.

        Raises
        ------
        InputError
            If X is not as described.
        sklearn.exceptions.NotFittedError
            Before `fit`.
        """
        rows = self._new_rows(X)
        return self.rule_.probabilities(rows)

    def predict_log_proba(self, X: MatrixLike) -> Floats:
        """The logarithm of `predict_proba`, which stays finite where that underflows.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers, in the columns that `fit` saw.

        Returns
        -------
        array of shape (rows, classes)
            The columns are in the order of `classes_`.

        Raises
        ------
        InputError
            If X is not as described.
        sklearn.exceptions.NotFittedError
            Before `fit`.
        """
        rows = self._new_rows(X)
        return self.rule_.log_probabilities(rows)

    def decision_function(self, X: MatrixLike) -> Floats:
        """The scores whose softmax is `predict_proba`.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers, in the columns that `fit` saw.

        Returns
        -------
        array of shape (rows,) or (rows, classes)
            The log-odds of `classes_[1]` or, with more than two classes, a score for each.

        Raises
        ------
        InputError
            If X is not as described.
        sklearn.exceptions.NotFittedError
            Before `fit`.
        """
        rows = self._new_rows(X)
        scores = self.rule_.scores(rows)
        if len(self.classes_) > 2:
            return scores
        if self.rule_.width == 1:
            return scores[:, 0]
        return scores[:, 1] - scores[:, 0]

    @property
    def coef_(self) -> Floats:
        """Weights in the units of X: (1, features) for two classes, else (classes, features)."""
        return self._linear_rule().coef

    @property
    def intercept_(self) -> Floats:
        """An intercept for each row of `coef_`."""
        return self._linear_rule().intercept

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rule_")

    def _linear_rule(self) -> Linear:
        if not isinstance(self.rule_, Linear):
            raise AttributeError("coef_ and intercept_ need covariance='shared'")
        return self.rule_

    def _training_rows(self, X: MatrixLike, y: LabelsLike) -> tuple[Matrix, Ints]:
        if hasattr(self, "rule_"):
            del self.rule_  # If this fit fails, the last one must not answer for it.
        rows = checked_features(self, X, reset=True)
        self.classes_, codes = checked_classes(y, len(rows))
        if len(self.classes_) < 2:
            raise InputError(
                f"y has only one class, {listing(self.classes_.tolist())}: add rows of another"
            )
        return rows, codes

    def _new_rows(self, X: MatrixLike) -> Matrix:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        return checked_features(self, X, reset=False)


class LogisticClassifier(Classifier):
    standardize: bool
    random_state: Seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _design(self, X: MatrixLike, y: LabelsLike) -> tuple[Design, Ints]:
        rows, codes = self._training_rows(X, y)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} classes: "
                f"wrap {type(self).__name__} in sklearn.multiclass.OneVsRestClassifier"
            )
        scaling = learn_scaling(rows) if self.standardize else Scaling.identity(rows.shape[1])
        return scaled_design(rows, scaling), codes

    def _stream(self) -> RandomStream:
        seed = self.random_state
        if isinstance(seed, np.random.Generator):
            return RandomStream(int(seed.integers(_R_SEEDS)))
        if isinstance(seed, Integral):
            return RandomStream(int(seed) if int(seed) < _R_SEEDS else int(seed) % _R_SEEDS)
        with as_input_errors():
            generator = check_random_state(seed)
        return RandomStream(generator.randint(_R_SEEDS - 1))

    def _adopt(self, weights: Floats, design: Design, codes: Ints) -> None:
        rule = Linear.from_weights(weights[None])
        self.rule_ = rule.unscaled(design.scaling)
        if separates(rule, design, codes):
            warnings.warn(NO_MAXIMUM, SeparationWarning, stacklevel=3)
