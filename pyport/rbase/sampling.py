"""The index draws behind R's `sample`.

`draw_indices` runs as Python when Python calls it, and is compiled into a user's Numba function.
It only checks and allocates. One atomic kernel then makes all the draws.
"""

import math

import numpy as np
from numba.extending import register_jitable

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.rbase.arguments import LARGEST_INTEGER, SampleError
from pyport.rbase.twister import State, next_bits, next_uniform
from pyport.rbase.weighted import draw_weighted

_LARGEST_POPULATION = 4.5e15
_LARGEST_DECK = 10**7  # From more items than this, R draws few by redrawing any repeats.
_FIBONACCI_HASH = 0x9E3779B1  # 2^32 over the golden ratio.


@register_jitable
def draw_indices(
    state: State,
    rejection: bool,
    items: float,
    size: float | None,
    replace: bool,
    prob: Floats | None,
    first: int,
) -> Ints:
    """Draw indices that count from `first`. R chooses its method before it drops any fraction."""
    if items > _LARGEST_POPULATION:
        raise SampleError("x must be at most {:g}, not {:g}", _LARGEST_POPULATION, items)
    wanted = items if size is None else size
    if not -1 < wanted < LARGEST_INTEGER + 1:
        raise SampleError("size must be from 0 to {:,}, not {:.16g}", LARGEST_INTEGER, wanted)
    count = int(wanted)
    if count > 0 and items == 0:
        raise SampleError("cannot draw {} of 0 items", count)
    if count > items and not replace:
        message = "cannot draw {} of {} items: pass replace=True or a smaller size"
        raise SampleError(message, count, int(items))

    out = np.empty(count, np.int64)
    if prob is not None:
        draw_weighted(state, rejection, int(items), replace, prob, out)
    elif not replace and items > _LARGEST_DECK and wanted <= items / 2:
        seen = np.empty(4 << int(math.log2(count + 1)), np.int64)
        _draw_distinct(state, rejection, items, seen, out)
    elif replace or count < 2:
        # R keeps the fraction of a count that is beyond its integers.
        population = items if items > LARGEST_INTEGER else items // 1
        _draw_with_replacement(state, rejection, population, out)
    else:
        deal(state, rejection, np.arange(int(items)), out)
    _shift(out, first)
    return out


@kernel()
def _shift(indices: Ints, step: int) -> None:
    """NumPy's `+=` takes twice as long as the draw of one index."""
    for i in range(len(indices)):
        indices[i] += step


@kernel(atomic=True)
def _draw_with_replacement(state: State, rejection: bool, items: float, out: Ints) -> None:
    if not len(out):
        return
    if rejection:
        bits = math.ceil(math.log2(items))  # The logarithm is rounded, so 2^49 + 1 items get 49.
        _draw_by_rejection(state, math.ceil(items), bits, 0, out)
    else:
        _draw_by_rounding(state, items, 0, out)


@kernel(atomic=True)
def _draw_distinct(state: State, rejection: bool, items: float, seen: Ints, out: Ints) -> None:
    """Draw with replacement, and draw again for each repeat. `seen` is scratch space."""
    for slot in range(len(seen)):
        seen[slot] = -1
    kept = 0
    while kept < len(out):
        _draw_with_replacement(state, rejection, items, out[kept:])
        kept += _keep_unseen(out[kept:], seen)


@kernel()
def _draw_by_rejection(state: State, items: int, bits: int, shrink: int, out: Ints) -> None:
    """Fill `out` with indices below `items`, which falls by `shrink` after each draw.

    Candidates have `bits` bits, or fewer as soon as fewer will do.
    """
    drawn = 0
    while drawn < len(out):
        while 2 * items <= 1 << bits:
            bits -= 1
        out[drawn] = next_bits(state, bits)
        accepted = out[drawn] < items  # Counted, not branched on: it is unpredictable.
        drawn += accepted
        items -= accepted * shrink


@kernel()
def _draw_by_rounding(state: State, items: float, shrink: int, out: Ints) -> None:
    """Fill `out` with indices below `items`, which falls by `shrink` after each draw."""
    for i in range(len(out)):
        uniform = next_uniform(state)
        if items > LARGEST_INTEGER:  # One uniform has too few bits.
            uniform = (int(2.0**25 * uniform) + next_uniform(state)) / 2.0**25
        out[i] = int(items * uniform)
        items -= shrink


@kernel(atomic=True)
def deal(state: State, rejection: bool, pool: Ints, out: Ints) -> None:
    """Draw from `pool` without replacement, using it up: its last item fills each gap.

    This is the shuffle of Fisher and Yates, in the form of Durstenfeld (1964).
    """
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


@kernel(inner=True)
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
