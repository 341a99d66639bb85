"""Noticing where a defect of the notebook touches a run."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.notebook.dataset import Dataset
from pyport.notebook.gaussian import Gaussians, error_rate
from pyport.notebook.labels import numbered_classes
from pyport.notebook.linear import cost, sigmoid
from pyport.notebook.step import Step
from pyport.rbase.moments import centres_and_spreads, rescale

_EFFECTS = {
    "missing class": "the Bayesian error is NA or meaningless",
    "singular covariance": "the Bayesian error means little",
    "underflow": "some test rows get c1 because both densities leave the range of a double",
    "inverted stop test": "it measures the wrong cost unless c0 is 1",
    "test-set scaling": "the training statistics would move an error rate by 0.02 or more",
}

# Rounding can let chol through a singular covariance. It shows as a feature of whose variance the
# features before it leave less than this share unexplained.
_COLLINEAR_SHARE = 1e-12

# The test set's scaling is worth a remark if it moves the errors by this many rows, and by one
# test row in 50.
_NOTICEABLE_ROWS = 3
_NOTICEABLE_ONE_IN = 50


@dataclass(frozen=True)
class Remark:
    """One defect of the notebook, and where it touched a run.

    Attributes
    ----------
    defect : str
        "missing class", "singular covariance", "underflow", "inverted stop test" or
        "test-set scaling".
    sizes : tuple of int
        The training sizes that it touched.
    text : str
        A sentence that says so, which `str` gives too.
    """

    defect: str
    sizes: tuple[int, ...]
    text: str

    def __str__(self) -> str:
        return self.text


class DefectLog:
    """Inspects each step of a run, and then gives a remark for each defect that it saw."""

    def __init__(self, data: Dataset, epsilon: float) -> None:
        self._data = data
        self._epsilon = epsilon
        self._c0, _ = numbered_classes(data.c0)
        centres, spreads = centres_and_spreads(data.train.unscaled)
        self._test_as_trained = np.ascontiguousarray(rescale(data.test.unscaled, centres, spreads))
        self._sizes: list[int] = []
        self._touched: defaultdict[str, list[int]] = defaultdict(list)

    def inspect(self, step: Step) -> None:
        self._sizes.append(step.size)
        breakdown = _bayesian_breakdown(step)
        if breakdown is not None:
            self._touched[breakdown].append(step.size)
        if self._stop_test_misled(step):
            self._touched["inverted stop test"].append(step.size)
        if self._scaling_matters(step, bayesian_is_sound=breakdown is None):
            self._touched["test-set scaling"].append(step.size)

    def remarks(self) -> list[Remark]:
        remarks = []
        for defect, effect in _EFFECTS.items():
            if sizes := self._touched[defect]:
                text = f"{defect.capitalize()} at {self._spans(sizes)}: {effect}."
                remarks.append(Remark(defect, tuple(sizes), text))
        return remarks

    def _stop_test_misled(self, step: Step) -> bool:
        """Whether the stop test as written and as meant disagree at the final weights."""
        if self._c0 == 1:
            return False
        X = self._data.train.scaled[: step.size]
        T = ~self._data.train.is_c0[: step.size]
        as_written = cost(step.weights, X, T, self._c0)
        as_meant = cost(step.weights, X, T, 1)
        return (as_written <= self._epsilon) != (as_meant <= self._epsilon)

    def _scaling_matters(self, step: Step, bayesian_is_sound: bool) -> bool:
        """Whether scaling the test rows by the training statistics gives another error rate."""
        test, is_c0 = self._test_as_trained, self._data.test.is_c0
        predicted = sigmoid(step.weights, test) <= 0.5
        shift = abs(error_rate(predicted, is_c0) - step.logistic_error)
        if bayesian_is_sound:
            error = error_rate(step.gaussians.classify(test).predicts_c0, is_c0)
            shift = max(shift, abs(error - step.bayesian_error))
        rows = round(shift * len(test))
        return rows >= _NOTICEABLE_ROWS and rows * _NOTICEABLE_ONE_IN >= len(test)

    def _spans(self, touched: list[int]) -> str:
        """Like "sizes 5-20, 35": a span joins sizes that followed each other in the run."""
        spans = []
        touched_sizes = set(touched)
        for is_touched, group in groupby(self._sizes, lambda size: size in touched_sizes):
            if is_touched:
                first, *others = group
                spans.append(f"{first}-{others[-1]}" if others else f"{first}")
        noun = "size" if len(touched) == 1 else "sizes"
        return f"{noun} {', '.join(spans)}"


def _bayesian_breakdown(step: Step) -> str | None:
    """The defect that makes the Bayesian error unsound at this size, if there is one."""
    if 0 in step.gaussians.priors:
        return "missing class"
    if _is_singular(step.gaussians, step.size):
        return "singular covariance"
    if _has_row_out_of_range(*step.gaussians.priors, step.bayesian.densities):
        return "underflow"
    return None


@kernel()
def _has_row_out_of_range(prior_0: float, prior_1: float, densities: Floats) -> bool:
    for row in range(densities.shape[1]):
        for_c0, for_c1 = prior_0 * densities[0, row], prior_1 * densities[1, row]
        if for_c0 == for_c1 == 0 or for_c0 == for_c1 == math.inf:
            return True
    return False


def _is_singular(gaussians: Gaussians, size: int) -> bool:
    degrees_of_freedom = size - 2
    if gaussians.cholesky_factor is None or degrees_of_freedom < len(gaussians.covariance):
        return True
    pivots = gaussians.cholesky_factor.diagonal().tolist()
    variances = gaussians.covariance.diagonal().tolist()
    return any(
        pivot * pivot / variance < _COLLINEAR_SHARE
        for pivot, variance in zip(pivots, variances, strict=True)
    )
