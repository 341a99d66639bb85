"""Noticing where a defect of the notebook touches a run."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from pyport.checks import Bools
from pyport.notebook.dataset import Dataset
from pyport.notebook.gaussian import error_rate
from pyport.notebook.linear import absolute_error, predicts_c0
from pyport.notebook.step import Step
from pyport.rbase.moments import centres_and_spreads, rescale

_EFFECTS = {
    "missing class": "the Bayesian error is NA or meaningless",
    "singular covariance": "the Bayesian error means little",
    "underflow": "some test rows get c1 because both densities leave the range of a double",
    "inverted stop test": "it measures the wrong cost unless c0 is 1",
    "test-set scaling": "the training statistics would move an error rate by 0.02 or more",
}


@dataclass(frozen=True)
class Remark:
    """One defect, and the training sizes that it touched."""

    defect: str
    sizes: tuple[int, ...]
    text: str

    def __str__(self) -> str:
        return self.text


class DefectLog:
    def __init__(self, data: Dataset, stop_targets: Bools, epsilon: float) -> None:
        self._data, self._stop_targets, self._epsilon = data, stop_targets, epsilon
        self._stop_test_is_sound = np.array_equal(stop_targets, ~data.train.is_c0)
        self._test_as_trained = rescale(
            data.test.unscaled, *centres_and_spreads(data.train.unscaled)
        )
        self._sizes: list[int] = []
        self._touched: defaultdict[str, list[int]] = defaultdict(list)

    def inspect(self, step: Step) -> None:
        self._sizes.append(step.size)
        breakdown = _breakdown(step)
        for defect in (breakdown, self._stop_test(step), self._scaling(step, not breakdown)):
            if defect:
                self._touched[defect].append(step.size)

    def remarks(self) -> list[Remark]:
        return [
            Remark(
                defect, tuple(sizes), f"{defect.capitalize()} at {self._spans(sizes)}: {effect}."
            )
            for defect, effect in _EFFECTS.items()
            if (sizes := self._touched[defect])
        ]

    def _stop_test(self, step: Step) -> str | None:
        if self._stop_test_is_sound:
            return None
        rows, train = slice(step.size), self._data.train
        as_written, as_meant = (
            absolute_error(step.weights, train.scaled[rows], targets) <= self._epsilon
            for targets in (self._stop_targets[rows], ~train.is_c0[rows])
        )
        return "inverted stop test" if as_written != as_meant else None

    def _scaling(self, step: Step, bayesian_is_sound: bool) -> str | None:
        test, is_c0 = self._test_as_trained, self._data.test.is_c0
        shift = abs(error_rate(predicts_c0(step.weights, test), is_c0) - step.errors[1])
        if bayesian_is_sound:
            predicted = step.gaussians.classify(test).predicts_c0
            shift = max(shift, abs(error_rate(predicted, is_c0) - step.errors[0]))
        noticeable = round(shift * len(test)) >= max(len(test) / 50, 3)
        return "test-set scaling" if noticeable else None

    def _spans(self, touched: list[int]) -> str:
        runs = [list(run) for hit, run in groupby(self._sizes, set(touched).__contains__) if hit]
        spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)
        return f"sizes {spans}" if touched[1:] else f"size {spans}"


def _breakdown(step: Step) -> str | None:
    model = step.gaussians
    if 0 in model.priors:
        return "missing class"
    # Rounding can let chol through a singular matrix, so its failure is not the only sign.
    if model.clearance < 1e-12 or step.size - 2 < len(model.covariance):
        return "singular covariance"
    return "underflow" if step.bayesian.underflows else None
