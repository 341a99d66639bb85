"""The index draws behind R's `sample`. Indices count from 0."""

from pyport.checks import Ints
from pyport.compiled import kernel
from pyport.rbase.twister import Generator, next_uniform, next_word

_INT_MAX = 2**31 - 1


@kernel()
def draw_indices(generator: Generator, population: int, shrink: bool, out: Ints) -> None:
    """Fill `out` with indices below `population`, which loses one a draw if `shrink`."""
    state = generator.state
    if not generator.rejection:
        for i in range(len(out)):
            uniform = next_uniform(state)
            if population > _INT_MAX:  # One uniform has too few bits.
                uniform = (int(2.0**25 * uniform) + next_uniform(state)) / 2.0**25
            out[i] = int(population * uniform)
            population -= shrink
        return

    drawn = 0
    while drawn < len(out):
        bits = 0
        while 1 << bits < population:
            bits += 1
        while drawn < len(out) and 2 * population > 1 << bits:
            # R takes 16 bits a uniform, and one more uniform when 16 divides the bit count.
            candidate = next_word(state) >> 16
            for _ in range(bits >> 4):
                candidate = candidate << 16 | next_word(state) >> 16
            out[drawn] = candidate & ((1 << bits) - 1)
            accepted = out[drawn] < population  # Counted, not branched on: it is unpredictable.
            drawn += accepted
            population -= accepted & shrink


@kernel()
def deal(generator: Generator, pool: Ints, out: Ints) -> None:
    """Draw from `pool` without replacement, using it up: its last item fills each gap."""
    left = len(pool)
    draw_indices(generator, left, left > 0, out)
    for i in range(len(out)):
        left -= 1
        pick = out[i]
        out[i] = pool[pick]
        pool[pick] = pool[left]


@kernel()
def keep_unseen(draws: Ints, seen: Ints) -> int:
    """Move the draws that are new to the hash table `seen` to the front, and count them.

    The table's length is a power of two, and its empty slots hold -1.
    """
    kept, last_slot = 0, len(seen) - 1
    for draw in draws:
        slot = (draw * 0x9E3779B1 >> 16) & last_slot
        while seen[slot] >= 0 and seen[slot] != draw:
            slot = (slot + 1) & last_slot
        if seen[slot] < 0:
            seen[slot] = draws[kept] = draw
            kept += 1
    return kept
