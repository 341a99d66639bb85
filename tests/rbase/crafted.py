"""Streams whose next uniforms are chosen, for the cases that chance never brings up."""

from functools import cache

import numpy as np

from pyport.rbase import RandomStream
from pyport.rbase.stream import stream_on

CHOSEN_WORDS = 12  # Few draws use more uniforms than this.
STATE = RandomStream(1).random_seed[1:].view(np.uint32)


def stream_of(uniforms, sample_kind="rejection"):
    """A stream that starts with these multiples of 2^-32."""
    return stream_of_words([int(uniform * 2**32) for uniform in uniforms], sample_kind)


def stream_of_words(words, sample_kind="rejection"):
    state = STATE.copy()
    state[0] = 1  # The next word is the generator's second.
    state[2 : 2 + len(words)] = [untempered(word) for word in words]
    return stream_on(state, sample_kind == "rejection")


def streams_at_edges(draw, pairs):
    """Pairs of streams between which one uniform differs by 2^-32, and a decision of `draw` flips.

    The flip shows in how many uniforms the draw uses, or in its value if that is a count.
    """

    def outcome(words):
        rng = stream_of_words(words)
        value = draw(rng)
        return int(rng.random_seed[1]) - 1, value if isinstance(value, int) else None

    rng, found = RandomStream(1), []
    while len(found) < 2 * pairs:
        words = words_often_in_a_tail(rng)
        first = outcome(words)
        place = rng.sample(min(first[0], CHOSEN_WORDS), 1)[0] - 1
        near, far = words.copy(), words.copy()
        far[place] = int(rng.runif() * 2**32)
        if outcome(far) == first:
            continue
        while abs(near[place] - far[place]) > 1:
            middle = words.copy()
            middle[place] = (near[place] + far[place]) // 2
            near, far = (middle, far) if outcome(middle) == first else (near, middle)
        found += [stream_of_words(near), stream_of_words(far)]
    return found


def words_often_in_a_tail(rng):
    """The tails lead to a method's rare steps."""
    words = (rng.runif(CHOSEN_WORDS) * 2**32).astype(np.int64)
    words >>= rng.sample([0, 0, 0, 2, 5], CHOSEN_WORDS, replace=True)
    return np.where(rng.runif(CHOSEN_WORDS) < 0.5, words, 2**32 - 1 - words).tolist()


@cache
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
