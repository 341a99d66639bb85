"""R's default random number generator, as an object."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Floats, Ints, floats, one_of, real_number, whole_number
from pyport.errors import InputError
from pyport.rbase import normal, sampling, twister
from pyport.threads import for_each, row_blocks

# The first entry of .Random.seed, for the Mersenne Twister with normals by inversion.
_KIND_CODES = {"rejection": 10403, "rounding": 403}
_LONGEST_SEARCH = 10_000_000  # Uniforms.
_LARGEST_POPULATION = 4_500_000_000_000_000


class RandomStream:
    """The stream that follows `set.seed(seed)` in R.

    `sample_kind` is "rejection", R's default, or "rounding", the sampler of R before 3.6.
    """

    def __init__(self, seed: float, sample_kind: str = "rejection") -> None:
        truncated = int(real_number("seed", seed))
        self._sample_kind = one_of("sample_kind", sample_kind, _KIND_CODES)
        self._state = twister.seeded_state(whole_number("seed", truncated, 1 - 2**31, 2**31 - 1))

    @classmethod
    def from_random_seed(cls, random_seed: ArrayLike) -> Self:
        """Go on from the value of `.Random.seed` in an R session."""
        values = floats("random_seed", random_seed)
        kinds = {code: kind for kind, code in _KIND_CODES.items()}
        if values.shape != (twister.WORDS + 2,) or values[0] not in kinds:
            raise InputError(
                "random_seed must be 626 integers starting with 10403 or 403, as .Random.seed is "
                'in R after RNGkind("Mersenne-Twister", "Inversion")'
            )
        values = np.where(np.isnan(values), -(2**31), values)  # R shows this word as NA.
        in_range = (np.abs(values) <= 2**31).all() and 1 <= values[1] <= twister.WORDS
        if not in_range or (values % 1).any() or not values[2:].any():
            raise InputError("random_seed is damaged: R's generator cannot be in this state")
        stream = cls(0, kinds[int(values[0])])
        stream._state = values[1:].astype(np.int64).astype(np.uint32)
        return stream

    @property
    def random_seed(self) -> NDArray[np.int32]:
        """A copy of the state, as R holds it in `.Random.seed`."""
        seed = np.empty(twister.WORDS + 2, np.int32)
        seed[0], seed[1:] = _KIND_CODES[self.sample_kind], self._state.view(np.int32)
        return seed

    @property
    def sample_kind(self) -> str:
        """The sampler behind `sample`: "rejection" or "rounding"."""
        return self._sample_kind

    def copy(self) -> Self:
        """Copy the stream, as `copy.copy` does too.

        Returns
        -------
        RandomStream
            A stream that gives the same numbers next. Drawing from one does not move the other.
        """
        twin = object.__new__(type(self))
        twin._sample_kind = self._sample_kind
        twin._state = self._state.copy()
        return twin

    __copy__ = copy

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RandomStream):
            return NotImplemented
        return np.array_equal(self.random_seed, other.random_seed)

    def __repr__(self) -> str:
        start = ", ".join(map(str, self.random_seed[:4]))
        return f"<RandomStream with .Random.seed {start}, ...>"

    def uniforms_ahead_of(self, other: "RandomStream") -> int | None:
        """Count the uniforms that `other` must draw to get to where this stream is.

        `runif` uses one uniform a number, `rnorm` two, and `sample` one or more an item.

        Parameters
        ----------
        other : RandomStream
            The stream to compare with. Neither stream moves, and their samplers may differ.

        Returns
        -------
        int or None
            The count, which is negative if this stream is behind. None means that they are more
            than ten million uniforms apart, as streams from different seeds are.

        Raises
        ------
        InputError
            If `other` is not a RandomStream.
        """
        if not isinstance(other, RandomStream):
            raise InputError(f"other must be a RandomStream, not {type(other).__name__}")
        ahead = twister.distance(other._state, self._state, _LONGEST_SEARCH)
        if ahead is not None:
            return ahead
        behind = twister.distance(self._state, other._state, _LONGEST_SEARCH)
        return None if behind is None else -behind

    def runif(self, n: int) -> Floats:
        """`n` uniform numbers between 0 and 1."""
        out = np.empty(whole_number("n", n, 0))
        twister.fill_uniform(self._state, out)
        return out

    def rnorm(self, n: int) -> Floats:
        """`n` standard normal numbers."""
        out = np.empty(whole_number("n", n, 0))
        normal.fill_fine_uniform(self._state, out)
        for_each(lambda block: normal.invert(out[block]), row_blocks(len(out), 1))
        return out

    def sample(
        self, x: int | ArrayLike, size: int | None = None, replace: bool = False
    ) -> NDArray[Any]:
        """`size` items of the vector `x`, by default as many as it has. A number means 1 to x."""
        if isinstance(x, Real):
            indices = self._indices(whole_number("x", x, 1, _LARGEST_POPULATION), size, replace)
            indices += 1
            return indices
        items = np.asarray(x)
        if items.ndim != 1:
            raise InputError(f"x must be a number or a vector, not of shape {items.shape}")
        return items[self._indices(len(items), size, replace)]

    def _indices(self, population: int, size: int | None, replace: bool) -> Ints:
        size = population if size is None else whole_number("size", size, 0)
        if size > population and not (replace and population):
            remedy = ": pass replace=True or a smaller size" if population else ""
            raise InputError(f"cannot draw {size} of {population} items{remedy}")
        out = np.empty(size, np.int64)
        if replace:
            sampling.draw_indices(generator_of(self), population, False, out)
        elif population > 10**7 and size <= population / 2:  # Here R redraws repeats instead.
            seen, kept = np.full(2 << size.bit_length(), -1), 0
            while kept < size:
                sampling.draw_indices(generator_of(self), population, False, out[kept:])
                kept += sampling.keep_unseen(out[kept:], seen)
        else:
            sampling.deal(generator_of(self), np.arange(population), out)
        return out


def generator_of(stream: RandomStream) -> twister.Generator:
    """The stream's own state, for pyport's kernels to draw from."""
    return twister.Generator(stream._state, stream.sample_kind == "rejection")
