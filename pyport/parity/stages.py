"""Pairing what R computed with what the port did."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyport.checks import Bools, Floats
from pyport.errors import RError
from pyport.notebook import Dataset, Step
from pyport.notebook.dataset import Part, load_dataset
from pyport.notebook.experiment import weights_after
from pyport.notebook.settings import Settings
from pyport.parity.report import Location, Report, relative_gaps
from pyport.parity.tolerance import ROUNDING
from pyport.schema import RawTable

# What is compared at each size, in order, by the names that r_reference uses, and its stage.
STAGE_OF = {
    "train": "scaling",
    "test": "scaling",
    "random_seed": "random stream",
    "priors": "priors and means",
    "means": "priors and means",
    "covariance": "covariances",
    "densities": "densities",
    "weights": "weights",
    "bayesian_c0": "predictions",
    "logistic_c0": "predictions",
    "bayesian_error": "error rates",
    "logistic_error": "error rates",
}
BAYESIAN_RESULTS = {"densities", "bayesian_c0", "bayesian_error"}
LOGISTIC_RESULTS = {"random_seed", "weights", "logistic_c0", "logistic_error"}

Refit = Callable[..., Floats]  # R's weights, had its fit been cut short after so many `updates`.


def settle(settings: Settings, train: RawTable, test: RawTable) -> tuple[Dataset, Settings]:
    """The port's data, and the settings with every choice made."""
    data = load_dataset(train, test, settings.label, settings.c0, settings.c1)
    return data, settings.settled(data)


def port_stages(step: Step) -> dict[str, Floats | float]:
    """What r_reference's `stages_at` returns, as the port computed it."""
    bayesian_c0 = np.full(len(step.logistic_predicts_c0), np.nan)  # R's NA.
    if step.bayesian.predicts_c0 is not None:
        bayesian_c0[:] = step.bayesian.predicts_c0
    return {
        "weights": step.weights,
        "random_seed": step.random_seed.astype(float),
        "logistic_c0": step.logistic_predicts_c0.astype(float),
        "logistic_error": step.logistic_error,
        "priors": np.array(step.gaussians.priors),
        "means": step.gaussians.means,
        "covariance": step.gaussians.covariance,
        "densities": step.bayesian.densities,
        "bayesian_c0": bayesian_c0,
        "bayesian_error": step.bayesian_error,
    }


def is_near_singular(covariance: ArrayLike) -> bool:
    """Whether one rounding error in factoring it can grow past the tolerance."""
    matrix = np.asarray(covariance)
    if not np.isfinite(matrix).all():
        return True
    return bool(np.linalg.cond(matrix) * np.finfo(np.float64).eps > ROUNDING)


class StageComparison:
    """Adds each stage to a report."""

    def __init__(self, r_version: str, data: Dataset, settings: Settings) -> None:
        self.data = data
        self.settings = settings
        self.report = Report(r_version, asdict(settings), remarks=list(data.remarks))
        self.differing: set[str] = set()  # Keys of STAGE_OF.

    def reading(self, read: Callable[[str, Part], pd.DataFrame | str]) -> list[pd.DataFrame] | None:
        """R's two tables, once compared. `read` gives one, or the reason why R has none."""
        parts = {"train": self.data.train, "test": self.data.test}
        tables = {}
        for name, part in parts.items():
            table = read(name, part)
            if not isinstance(table, str):
                tables[name] = table
            elif part.form is not None:
                self.report.remarks.append(f"Reading {part.form.path} was not checked: {table}.")
        if len(tables) < len(parts):
            return None
        for name, table in tables.items():
            self._reading(name, parts[name], table)
        return list(tables.values())

    def _reading(self, name: str, ours: Part, theirs: pd.DataFrame) -> None:
        X = theirs.iloc[:, :-1].to_numpy(float)
        self.report.compare("reading", X, ours.unscaled, partial(self._place, name, None))
        # A row's class is told by the first row that has the same label. R gets no hint of ours.
        _, first_rows, positions = np.unique(
            theirs.iloc[:, -1].to_numpy(object).astype(str), return_index=True, return_inverse=True
        )
        our_first_rows = np.where(ours.is_c0, ours.is_c0.argmax(), ours.is_c0.argmin())
        quantity = f"first {name} row with the same label"
        self.report.compare(
            "reading",
            first_rows[positions] + 1,
            our_first_rows + 1,
            lambda row: {"quantity": quantity, "row": row + 1},
        )

    def scaling(self, train: Floats, test: Floats) -> None:
        """Of all the rows at once."""
        compare = partial(self.report.compare, "scaling")
        compare(train, self.data.train.scaled, partial(self._place, "train", None))
        compare(test, self.data.test.scaled, partial(self._place, "test", None))

    def ours(self, step: Step) -> dict[str, Floats | float]:
        """The port's value for each key of STAGE_OF."""
        scaled = {"train": self.data.train.scaled[: step.size], "test": self.data.test.scaled}
        return scaled | port_stages(step)

    def step(
        self, step: Step, theirs: Iterable[tuple[str, ArrayLike]], refit: Refit | None
    ) -> None:
        """One size. `theirs` pairs keys of STAGE_OF with R's values, as far as they were seen."""
        ours = self.ours(step)
        order = list(STAGE_OF)
        differing = set()
        for key, value in sorted(theirs, key=lambda pair: order.index(pair[0])):
            place = partial(self._place, key, step.size)
            if key == "weights" and refit is not None:
                place = partial(self._place_of_weight, step, np.asarray(value), refit)
            if not self.report.compare(STAGE_OF[key], value, ours[key], place):
                differing.add(key)
        if not differing:
            return
        self.differing |= differing
        self.report.differing_sizes.append(step.size)
        if differing <= BAYESIAN_RESULTS and is_near_singular(step.gaussians.covariance):
            self.report.singular_sizes.append(step.size)

    def _place(self, key: str, size: int | None, *index: int) -> Location:
        features = self.data.features
        first, last = index[0], index[-1]
        at = partial(Location, size=size)
        match key:
            case "train" | "test":
                return at(quantity=f"{key} column {features[last]!r}", row=first + 1)
            case "random_seed":
                return at(quantity=f".Random.seed[{first + 1}]")
            case "priors":
                return at(quantity=f"prior of c{first}")
            case "means":
                return at(quantity=f"mean of {features[last]!r} in c{first}")
            case "covariance":
                return at(quantity=f"covariance of {features[first]!r} and {features[last]!r}")
            case "densities":
                return at(quantity=f"density under c{first}", row=last + 1)
            case "weights" if first == 0:
                return at(quantity="intercept")
            case "weights":
                return at(quantity=f"weight of {features[first - 1]!r}")
            case "bayesian_c0":
                return at(quantity="Bayesian choice of c0", row=first + 1)
            case "logistic_c0":
                return at(quantity="logistic choice of c0", row=first + 1)
            case "bayesian_error":
                return at(quantity="Bayesian")
            case _:
                return at(quantity="Logistic Regression")

    def _place_of_weight(self, step: Step, their_last: Floats, theirs: Refit, j: int) -> Location:
        """The first update that differs, found by bisection, fitting again on both sides."""
        last = self.settings.tau_max - 1
        if their_last.shape != step.weights.shape or not _gives(theirs, last, their_last):
            return self._place("weights", step.size, j)
        beyond_rounding = relative_gaps(step.weights, their_last).max() > ROUNDING
        tolerance = ROUNDING if beyond_rounding else 0.0

        def ours(updates: int) -> Floats:
            return weights_after(updates, self.data, self.settings, step)

        def differing(updates: int) -> Bools:
            return relative_gaps(ours(updates), theirs(updates=updates)) > tolerance

        update = bisect_left(range(last), True, key=lambda updates: any(differing(updates)))
        j = int(differing(update).argmax())
        found = Location(
            update=update, r=float(theirs(updates=update)[j]), port=float(ours(update)[j])
        )
        return self._place("weights", step.size, j) | found


def _gives(refit: Refit, updates: int, weights: Floats) -> bool:
    """Whether R's fit can be repeated, and heeds a limit on its updates."""
    try:
        is_repeatable = np.array_equal(refit(updates=updates), weights)
        return is_repeatable and not np.array_equal(refit(updates=0), weights)
    except RError:
        return False
