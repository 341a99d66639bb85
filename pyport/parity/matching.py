"""Which of a notebook's calls made its error table.

A notebook may call its functions again, for a figure or on the training rows. So a loop's calls are
compared only if each agrees with the port or gives the table's own number.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.notebook import Step
from pyport.notebook.experiment import steps
from pyport.parity.r_side import RSide
from pyport.parity.report import relative_gaps
from pyport.parity.seen import Loop, Row, SeenCall, SeenRun
from pyport.parity.stages import StageComparison
from pyport.parity.tolerance import ROUNDING

_Sized = TypeVar("_Sized", Row, SeenCall)


def agree(theirs: ArrayLike, ours: ArrayLike, key: str = "") -> bool:
    if np.array_equal(theirs, ours):
        return True
    ours, theirs = np.array(ours, float, ndmin=1), np.array(theirs, float, ndmin=1)
    return bool(relative_gaps(ours, theirs, is_density=key == "densities").max() <= ROUNDING)


class Match(NamedTuple):
    """How a loop stands to the port and to the table."""

    gives_table: bool  # Whether every call gives the table's number.
    agreements: int  # How many calls agree with the port.
    calls: Loop  # In the order of the port's steps. There are none if no loop matches.


class Matcher:
    """Holds loops against the port's steps and the table's rows."""

    def __init__(self, r: RSide, comparison: StageComparison, outcome: SeenRun) -> None:
        self._r = r
        self._comparison = comparison
        self._outcome = outcome
        self.steps = list(steps(comparison.data, comparison.settings))
        self.rows = _in_order(outcome.rows, self.steps)

    def compare(self, fits: Loop) -> bool:
        """Compare the table and the calls that match it. Returns whether these fits gave it."""
        classifications = self._best(self._outcome.whole_loops("bayesian"))
        predictions = self._best(self._outcome.whole_loops("predict"))
        fitted = self._best([fits] if fits else [], used={call.fit for call in predictions.calls})
        loops = [match.calls for match in (fitted, predictions, classifications) if match.calls]

        for i, (step, row) in enumerate(zip(self.steps, self.rows, strict=True)):
            rates = {"bayesian_error": row.bayesian_error, "logistic_error": row.logistic_error}
            seen = [pair for loop in loops for pair in self._seen(loop[i], step).items()]
            stages = [(key, value) for key, value in seen if key not in rates]
            refit = None
            if fitted.calls:
                refit = partial(self._r.call, "weights_seen_after", number=fitted.calls[i].number)
            self._comparison.step(step, [*stages, *rates.items()], refit)
        return fitted.gives_table

    def _best(self, loops: list[Loop], used: Collection[int | None] = ()) -> Match:
        """`used` are the numbers of the fits that are known to lie behind the table."""
        matches = []
        for loop in loops:
            calls = _in_order(loop, self.steps)
            gives, agrees = [], []
            for call, step, row in zip(calls, self.steps, self.rows, strict=True):
                seen = self._seen(call, step)
                gives.append(call.number in used or self._gives(seen, row))
                agrees.append(not self._differing(seen, step))
            if np.logical_or(gives, agrees).all():
                matches.append(Match(all(gives), sum(agrees), calls))
        return max(matches, key=_merit, default=Match(gives_table=False, agreements=0, calls=[]))

    def _seen(self, call: SeenCall, step: Step) -> dict[str, Floats]:
        """The values of a call that have the port's shape, by the keys of `STAGE_OF`."""
        ours = self._comparison.ours(step)
        values = self._r.call("stages_seen", number=call.number, c0=self._comparison.data.c0)
        seen = {
            key: np.atleast_1d(value)
            for key, value in dict(values).items()
            if np.atleast_1d(value).shape == np.atleast_1d(ours[key]).shape
        }
        if "means" in seen and _is_reversed(seen["means"], step.gaussians.means):
            seen |= {key: seen[key][::-1] for key in seen.keys() & {"means", "densities"}}

        # A function that gets other numbers to the port's result must have scaled them itself.
        differing = self._differing(seen, step)
        if differing <= {"train", "test"} and seen.keys() & {"weights", "densities"}:
            return {key: value for key, value in seen.items() if key not in differing}
        return seen

    def _differing(self, seen: dict[str, Floats], step: Step) -> set[str]:
        ours = self._comparison.ours(step)
        return {key for key, value in seen.items() if not agree(value, ours[key], key)}

    def _gives(self, seen: dict[str, Floats], row: Row) -> bool:
        test = self._comparison.data.test
        if "bayesian_error" in seen:
            return agree(seen["bayesian_error"], row.bayesian_error)
        if "logistic_c0" in seen:
            return agree(np.mean(seen["logistic_c0"] != test.is_c0), row.logistic_error)
        if "weights" in seen:
            with np.errstate(all="ignore"):
                scores = seen["weights"][0] + test.scaled @ seen["weights"][1:]
            return agree(np.mean((scores <= 0) != test.is_c0), row.logistic_error)
        return False


def _merit(match: Match) -> tuple[bool, int, int]:
    """Of two that are as good, the later loop wins."""
    return match.gives_table, match.agreements, match.calls[0].number


def _is_reversed(theirs: Floats, ours: Floats) -> bool:
    """The notebook may ask for either class's density first. The means tell which it did."""
    with np.errstate(invalid="ignore"):
        return bool(np.nansum(np.abs(theirs[::-1] - ours)) < np.nansum(np.abs(theirs - ours)))


def _in_order(items: Iterable[_Sized], steps: list[Step]) -> list[_Sized]:
    by_size = defaultdict(list)
    for item in items:
        by_size[item.size].append(item)
    return [by_size[step.size].pop(0) for step in steps]
