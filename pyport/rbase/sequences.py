"""R's `seq`, whose length and last value allow for rounding."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats
from pyport.errors import InputError
from pyport.rbase.arguments import LARGEST_INTEGER, double

# How far short of a whole number of steps the distance may fall, without `by` and with it.
_SLACK_OF_COLON = 2.0**-23
_SLACK = 1e-10
_NEGLIGIBLE = 100 * sys.float_info.epsilon  # Ends that are relatively so close count as one.


def seq(
    start: float | None,
    stop: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
) -> NDArray[Any]:
    """`seq(from, to, by, length.out)`: evenly spaced numbers, with both ends.

    Parameters
    ----------
    start, stop : float
        The first number, and the limit. One may be None if `by` and `length_out` are given.
    by : float, optional
        The step. Without it or `length_out`, the step is 1 or -1, as in `start:stop`.
    length_out : int, optional
        How many numbers. As in R, a fraction is rounded up.

    Returns
    -------
    ndarray
        The numbers. They are integers if `start` and the step are, and `length_out` is not given.

    Raises
    ------
    InputError
        If an argument is not one finite number, too many or too few are given, or `by` does not
        lead from `start` to `stop` in 2,147,483,647 steps.
    """
    first, last, step = _finite("start", start), _finite("stop", stop), _finite("by", by)
    length = _finite("length_out", length_out)
    if length is None and first is not None and last is not None:
        values = _colon(first, last) if step is None else _stepped(first, last, step)
        is_whole = isinstance(start, int | np.integer) and isinstance(by, int | np.integer | None)
        fits = max(abs(first), abs(last)) <= LARGEST_INTEGER
        return values.astype(np.int64) if is_whole and fits else values
    if length is not None:
        if not 0 <= length <= LARGEST_INTEGER:
            raise InputError(f"length_out must be from 0 to {LARGEST_INTEGER:,}, not {length_out}")
        steps = np.arange(math.ceil(length), dtype=float)
        if step is None and first is not None and last is not None:
            return _spaced(first, last, steps)
        if last is None and first is not None and step is not None:
            return first + steps * step
        if first is None and last is not None and step is not None:
            return last - steps[::-1] * step
    raise InputError("give start and stop, or any three of start, stop, by and length_out")


def _finite(name: str, value: float | None) -> float | None:
    if value is None:
        return None
    number = double(name, value)
    if not math.isfinite(number):
        raise InputError(f"{name} must be a finite number, not {value}")
    return number


def _step_count(distance: float) -> int:
    if not distance <= LARGEST_INTEGER:
        raise InputError(f"the sequence has over {LARGEST_INTEGER:,} steps: give a larger by")
    return int(distance)


def _colon(first: float, last: float) -> Floats:
    steps = np.arange(_step_count(abs(last - first) + 1 + _SLACK_OF_COLON), dtype=np.float64)
    start = first + 0.0  # R's whole numbers have no negative zero.
    return start + steps if first <= last else start - steps


def _stepped(first: float, last: float, step: float) -> Floats:
    if first == last:
        return np.array([last])
    if step == 0 or (last - first) / step < 0:
        raise InputError(f"by is {step:g}, which does not lead from {first:g} to {last:g}")
    if math.isinf(last - first):
        return 4 * _stepped(first / 4, last / 4, step / 4)
    count = _step_count((last - first) / step + _SLACK)
    if abs(last - first) / max(abs(first), abs(last)) < _NEGLIGIBLE:
        return np.array([first])
    values = first + np.arange(count + 1, dtype=np.float64) * step
    return np.minimum(values, last) if step > 0 else np.maximum(values, last)


def _spaced(first: float, last: float, steps: Floats) -> Floats:
    if first == last:
        return np.full(len(steps), first)
    if math.isinf(last - first):
        return 4 * _spaced(first / 4, last / 4, steps)
    values = first + steps * ((last - first) / max(len(steps) - 1, 1))
    values[-1:] = last
    values[:1] = first
    return values
