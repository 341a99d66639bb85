"""The models that `compare` and `train` know by name."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from pyport import defaults, limits
from pyport.checks import Floats, Ints, one_of
from pyport.learners.batch import Rows, fit_batch
from pyport.learners.design import Design
from pyport.learners.gaussian import fit_gaussian
from pyport.learners.rules import Linear, OneVsRest, Rule
from pyport.learners.sgd import NOTEBOOK_SETTINGS, fit_sgd
from pyport.rbase import RandomStream

_COVARIANCES = {"lda": "shared", "qda": "per_class", "naive-bayes": "diagonal"}
LOGISTIC_MODELS = ("sgd", "logistic", "batch")


class Fitted(NamedTuple):
    rule: Rule
    costs: Floats | None = None  # For batch: (iterations, 1 or 2), training rows first.


def check_model(name: Any, classes: int, features: int) -> None:
    if one_of("model", name, defaults.MODELS) == "qda":
        what = "cells would be in qda's covariances"
        limits.enforce(classes * features**2, limits.CELLS // 4, what, "choose other models")


def fit(
    name: str, X: Floats, codes: Ints, seed: int, held_out: tuple[Floats, Ints] | None = None
) -> Fitted:
    """Fit encoded features. `held_out` rows serve only for batch's second cost curve."""
    if name in _COVARIANCES:
        return Fitted(fit_gaussian(X, codes, _COVARIANCES[name]).rule)
    if name == "majority":
        counts = np.bincount(codes)
        return Fitted(Linear(np.zeros((len(counts), X.shape[1])), np.log(counts)))
    if name == "logistic":
        return Fitted(_converged_logistic(X, codes))

    X, rng, classes = np.ascontiguousarray(X), RandomStream(seed), int(codes.max()) + 1
    positives = [1] if classes == 2 else range(classes)  # Each against the rest.
    if name in ("sgd", "notebook-sgd"):
        return Fitted(
            _stacked(
                [
                    fit_sgd(Design.of(X), codes == k, rng, NOTEBOOK_SETTINGS).weights
                    for k in positives
                ]
            )
        )
    rest = held_out and (np.ascontiguousarray(held_out[0]), held_out[1])
    fits = [
        fit_batch(
            Rows(Design.of(X), codes == k), rest and Rows(Design.of(rest[0]), rest[1] == k), rng
        )
        for k in positives
    ]
    curves = [(fit.train_costs, fit.validation_costs)[: 2 if rest else 1] for fit in fits]
    return Fitted(_stacked([fit.weights for fit in fits]), np.array(curves).mean(axis=0).T)


def _stacked(weights: list[Floats]) -> Linear:
    kind = Linear if len(weights) == 1 else OneVsRest
    return kind(np.array([w[1:] for w in weights]), np.array([w[0] for w in weights]))


def _converged_logistic(X: Floats, codes: Ints) -> Linear:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(tol=1e-8, max_iter=10_000)
    # scikit-learn 1.10, which needs Python 3.12, replaces C with alpha.
    vars(model).update({"alpha": 0.0} if hasattr(model, "alpha") else {"C": np.inf})
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(),
    ):
        # On separable rows there is no optimum to converge to, and `train` says so itself.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(X, codes)
    return Linear(np.ascontiguousarray(model.coef_), model.intercept_)
