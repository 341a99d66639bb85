"""95% intervals for a mean error, or a difference of two, over overlapping splits."""

import math

from scipy.special import stdtrit

from pyport.checks import Floats


def half_width(by_split: Floats, by_row: Floats, size: int, rows: int) -> float:
    """From the mean loss of each split and of each scored row, training on `size` of `rows`.

    The method, a heuristic, and the simulations behind it are in docs/comparing.md.
    """
    repeats, scored, share = len(by_split), len(by_row), size / rows
    # One row's worth is added, so that no error at all does not claim certainty.
    of_scored_rows = (1.5 * by_row.var() + 1 / scored) / scored
    of_training_rows = by_split.var(ddof=1) * (1 / repeats + 4 * share * (1 - share) ** 2)
    return float(stdtrit(repeats - 1, 0.975)) * math.sqrt(of_scored_rows + of_training_rows)
