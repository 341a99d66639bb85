"""Users' scikit-learn classifiers, as models in a comparison."""

from typing import Protocol, Self, TypeGuard

import numpy as np
import pandas as pd

from pyport import limits
from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.learners.design import Design
from pyport.learners.models import TrainingSet
from pyport.schema import Level
from pyport.study.data.table import Table
from pyport.study.validation.metrics import Predictions

_RANKING_METHODS = ("predict_proba", "decision_function")


class ClassifierLike(Protocol):
    """Anything with scikit-learn's interface for classifiers."""

    def fit(self, X: Floats, y: np.ndarray, /) -> Self: ...

    def predict(self, X: Floats, /) -> np.ndarray: ...


ModelLike = str | ClassifierLike  # A built-in model goes by its name.


def is_classifier(model: object) -> TypeGuard[ClassifierLike]:
    """Whether this is an object, not a class, that can fit and predict."""
    return not isinstance(model, type) and hasattr(model, "fit") and hasattr(model, "predict")


def check_classifier(name: str, model: ClassifierLike, metric: str, table: Table) -> None:
    """Raise InputError if the classifier cannot give the metric, or its matrix is too large."""
    if metric == "log-loss" and not hasattr(model, "predict_proba"):
        raise InputError(f"{name} has no predict_proba, which log-loss needs: use another metric")
    if metric == "auc" and not any(hasattr(model, method) for method in _RANKING_METHODS):
        raise InputError(f"{name} has neither {' nor '.join(_RANKING_METHODS)}, which AUC needs")
    features = int(np.maximum(table.schema.category_counts, 1).sum())
    what = f"cells would be in the matrix for {name}"
    limits.enforce(len(table) * features, limits.CELLS, what, "drop columns of many categories")


class FittedClassifier:
    """A fitted copy of a classifier. It sees the real labels, as its class_weight needs."""

    def __init__(
        self,
        name: str,
        model: ClassifierLike,
        classes: list[Level],
        training: TrainingSet,
        seed: int,
    ) -> None:
        self._failure = f"{name} failed on {len(training.codes):,} rows"
        labels = np.array(classes)
        # scikit-learn takes fractions for a regression's targets.
        self._labels = labels.astype(str) if labels.dtype.kind == "f" else labels
        self._model = _seeded_copy(model, len(classes), seed)
        try:
            self._model.fit(_own_matrix(training.design), self._labels[training.codes])
        except ValueError as error:
            raise InputError(f"{self._failure}: {error}") from error

    def choices(self, rows: Design) -> Ints:
        """Each row's predicted class."""
        choices = pd.Index(self._labels).get_indexer(self._ask("predict", rows))
        if (choices < 0).any():
            raise InputError(f"{self._failure}: its predictions are not classes")
        return choices

    def predictions(self, rows: Design, event: int | None) -> Predictions:
        """The choices, with the probabilities or else the decision function, if it has either."""
        choices = self.choices(rows)
        # scikit-learn gives a column for each label in sorted order, which ours need not be.
        columns = self._labels.argsort().argsort()
        if hasattr(self._model, "predict_proba"):
            probabilities = self._ask("predict_proba", rows)[:, columns]
            return Predictions(choices, probabilities, probabilities, event)
        if hasattr(self._model, "decision_function"):
            evidence = self._ask("decision_function", rows)
            if evidence.ndim == 1:
                evidence = np.column_stack([-evidence, evidence])
            return Predictions(choices, None, evidence[:, columns], event)
        return Predictions(choices)

    def _ask(self, method: str, rows: Design) -> np.ndarray:
        try:
            return np.asarray(getattr(self._model, method)(_own_matrix(rows)))
        except ValueError as error:
            raise InputError(f"{self._failure}: {error}") from error


def _own_matrix(rows: Design) -> Floats:
    """A copy, since a classifier may change its input."""
    return rows.dense().copy()


def _seeded_copy(model: ClassifierLike, class_count: int, seed: int) -> ClassifierLike:
    from sklearn.base import clone
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.utils import get_tags

    copy = clone(model)
    for key, value in copy.get_params().items():
        if key.endswith("random_state") and value is None:
            copy.set_params(**{key: seed})
        elif key.endswith("decision_function_shape"):  # AUC needs a column for each class.
            copy.set_params(**{key: "ovr"})
    if class_count > 2 and not get_tags(copy).classifier_tags.multi_class:
        return OneVsRestClassifier(copy)
    return copy
