"""Uniforms on both sides of a method's own decisions, which chance meets once in 2^32 draws."""

import numpy as np

from pyport.rbase import RandomStream
from tests.rbase.crafted import stream_of

WORDS = 12  # Few draws use more uniforms than this.


def stream_of_words(words):
    return stream_of([word / 2**32 for word in words])


def path(draw, words):
    """What changes when a decision goes the other way: the uniforms used, or a count."""
    rng = stream_of_words(words)
    value = draw(rng)
    return int(rng.random_seed[1]) - 1, value if isinstance(value, int) else None


def edges(draw, count, seed=1):
    """`count` pairs of lists of words. Those of a pair differ by 1, and take different paths."""
    rng, found = RandomStream(seed), []
    while len(found) < 2 * count:
        # Cubes and their complements reach the tails, and so the rare steps.
        uniforms = rng.runif(WORDS + 1) ** rng.sample([1, 1, 3], WORDS + 1, replace=True)
        uniforms = np.where(rng.runif(WORDS + 1) < 0.5, uniforms, 1 - uniforms)
        *words, other = np.minimum(uniforms * 2**32, 2**32 - 1).astype(np.int64).tolist()
        first = path(draw, words)
        place = rng.sample(min(first[0], WORDS), 1)[0] - 1

        def with_word(word, words=words, place=place):
            return [*words[:place], word, *words[place + 1 :]]

        same = words[place]
        if path(draw, with_word(other)) == first:
            continue
        while abs(other - same) > 1:
            middle = (same + other) // 2
            if path(draw, with_word(middle)) == first:
                same = middle
            else:
                other = middle
        found += [with_word(same), with_word(other)]
    return found
