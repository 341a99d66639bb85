"""Noticing where a defect of the notebook touches a run."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from pyport.checks import Floats
from pyport.notebook.dataset import Dataset
from pyport.notebook.features import Checked
from pyport.notebook.gaussian import Gaussians
from pyport.notebook.kernels import count_errors, fill_discriminant, has_row_out_of_range
from pyport.notebook.labels import targets_of_cost
from pyport.notebook.linear import cost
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
        self._meant_targets = ~data.train.is_c0
        self._written_targets = targets_of_cost(self._meant_targets, data.c0)
        self._stop_test_is_sound = np.array_equal(self._written_targets, self._meant_targets)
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
        if self._stop_test_is_sound:
            return False
        X = Checked(self._data.train.scaled[: step.size])
        as_written = cost(step.weights, X, self._written_targets[: step.size], True)
        as_meant = cost(step.weights, X, self._meant_targets[: step.size], True)
        return (as_written <= self._epsilon) != (as_meant <= self._epsilon)

    def _scaling_matters(self, step: Step, bayesian_is_sound: bool) -> bool:
        """Whether scaling the test rows by the training statistics gives another error rate."""
        moved = abs(self._error_as_trained(step.weights) - step.logistic_error)
        if bayesian_is_sound:
            error = self._error_as_trained(_discriminant(step.gaussians))
            moved = max(moved, abs(error - step.bayesian_error))
        test_rows = len(self._test_as_trained)
        rows = round(moved * test_rows)
        return rows >= _NOTICEABLE_ROWS and rows * _NOTICEABLE_ONE_IN >= test_rows

    def _error_as_trained(self, w: Floats) -> float:
        """The error of weights for the log-odds of c1, on test rows scaled as the training rows."""
        is_c0 = self._data.test.is_c0
        return count_errors(w, self._test_as_trained, is_c0) / len(is_c0)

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


def _discriminant(gaussians: Gaussians) -> Floats:
    """Weights for the log-odds of c1, which are linear since the classes share a covariance."""
    assert gaussians.cholesky_factor is not None
    w = np.empty(1 + len(gaussians.covariance))
    fill_discriminant(gaussians.priors, gaussians.means, gaussians.cholesky_factor, w)
    return w


def _bayesian_breakdown(step: Step) -> str | None:
    """The defect that makes the Bayesian error unsound at this size, if there is one."""
    if 0 in step.gaussians.priors:
        return "missing class"
    if _is_singular(step.gaussians, step.size):
        return "singular covariance"
    if has_row_out_of_range(step.gaussians.priors, step.bayesian.densities):
        return "underflow"
    return None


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
