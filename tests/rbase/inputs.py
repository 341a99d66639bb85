"""Inputs that are the same bits on every machine."""

import numpy as np

from pyport.rbase import RandomStream


def uniforms(*shape, seed=1):
    """Between -1 and 1, with all 53 bits in use."""
    rng, count = RandomStream(seed), int(np.prod(shape))
    return (rng.runif(count, -1, 1) / rng.runif(count, 1, 2)).reshape(shape)


def widely_spread(*shape, seed=1):
    """Of sizes from 2^-30 to 2^30, so that the order and the precision of a sum show."""
    exponents = RandomStream(seed + 1).sample(61, np.prod(shape), replace=True) - 31
    return np.ldexp(uniforms(*shape, seed=seed), exponents.reshape(shape).astype(np.int32))
