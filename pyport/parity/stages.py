"""Pairing what R computed at one training size with what the port did."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyport.errors import RError
from pyport.notebook import Step
from pyport.parity.report import Report
from pyport.parity.tolerance import ROUNDING

GAUSSIAN_RESULTS = {"densities", "bayesian_c0", "bayesian_error"}


def compare_step(
    report: Report,
    r: Mapping[str, Any],
    step: Step,
    features: list[str],
    trace_back: Callable[[], dict[str, Any]] = dict,
) -> None:
    """Add to the report whichever values R's `stages_at` returned.

    `trace_back` finds the update at which the weights part, and their values there.
    """
    model, bayesian = step.gaussians, step.bayesian
    undefined = np.full(len(step.logistic_predicts_c0), np.nan)

    def named(quantity: str) -> dict[str, Any]:
        return {"size": step.size, "quantity": quantity}

    def weight(j: int) -> dict[str, Any]:
        return named(weight_name(j, features)) | trace_back()

    pairs: dict[str, tuple[str, Any, Callable[..., dict[str, Any]]]] = {
        "random_seed": (
            "random stream",
            step.random_seed,
            lambda i: named(f".Random.seed[{i + 1}]"),
        ),
        "priors": ("priors and means", model.priors, lambda k: named(f"prior of c{k}")),
        "means": (
            "priors and means",
            model.means,
            lambda k, j: named(f"mean of {features[j]!r} in c{k}"),
        ),
        "covariance": (
            "covariances",
            model.covariance,
            lambda i, j: named(f"covariance of {features[i]!r} and {features[j]!r}"),
        ),
        "densities": (
            "densities",
            bayesian.densities,
            lambda k, i: named(f"density under c{k}") | {"row": i + 1},
        ),
        "weights": ("weights", step.weights, weight),
        "bayesian_c0": (
            "predictions",
            undefined if bayesian.predicts_c0 is None else bayesian.predicts_c0,
            lambda i: named("Bayesian choice of c0") | {"row": i + 1},
        ),
        "logistic_c0": (
            "predictions",
            step.logistic_predicts_c0,
            lambda i: named("logistic choice of c0") | {"row": i + 1},
        ),
        "bayesian_error": ("error rates", step.errors[0], lambda _: named("Bayesian")),
        "logistic_error": ("error rates", step.errors[1], lambda _: named("Logistic Regression")),
    }
    differing = set()
    for key, (stage, ours, place) in pairs.items():
        if key not in r:
            continue
        theirs = r[key]
        if np.size(theirs) != np.size(ours):
            raise RError(f"R gave {np.size(theirs)} values for the {stage}, not {np.size(ours)}")
        if key == "random_seed":  # R's NA is a word like any other here.
            theirs = np.nan_to_num(theirs, nan=-(2**31))
        if not report.compare(stage, theirs, ours, place):
            differing.add(key)
    if differing:
        report.differing_sizes.append(step.size)
        if differing <= GAUSSIAN_RESULTS and is_near_singular(model.covariance):
            report.singular_sizes.append(step.size)


def weight_name(j: int, features: list[str]) -> str:
    return f"weight of {features[j - 1]!r}" if j else "intercept"


def is_near_singular(covariance: ArrayLike) -> bool:
    """Whether one rounding error in factoring it can grow past the tolerance."""
    matrix = np.asarray(covariance)
    return not (np.isfinite(matrix).all() and np.linalg.cond(matrix) * 2.0**-52 <= ROUNDING)
