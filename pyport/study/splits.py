"""Stratified splits, nested so that a larger training set holds every smaller one."""

import numpy as np

from pyport.checks import Ints
from pyport.rbase import RandomStream


class Splitter:
    """One random draw. Every training set has a row of each class, and the rest in proportion."""

    def __init__(self, codes: Ints, rng: RandomStream) -> None:
        counts = np.bincount(codes)
        shuffled = rng.sample(len(codes)) - 1
        by_class = shuffled[np.argsort(codes.astype(np.int16)[shuffled], kind="stable")]
        # A class's rows take evenly spaced turns between 0 and 1, from a random start.
        turns = [
            (np.arange(m) + u) / m for m, u in zip(counts, rng.runif(len(counts)), strict=True)
        ]
        for turn in turns:
            turn[0] -= 1
        self._turns = np.empty(len(codes))
        self._turns[by_class] = np.concatenate(turns)

    def split(self, size: int) -> tuple[Ints, Ints]:
        """The training rows and the held-out rows, each in the table's order."""
        training = np.zeros(len(self._turns), bool)
        training[np.argpartition(self._turns, size - 1)[:size]] = True
        return np.flatnonzero(training), np.flatnonzero(~training)
