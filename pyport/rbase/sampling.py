"""The index draws behind R's `sample` without `prob`. Indices count from 0."""

import math

import numpy as np

from pyport.checks import Ints
from pyport.compiled import kernel
from pyport.rbase.twister import Generator, State, next_uniform, next_word

_LARGEST_INTEGER = 2**31 - 1
_LARGEST_DECK = 10**7  # From more items than this, R draws few by redrawing any repeats.
_FIBONACCI_HASH = 0x9E3779B1  # 2^32 over the golden ratio.


def draw_unweighted(generator: Generator, items: float, size: float, replace: bool) -> Ints:
    """Draw `size` indices below `items`. R chooses its method before it truncates either."""
    out = np.empty(int(size), np.int64)
    if not replace and items > _LARGEST_DECK and size <= items / 2:
        seen = np.full(2 << len(out).bit_length(), -1)
        kept = 0
        while kept < len(out):
            _draw_with_replacement(generator, items, out[kept:])
            kept += _keep_unseen(out[kept:], seen)
    elif replace or len(out) < 2:
        # R keeps the fraction of a count that is beyond its integers.
        _draw_with_replacement(generator, items if items > _LARGEST_INTEGER else items // 1, out)
    else:
        deal(generator.state, generator.rejection, np.arange(int(items)), out)
    return out


def _draw_with_replacement(generator: Generator, items: float, out: Ints) -> None:
    if not len(out):
        return
    if generator.rejection:
        _draw_by_rejection(generator.state, math.ceil(items), index_bits(items), 0, out)
    else:
        _draw_by_rounding(generator.state, items, 0, out)


def index_bits(items: float) -> int:
    """How many bits R gives an index. Its logarithm is rounded, so 2^49 + 1 items get only 49."""
    return math.ceil(math.log2(items))


@kernel(inner=True)
def next_candidate(state: State, bits: int) -> int:
    """A number of `bits` bits. R takes 16 from each uniform, and one more if 16 divides `bits`."""
    candidate = 0
    wanted = bits
    while wanted >= 0:
        candidate = candidate << 16 | next_word(state) >> 16
        wanted -= 16
    return candidate & ((1 << bits) - 1)


@kernel()
def _draw_by_rejection(state: State, items: int, bits: int, shrink: int, out: Ints) -> None:
    """Fill `out` with indices below `items`, which falls by `shrink` after each draw.

    Candidates have `bits` bits, or fewer as soon as fewer will do.
    """
    drawn = 0
    while drawn < len(out):
        while 2 * items <= 1 << bits:
            bits -= 1
        out[drawn] = next_candidate(state, bits)
        accepted = out[drawn] < items  # Counted, not branched on: it is unpredictable.
        drawn += accepted
        items -= accepted * shrink


@kernel()
def _draw_by_rounding(state: State, items: float, shrink: int, out: Ints) -> None:
    """Fill `out` with indices below `items`, which falls by `shrink` after each draw."""
    for i in range(len(out)):
        uniform = next_uniform(state)
        if items > _LARGEST_INTEGER:  # One uniform has too few bits.
            uniform = (int(2.0**25 * uniform) + next_uniform(state)) / 2.0**25
        out[i] = int(items * uniform)
        items -= shrink


@kernel()
def deal(state: State, rejection: bool, pool: Ints, out: Ints) -> None:
    """Draw from `pool` without replacement, using it up: its last item fills each gap."""
    left = len(pool)
    if rejection:
        bits = 0
        while 1 << bits < left:
            bits += 1
        _draw_by_rejection(state, left, bits, 1, out)
    else:
        _draw_by_rounding(state, float(left), 1, out)
    for i in range(len(out)):
        left -= 1
        pick = out[i]
        out[i] = pool[pick]
        pool[pick] = pool[left]


@kernel()
def _keep_unseen(draws: Ints, seen: Ints) -> int:
    """Move the draws that are new to the hash table `seen` to the front, and count them.

    The table's length is a power of two, and its empty slots hold -1.
    """
    kept, last_slot = 0, len(seen) - 1
    for draw in draws:
        slot = (draw * _FIBONACCI_HASH >> 16) & last_slot
        while seen[slot] >= 0 and seen[slot] != draw:
            slot = (slot + 1) & last_slot
        if seen[slot] < 0:
            seen[slot] = draws[kept] = draw
            kept += 1
    return kept
