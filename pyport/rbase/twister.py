"""The Mersenne Twister (Matsumoto and Nishimura, 1998), seeded and read as R does.

A state is 625 words: the position of the next draw, then the generator's 624.
"""

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats
from pyport.compiled import kernel

State = NDArray[np.uint32]

WORDS = 624
_MIDDLE = 397

# set.seed runs x -> 69069 x + 1 and keeps steps 51 to 675. Step k is A[k] * seed + B[k].
_POWERS = np.cumprod(np.r_[1, np.full(675, 69069)], dtype=np.uint32)
_SEED_FACTORS, _SEED_TERMS = _POWERS[51:], np.cumsum(_POWERS, dtype=np.uint32)[50:-1]


def seeded_state(seed: int) -> State:
    state = _SEED_FACTORS * np.uint32(seed % 2**32) + _SEED_TERMS
    state[0] = WORDS
    return state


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
    if state[0] >= WORDS:
        _twist(state)
    state[0] += 1
    word = np.int64(state[state[0]])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return int(word ^ (word >> 18))


@kernel(inner=True)
def next_uniform(state: State) -> float:
    word = next_word(state)
    return word * 2.0**-32 if word else 0.5 * 2.328306437080797e-10  # R never returns 0.


@kernel()
def fill_uniform(state: State, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = next_uniform(state)
