"""The port of gibbs.R, line for line. Where R draws from its global stream, this draws from `rng`.

`numba.njit(gibbs)` compiles the sampler as it stands.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pyport.rbase import RandomStream


def simulate(sites: int, rng: RandomStream) -> NDArray[np.int64]:
    return rng.rbinom(sites, 1, 0.7) * rng.rpois(sites, 1.8)


def gibbs(y: NDArray[np.int64], steps: int, rng: RandomStream) -> NDArray[np.float64]:
    sites = len(y)
    zeros = int(np.sum(y == 0))
    birds = int(np.sum(y))
    chain = np.zeros((steps, 2))
    lam = rng.rexp()
    p = rng.runif()
    for step in range(steps):
        unseen = p * math.exp(-lam)  # np.exp can differ from R in the last bit.
        occupied = sites - zeros + rng.rbinom(size=zeros, prob=unseen / (unseen + 1 - p))
        lam = rng.rgamma(shape=1 + birds, rate=1 + occupied)
        p = rng.rbeta(shape1=1 + occupied, shape2=1 + sites - occupied)
        chain[step] = lam, p
    return chain
