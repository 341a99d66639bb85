"""How a failure of `assert_same` reads: each difference, its likely cause, and a tolerance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.text import counted

_MOST_SHOWN = 5
_MOST_ULPS = 1000  # Further apart, a count of ulps tells a reader nothing.
_LARGEST_TOLERANCE = 0.01  # Relative. A test that allowed more would prove little.
_NOISE = 1e-12  # What rounding leaves of a zero, which has no size to be relative to.
_RESEMBLANCE = 1e-6  # Relative. A hint should survive another order of summing.
_TINY = float(np.finfo(np.float64).smallest_subnormal)


@dataclass(frozen=True)
class Difference:
    """Of one array, or of structure, in which case no cells were compared."""

    text: str
    hints: Sequence[str] = ()
    cells: int = 0  # How many differ.
    absolute: float = math.inf  # The largest gaps among those.
    relative: float = math.inf
    scale: float = 0.0  # The size of R's largest number.

    @property
    def severity(self) -> float:
        return self.absolute / max(self.scale, _NOISE)


def contrast(
    path: str, what: str, ours: object, theirs: object, hints: Sequence[str] = ()
) -> Difference:
    return Difference(f"{path}: Python has {what} {ours}, R has {theirs}.", hints)


def report(differences: list[Difference], cells: int, *, advise: bool) -> str:
    """The first few, since they show where the programs part, and always the worst."""
    shown = differences[:_MOST_SHOWN]
    worst = max(differences, key=lambda difference: difference.severity)
    if worst not in shown:
        shown[-1] = worst
    lines = []
    for difference in shown:
        lines += [difference.text, *(f"  {hint}" for hint in difference.hints)]
    if len(differences) > len(shown):
        lines.append(f"There are differences in {len(differences) - len(shown):,} more places.")
    if cells > 1 and all(difference.cells for difference in differences):
        differing = sum(difference.cells for difference in differences)
        lines.append(f"{differing:,} of {cells:,} values differ.")
    if advise and (tolerances := _passing(differences)):
        lines.append(f"It would pass with {' or '.join(tolerances)}.")
    return "\n".join(lines)


def _passing(differences: list[Difference]) -> list[str]:
    """Those tolerances that are small enough to leave the test its meaning."""
    rtol = max(difference.relative for difference in differences)
    atol = max(difference.absolute for difference in differences)
    smallest_scale = min(difference.scale for difference in differences)
    tolerances = []
    if rtol <= _LARGEST_TOLERANCE:
        tolerances.append(f"rtol={_rounded_up(rtol)}")
    if atol <= max(_LARGEST_TOLERANCE * smallest_scale, _NOISE):
        tolerances.append(f"atol={_rounded_up(atol)}")
    return tolerances


def _rounded_up(tolerance: float) -> str:
    """To two digits. Rounding to the nearest takes off a twentieth at most."""
    return f"{max(tolerance, _TINY) * 1.06:.2g}"


def distance(ulps: float, absolute: float, size: float) -> str:
    """The end of a sentence about two numbers, if a glance at them would not say as much."""
    if ulps <= _MOST_ULPS:
        return f", {counted(int(ulps), 'ulp')} apart"
    if absolute <= _LARGEST_TOLERANCE * size:
        return f", a relative gap of {absolute / size:.2g}"
    return ""


def shape_hints(ours: tuple[int, ...], theirs: tuple[int, ...]) -> list[str]:
    if ours[::-1] == theirs:
        return ["The shapes are transposed."]
    if [length for length in ours if length != 1] == [length for length in theirs if length != 1]:
        return ["Only axes of length 1 differ: use squeeze() in Python, or drop() in R."]
    return []


def value_hints(ours: NDArray[Any], theirs: NDArray[Any], rtol: float) -> list[str]:
    """The porter's usual slips. The arrays hold numbers, and have one shape."""
    rtol = max(rtol, _RESEMBLANCE)
    scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)

    def resembles(candidate: NDArray[Any], other: NDArray[Any] = theirs) -> NDArray[np.bool_]:
        with np.errstate(all="ignore"):
            return np.isclose(candidate, other, rtol, _NOISE * scale, equal_nan=True)

    are_whole = np.array_equal(theirs, np.rint(theirs), equal_nan=True)
    if are_whole and np.array_equal(ours + 1, theirs, equal_nan=True):
        return ["The values are off by one: Python's are lower, and R counts from 1."]
    if are_whole and np.array_equal(ours - 1, theirs, equal_nan=True):
        return ["The values are off by one: Python's are higher."]
    if resembles(ours).all():
        return []
    if resembles(-ours).all():
        return ["The values are opposite in sign."]
    if ours.ndim == 2 and ours.T.shape == theirs.shape and resembles(ours.T).all():
        return ["The matrix is transposed."]
    if ours.ndim == 2 and (resembles(ours).all(0) | resembles(-ours).all(0)).all():
        return ["Some columns are opposite in sign, as eigenvectors may be."]
    if ours.ndim > 1 and resembles(ours.reshape(-1).reshape(ours.shape, order="F")).all():
        return ['The values are in another order: R fills by column, like order="F".']
    if resembles(np.sort(ours, None), np.sort(theirs, None)).all():
        return ["The values are in another order."]
    return []
