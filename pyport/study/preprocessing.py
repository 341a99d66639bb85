"""Learning an encoding from the training rows alone."""

import math

import numpy as np

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.learners.moments import unit_factors
from pyport.study.encoding import Encoding, Features


def learn_encoding(
    features: Features, values: Floats, rows: Ints | slice
) -> tuple[Encoding, Floats]:
    """The encoding of these rows of a table's values, and the rows so encoded."""
    raw = features.of(values, rows)
    centres, variances = np.empty((2, len(raw)))
    _moments_of_known_values(raw, centres, variances)
    if not np.isfinite(variances).all():
        name = features.names[np.isfinite(variances).argmin()]
        raise InputError(f"column {name!r} is too large to square: change its unit")
    factors = unit_factors(variances, centres)
    encoding = Encoding(features, centres, np.where(features.is_number, factors, factors > 0))
    return encoding, encoding.rescale(raw)


@kernel()
def _moments_of_known_values(features: Floats, means: Floats, variances: Floats) -> None:
    for f in range(len(features)):
        # Measured from the first value, a constant cancels exactly and an offset costs no digits.
        first, count, total, squares = 0.0, 0, 0.0, 0.0
        for value in features[f]:
            if not math.isnan(value):
                first = first if count else value
                count += 1
                total += value - first
                squares += (value - first) ** 2
        shift = total / max(count, 1)
        means[f], variances[f] = first + shift, abs(squares - total * shift) / max(count - 1, 1)
