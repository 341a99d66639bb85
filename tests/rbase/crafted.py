"""Streams whose next uniforms are chosen, for the cases that chance never brings up."""

import numpy as np

from pyport.rbase import RandomStream
from pyport.rbase.stream import stream_on

STATE = RandomStream(1).random_seed[1:].view(np.uint32)


def stream_of(uniforms, sample_kind="rejection"):
    """A stream that starts with these multiples of 2^-32."""
    return stream_of_words([int(uniform * 2**32) for uniform in uniforms], sample_kind)


def stream_of_words(words, sample_kind="rejection"):
    state = STATE.copy()
    state[0] = 1  # The next word is the generator's second.
    state[2 : 2 + len(words)] = [untempered(word) for word in words]
    return stream_on(state, sample_kind == "rejection")


def untempered(word):
    """Undo the Mersenne Twister's output function."""
    word ^= word >> 18
    word ^= (word << 15) & 0xEFC60000
    tempered = word
    for _ in range(4):
        word = tempered ^ ((word << 7) & 0x9D2C5680)
    tempered = word
    for _ in range(2):
        word = tempered ^ (word >> 11)
    return word
