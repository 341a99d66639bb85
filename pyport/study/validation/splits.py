"""Stratified splits, nested so that a larger training set holds every smaller one."""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.rbase import RandomStream


class Split(NamedTuple):
    """Positions of rows, each in the table's order."""

    training: Ints
    held_out: Ints


class Splitter:
    """One random order of the rows. A training set is the first so many, and has every class.

    With `groups`, which are numbered from 0, the rows come a group at a time.
    """

    def __init__(self, codes: Ints, groups: Ints | None, rng: RandomStream) -> None:
        self._groups = groups
        if groups is None:
            self._turns = _stratified_turns(codes, rng)
        else:
            self._turns = _grouped_turns(codes, groups, rng)

    def split(self, size: int, *, whole_groups: bool = False) -> Split:
        """Train on `size` rows.

        If they end within a group, its other rows are on neither side or, with `whole_groups`,
        are training rows too.
        """
        is_training = np.zeros(len(self._turns), bool)
        is_training[np.argpartition(self._turns, size - 1)[:size]] = True
        is_seen = is_training
        if self._groups is not None:
            is_seen = np.bincount(self._groups, is_training)[self._groups] > 0
            if is_seen.all() and size < len(is_seen):
                raise InputError(
                    "training on every class takes all the groups, and leaves none to score: "
                    "add groups, or name a --group column that has more of them"
                )
        training = np.flatnonzero(is_seen if whole_groups else is_training)
        return Split(training, np.flatnonzero(~is_seen))


def most_training_rows(codes: Ints, groups: Ints | None) -> int:
    """The largest training size that leaves rows to hold out in every draw."""
    if groups is None:
        return len(codes) - 1
    return len(codes) - int(np.bincount(groups).max())


def _stratified_turns(strata: Ints, rng: RandomStream) -> Floats:
    """A number for each row, such that the rows below any cut have the strata in proportion.

    A stratum's rows take evenly spaced turns between 0 and 1, in a random order and from a
    random start. Its first row goes below 0, so that even the smallest cut has every stratum.
    """
    counts = np.bincount(strata)
    shuffled = rng.sample(len(strata)) - 1
    # NumPy sorts 16-bit integers in linear time.
    by_stratum = shuffled[np.argsort(strata.astype(np.int16)[shuffled], kind="stable")]
    spaced = []
    for count, start in zip(counts, rng.runif(len(counts)), strict=True):
        turns = (np.arange(count) + start) / count
        turns[0] -= 1
        spaced.append(turns)
    by_row = np.empty(len(strata))
    by_row[by_stratum] = np.concatenate(spaced)
    return by_row


def _grouped_turns(codes: Ints, groups: Ints, rng: RandomStream) -> Floats:
    """Turns that take the groups one by one, after a first row of each class."""
    group_turns = _stratified_turns(_rarest_classes(codes, groups), rng)
    row_turns = _stratified_turns(codes, rng)
    order = np.lexsort((row_turns, group_turns[groups]))
    _, firsts = np.unique(codes[order], return_index=True)
    first_of_class = order[firsts]

    # The groups that supply those rows can never be held out, so they are used up first.
    group_turns[groups[first_of_class]] -= 2
    order = np.lexsort((row_turns, group_turns[groups]))
    turns = np.empty(len(codes))
    turns[order] = np.arange(len(codes))
    turns[first_of_class] = -1
    return turns


def _rarest_classes(codes: Ints, groups: Ints) -> Ints:
    """Each group's stratum: the rarest class that it holds, so that rare classes are spread."""
    rarity = np.argsort(np.argsort(np.bincount(codes), kind="stable"))
    rarest = np.full(groups.max() + 1, len(rarity))
    np.minimum.at(rarest, groups, rarity[codes])
    return np.unique(rarest, return_inverse=True)[1]
