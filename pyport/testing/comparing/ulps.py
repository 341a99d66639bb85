"""How far apart two arrays of doubles lie."""

from dataclasses import dataclass

import numpy as np

from pyport.checks import Floats


@dataclass(frozen=True)
class Gaps:
    """For each pair. NaN equals NaN, and NaN or infinity is infinitely far from anything else."""

    absolute: Floats
    ulps: Floats  # Steps from one double to the next. There is one between 0.0 and -0.0.


def gaps(ours: Floats, theirs: Floats) -> Gaps:
    both_nan = np.isnan(ours) & np.isnan(theirs)
    same = both_nan | (ours.view(np.int64) == theirs.view(np.int64))
    finite = np.isfinite(ours) & np.isfinite(theirs)
    with np.errstate(all="ignore"):
        absolute = np.where(finite, np.abs(ours - theirs), np.inf)

    # The bits of positive doubles count up as the doubles do.
    our_steps = np.abs(ours).view(np.int64)
    their_steps = np.abs(theirs).view(np.int64)
    across_zero = our_steps.astype(np.float64) + their_steps + 1
    same_sign = np.signbit(ours) == np.signbit(theirs)
    steps = np.where(same_sign, np.abs(our_steps - their_steps), across_zero)
    ulps = np.where(finite, steps, np.inf)
    return Gaps(np.where(same, 0.0, absolute), np.where(same, 0.0, ulps))
