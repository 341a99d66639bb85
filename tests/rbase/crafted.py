"""Streams whose next uniforms are chosen, for the cases that chance never brings up."""

import numpy as np

from pyport.rbase import RandomStream


def stream_of(uniforms, sample_kind="rejection"):
    """A stream that starts with these multiples of 2^-32."""
    words = np.array([untempered(int(uniform * 2**32)) for uniform in uniforms], np.uint32)
    seed = RandomStream(1, sample_kind).random_seed
    seed[1] = 1  # The next word is the generator's second.
    seed[3 : 3 + len(words)] = words.view(np.int32)
    return RandomStream.from_random_seed(seed)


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
