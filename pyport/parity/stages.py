"""Pairing what R computed with what the port did."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Floats
from pyport.notebook import Step
from pyport.notebook.dataset import Part
from pyport.notebook.experiment import weights_after
from pyport.parity.choices import Experiment
from pyport.parity.engine import Engine
from pyport.parity.report import Location, Place, Report, relative_gaps
from pyport.parity.tolerance import ROUNDING


@dataclass(frozen=True)
class RPart:
    """The training rows or the test rows as R read them."""

    X: Floats
    y: NDArray[np.object_]

    @classmethod
    def from_r(cls, value: dict[str, Any] | str) -> "RPart | str":
        """Text is the reason why R has no such table."""
        if isinstance(value, str):
            return value
        return cls(value["X"], np.atleast_1d(np.asarray(value["y"], object)))


@dataclass(frozen=True)
class RStep:
    """What R computed at one size, as far as it could be seen."""

    train_scaled: Sequence[Floats] = ()  # Each different matrix that its functions were given.
    test_scaled: Sequence[Floats] = ()
    random_seed: Floats | None = None
    priors: Floats | None = None
    means: Floats | None = None
    covariance: Floats | None = None
    densities: Floats | None = None
    weights: Floats | None = None
    bayesian_c0: Floats | None = None
    logistic_c0: Floats | None = None
    bayesian_error: float | None = None
    logistic_error: float | None = None


class Comparison:
    """Adds each stage to a report."""

    def __init__(self, engine: Engine, experiment: Experiment) -> None:
        self._engine = engine
        self._experiment = experiment
        self._data = experiment.data
        self.report = Report(engine.describe(), experiment.keywords())
        self.report.remarks += experiment.data.remarks

    def readings(self, read: dict[str, RPart | str]) -> bool:
        """Compare "train" and "test", unless either is the reason why R did not read that file."""
        parts = {"train": self._data.train, "test": self._data.test}
        tables = {name: theirs for name, theirs in read.items() if isinstance(theirs, RPart)}
        for name, part in parts.items():
            if name not in tables and part.form is not None:
                self.report.remarks.append(
                    f"Reading {part.form.path} was not checked: {read[name]}."
                )
        if len(tables) < len(parts):
            return False
        for name, part in parts.items():
            self._reading(name, part, tables[name])
        return True

    def _reading(self, name: str, ours: Part, theirs: RPart) -> None:
        self.report.compare("reading", theirs.X, ours.unscaled, partial(self._cell, name, None))
        # A row's class is told by the first row that has the same label. R gets no hint of ours.
        _, first_rows, positions = np.unique(
            theirs.y.astype(str), return_index=True, return_inverse=True
        )
        our_first_rows = np.where(ours.is_c0, ours.is_c0.argmax(), ours.is_c0.argmin())
        quantity = f"first {name} row with the same label"
        self.report.compare(
            "reading",
            first_rows[positions] + 1,
            our_first_rows + 1,
            lambda row: {"quantity": quantity, "row": row + 1},
        )

    def scaling(self, name: str, ours: Floats, theirs: Floats, size: int | None = None) -> bool:
        return self.report.compare("scaling", theirs, ours, partial(self._cell, name, size))

    def step(self, ours: Step, theirs: RStep) -> None:
        """The stages of one size, in their order."""
        train, test = self._data.train.scaled[: ours.size], self._data.test.scaled
        scaled = [self.scaling("train", train, X, ours.size) for X in theirs.train_scaled]
        scaled += [self.scaling("test", test, X, ours.size) for X in theirs.test_scaled]
        at_size = _SizeComparison(self.report, self._data.features, ours.size)
        at_size.compare("random stream", theirs.random_seed, ours.random_seed, at_size.seed_word)
        at_size.gaussians(ours, theirs)
        at_size.compare(
            "weights", theirs.weights, ours.weights, partial(self._weight, ours, theirs)
        )
        at_size.predictions(ours, theirs)

        if all(scaled) and not at_size.differing:
            return
        self.report.differing_sizes.append(ours.size)
        only_bayesian = all(scaled) and at_size.differing <= _BAYESIAN_RESULTS
        if only_bayesian and is_near_singular(ours.gaussians.covariance):
            self.report.singular_sizes.append(ours.size)

    def finish(self) -> Report:
        self.report.warnings = self._engine.warnings()
        return self.report

    def _cell(self, name: str, size: int | None, row: int, j: int) -> Location:
        quantity = f"{name} column {self._data.features[j]!r}"
        return {"quantity": quantity, "size": size, "row": row + 1}

    def _weight(self, ours: Step, theirs: RStep, j: int) -> Location:
        place = Location(size=ours.size, quantity=self._weight_name(j))
        if theirs.weights is None or np.shape(theirs.weights) != ours.weights.shape:
            return place
        return place | self._first_differing_update(ours, theirs.weights)

    def _weight_name(self, j: int) -> str:
        return "intercept" if j == 0 else f"weight of {self._data.features[j - 1]!r}"

    def _first_differing_update(self, step: Step, their_last: Floats) -> Location:
        """Found by bisection, fitting again on both sides with fewer updates."""
        descent = self._experiment.descent

        def theirs(updates: int) -> Floats:
            return self._engine.call("weights_after", updates=updates)

        def ours(updates: int) -> Floats:
            return weights_after(updates, self._data, descent, step)

        last = descent.tau_max - 1
        if not np.array_equal(theirs(last), their_last):  # R's fit cannot be repeated.
            return {}
        beyond_rounding = relative_gaps(step.weights, their_last).max() > ROUNDING
        tolerance = ROUNDING if beyond_rounding else 0.0

        def differing(updates: int) -> NDArray[np.bool_]:
            return relative_gaps(ours(updates), theirs(updates)) > tolerance

        update = bisect_left(range(last), True, key=lambda updates: any(differing(updates)))
        j = int(differing(update).argmax())
        return {
            "update": update,
            "quantity": self._weight_name(j),
            "r": float(theirs(update)[j]),
            "port": float(ours(update)[j]),
        }


_BAYESIAN_RESULTS = {"densities", "Bayesian choice of c0", "Bayesian"}


class _SizeComparison:
    def __init__(self, report: Report, features: list[str], size: int) -> None:
        self._report = report
        self._features = features
        self._size = size
        self.differing: set[str] = set()  # Stages, or within the last two the quantities.

    def compare(
        self, stage: str, theirs: ArrayLike | None, ours: ArrayLike, place: Place, key: str = ""
    ) -> None:
        if theirs is not None and not self._report.compare(stage, theirs, ours, place):
            self.differing.add(key or stage)

    def gaussians(self, ours: Step, theirs: RStep) -> None:
        model = ours.gaussians
        if theirs.priors is not None:
            self.compare("priors and means", theirs.priors, model.priors, self._prior)
            self.compare("priors and means", theirs.means, model.means, self._mean)
        self.compare("covariances", theirs.covariance, model.covariance, self._covariance)
        self.compare("densities", theirs.densities, ours.bayesian.densities, self._density)

    def predictions(self, ours: Step, theirs: RStep) -> None:
        bayesian_c0: ArrayLike = np.full(len(ours.logistic_predicts_c0), np.nan)  # R's NA.
        if ours.bayesian.predicts_c0 is not None:
            bayesian_c0 = ours.bayesian.predicts_c0
        self._choices("Bayesian choice of c0", theirs.bayesian_c0, bayesian_c0)
        self._choices("logistic choice of c0", theirs.logistic_c0, ours.logistic_predicts_c0)
        self._error_rate("Bayesian", theirs.bayesian_error, ours.bayesian_error)
        self._error_rate("Logistic Regression", theirs.logistic_error, ours.logistic_error)

    def seed_word(self, i: int) -> Location:
        return self._place(f".Random.seed[{i + 1}]")

    def _choices(self, name: str, theirs: Floats | None, ours: ArrayLike) -> None:
        self.compare("predictions", theirs, ours, lambda row: self._place(name, row), name)

    def _error_rate(self, name: str, theirs: float | None, ours: float) -> None:
        self.compare("error rates", theirs, ours, lambda _: self._place(name), name)

    def _prior(self, k: int) -> Location:
        return self._place(f"prior of c{k}")

    def _mean(self, k: int, j: int) -> Location:
        return self._place(f"mean of {self._features[j]!r} in c{k}")

    def _covariance(self, i: int, j: int) -> Location:
        return self._place(f"covariance of {self._features[i]!r} and {self._features[j]!r}")

    def _density(self, k: int, row: int) -> Location:
        return self._place(f"density under c{k}", row)

    def _place(self, quantity: str, row: int | None = None) -> Location:
        return {"size": self._size, "quantity": quantity, "row": None if row is None else row + 1}


def is_near_singular(covariance: ArrayLike) -> bool:
    """Whether one rounding error in factoring it can grow past the tolerance."""
    matrix = np.asarray(covariance)
    if not np.isfinite(matrix).all():
        return True
    return bool(np.linalg.cond(matrix) * np.finfo(np.float64).eps > ROUNDING)
