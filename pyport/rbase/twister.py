"""The Mersenne Twister (Matsumoto and Nishimura, 1998), seeded and read as R does.

A state is 625 words: the position of the next draw, then the generator's 624.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from pyport.compiled import kernel

State = NDArray[np.uint32]
STATE_TYPE = numba.uint32[::1]

WORDS = 624
_MIDDLE = 397
_SMALLEST_UNIFORM = 0.5 * 2.328306437080797e-10  # R's stand-in for 0: about half of 1 / (2^32 - 1).
_DISCARDED_STEPS = 50


def _seeding_steps() -> tuple[State, State]:
    """`set.seed` repeats x -> 69069 x + 1. Each step that it keeps is factor * seed + term."""
    factors, terms = [69069], [1]
    for _ in range(_DISCARDED_STEPS + WORDS):
        factors.append(69069 * factors[-1] % 2**32)
        terms.append((69069 * terms[-1] + 1) % 2**32)
    kept = slice(_DISCARDED_STEPS, None)
    return np.array(factors[kept], np.uint32), np.array(terms[kept], np.uint32)


_SEED_FACTORS, _SEED_TERMS = _seeding_steps()


class Generator(NamedTuple):
    """What kernels need of a random stream. They change `state` in place, and trust its length."""

    state: State
    rejection: bool  # Whether indices come from the rejection sampler, or from rounding.


def seeded_state(seed: int) -> State:
    """The state after `set.seed(seed)`."""
    state = _SEED_FACTORS * np.uint32(seed % 2**32) + _SEED_TERMS
    state[0] = WORDS
    return state


def snapshot(state: State) -> State:
    """A copy that no draw can interrupt. NumPy's own `copy` releases the GIL."""
    return np.frombuffer(bytearray(state.data), np.uint32)


def distance(start: State, end: State, limit: int) -> int | None:
    """How many words lead from `start` to `end`, or None if about `limit` do not reach it.

    It is negative if `end` is a little earlier in the same block of 624 words.
    """
    state = start.copy()
    for twists in range(limit // WORDS + 2):
        if state[1] == end[1] and np.array_equal(state[1:], end[1:]):
            return twists * WORDS + int(end[0]) - int(start[0])
        _twist(state)
    return None


@kernel(inner=True)
def _mixed(word: int, following: int, middle: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return middle ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF)


@kernel()
def _twist(state: State) -> None:
    # Split where an index wraps round, so that the loops vectorise.
    for k in range(1, WORDS - _MIDDLE + 1):
        state[k] = _mixed(state[k], state[k + 1], state[k + _MIDDLE])
    for k in range(WORDS - _MIDDLE + 1, WORDS):
        state[k] = _mixed(state[k], state[k + 1], state[k + _MIDDLE - WORDS])
    state[WORDS] = _mixed(state[WORDS], state[1], state[_MIDDLE])
    state[0] = 0


@kernel(inner=True)
def next_word(state: State) -> int:
    position = np.int64(state[0])
    if position >= WORDS:
        _twist(state)
        position = np.int64(0)
    state[0] = position + 1
    word = np.int64(state[position + 1])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)  # type: ignore[return-value]


@kernel(inner=True)
def next_uniform(state: State) -> float:
    word = next_word(state)
    return word * 2.0**-32 if word else _SMALLEST_UNIFORM


@kernel(inner=True)
def next_bits(state: State, bits: int) -> int:
    """A number of `bits` bits. R takes 16 from each uniform, and one more if 16 divides `bits`."""
    number = 0
    wanted = bits
    while wanted >= 0:
        number = number << 16 | next_word(state) >> 16
        wanted -= 16
    return number & ((1 << bits) - 1)
