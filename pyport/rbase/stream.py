"""R's default random number generator, as an object."""

import math
import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Bools, Floats, Ints, floats, one_of, real_number, whole_number
from pyport.errors import InputError
from pyport.rbase import normal, twister
from pyport.rbase.covariance import mean_and_sigma, symmetric_root
from pyport.rbase.fused import scale_and_shift
from pyport.rbase.sampling import draw_unweighted
from pyport.rbase.weighted import draw_weighted
from pyport.threads import for_each, row_blocks

# The first entry of .Random.seed, for the Mersenne Twister with normals by inversion.
_KIND_CODES = {"rejection": 10403, "rounding": 403}
_LONGEST_SEARCH = 10_000_000  # Uniforms.
_LARGEST_POPULATION = 4.5e15
_LONGEST_VECTOR = 2**31 - 1
_NA_INTEGER = -(2**31)


class RandomStream:
    """The random numbers that R gives after `set.seed(seed)`.

    Two streams are equal if they have the same state and sampler, and so give the same numbers.

    Parameters
    ----------
    seed : int
        From -2,147,483,647 to 2,147,483,647. As in R, a fraction is dropped.
    sample_kind : {"rejection", "rounding"}
        The sampler behind `sample`: R's default, or that of R before 3.6.

    Raises
    ------
    InputError
        If the seed is out of range, or the sampler is unknown.
    """

    __slots__ = ("_sample_kind", "_state")

    def __init__(self, seed: float, sample_kind: str = "rejection") -> None:
        truncated = int(real_number("seed", seed))
        self._sample_kind = one_of("sample_kind", sample_kind, _KIND_CODES)
        self._state = twister.seeded_state(whole_number("seed", truncated, 1 - 2**31, 2**31 - 1))

    @classmethod
    def from_random_seed(cls, random_seed: ArrayLike) -> Self:
        """Go on from where an R session is.

        Parameters
        ----------
        random_seed : array_like of 626 integers
            The value of `.Random.seed`, under R's default generator.

        Returns
        -------
        RandomStream
            A stream that gives the numbers that R would give next.

        Raises
        ------
        InputError
            If the value is not a state of the Mersenne Twister with normals by inversion.
        """
        values = floats("random_seed", random_seed)
        kinds = {code: kind for kind, code in _KIND_CODES.items()}
        if values.shape != (twister.WORDS + 2,) or values[0] not in kinds:
            raise InputError(
                "random_seed must be 626 integers starting with 10403 or 403, as .Random.seed is "
                'in R after RNGkind("Mersenne-Twister", "Inversion")'
            )
        values = np.where(np.isnan(values), _NA_INTEGER, values)  # R shows this word as NA.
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
        seed[0] = _KIND_CODES[self.sample_kind]
        seed[1:] = self._state.view(np.int32)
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

    def runif(self, n: float | ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
        """`runif(n, min, max)`: uniform numbers.

        Parameters
        ----------
        n : int or array_like
            How many. As in R, a fraction is dropped, and a longer vector stands for its length.
        min, max : float or array_like
            The limits. Vectors are recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)
            The numbers. Equal limits give that limit, and limits that are not finite or not in
            order give NaN and a RuntimeWarning. As in R, neither uses up a uniform.

        Raises
        ------
        InputError
            If `n` is negative, or an argument is not numeric.
        """
        count = _count(n)
        low, high = _recycled("min", min, count), _recycled("max", max, count)
        with np.errstate(over="ignore", invalid="ignore"):
            valid = np.isfinite(low) & np.isfinite(high) & (low <= high)
            return _shifted_draws(self._uniforms, count, low, high - low, valid, low < high)

    def rnorm(self, n: float | ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
        """`rnorm(n, mean, sd)`: normal numbers.

        Parameters
        ----------
        n : int or array_like
            How many. As in R, a fraction is dropped, and a longer vector stands for its length.
        mean, sd : float or array_like
            The mean and the standard deviation. Vectors are recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)
            The numbers. An `sd` of 0 or an infinite mean gives the mean. A missing mean, or an `sd`
            that is negative or not finite, gives NaN and a RuntimeWarning. As in R, none of these
            uses up a uniform.

        Raises
        ------
        InputError
            If `n` is negative, or an argument is not numeric.
        """
        count = _count(n)
        centre, spread = _recycled("mean", mean, count), _recycled("sd", sd, count)
        valid = ~np.isnan(centre) & np.isfinite(spread) & (spread >= 0)
        varies = np.isfinite(centre) & (spread > 0)
        with np.errstate(over="ignore"):
            return _shifted_draws(self._normals, count, centre, spread, valid, varies)

    def rmvnorm(
        self,
        n: int,
        mean: ArrayLike | None = None,
        sigma: ArrayLike | None = None,
        check_symmetry: bool = True,
    ) -> Floats:
        """`mvtnorm::rmvnorm(n, mean, sigma)`: rows from a multivariate normal distribution.

        The stream moves exactly as R's does. The values agree with R's only within rounding,
        because the square root of `sigma` comes from LAPACK's eigenvectors.

        Parameters
        ----------
        n : int
            How many rows.
        mean : array_like of shape (d,), optional
            By default 0.
        sigma : array_like of shape (d, d), optional
            The covariance, by default the identity. If it is not positive semidefinite, its
            negative eigenvalues are taken for 0, with a RuntimeWarning.
        check_symmetry : bool
            Whether to refuse a `sigma` that mvtnorm does not find symmetric.

        Returns
        -------
        ndarray of shape (n, d)
            The rows.

        Raises
        ------
        InputError
            If neither `mean` nor `sigma` is given, their shapes do not fit, or `sigma` is not
            finite or not symmetric.
        """
        rows = whole_number("n", n, 0, _LONGEST_VECTOR)
        centre, covariance = mean_and_sigma(mean, sigma, None, check_symmetry)
        root = symmetric_root(covariance)
        standard = self._normals(rows * len(centre)).reshape(rows, len(centre))  # Row by row.
        points = standard @ root
        points += centre
        return points

    def sample(
        self,
        x: float | ArrayLike,
        size: float | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """`sample(x, size, replace, prob)`: items drawn at random.

        Parameters
        ----------
        x : int or array_like
            The items. A number of 1 or more means 1, 2, ... up to it, but a list of one number
            means that number alone. A matrix is read column by column, as R stores it.
        size : int, optional
            How many to draw, by default as many as there are. As in R, a fraction is dropped.
        replace : bool
            Whether an item can be drawn more than once.
        prob : array_like, optional
            A weight of 0 or more for each item. The weights need not sum to 1.

        Returns
        -------
        ndarray of shape (size,)
            The items, in the order drawn.

        Raises
        ------
        InputError
            If there are too few items to draw from, or `prob` does not fit them.
        """
        if isinstance(x, np.ndarray) and x.ndim == 0:
            x = x.item()
        if _is_item_count(x):
            indices = self._indices(
                real_number("x", x, 1, _LARGEST_POPULATION), size, replace, prob
            )
            indices += 1
            return indices
        items = _items(x)
        return items[self._indices(len(items), size, replace, prob)]

    def _uniforms(self, count: int) -> Floats:
        out = np.empty(count)
        twister.fill_uniform(self._state, out)
        return out

    def _normals(self, count: int) -> Floats:
        out = np.empty(count)
        normal.fill_fine_uniform(self._state, out)
        for_each(lambda block: normal.invert(out[block]), row_blocks(count, 1))
        return out

    def _indices(
        self, items: float, size: float | None, replace: bool, prob: ArrayLike | None
    ) -> Ints:
        size = items if size is None else real_number("size", size)
        whole_size = whole_number("size", int(size), 0, _LONGEST_VECTOR)
        if not isinstance(replace, Real | np.bool_) or math.isnan(replace):
            raise InputError(f"replace must be True or False, not {replace!r}")
        if whole_size > 0 and items == 0:
            raise InputError(f"cannot draw {whole_size} of 0 items")
        if whole_size > items and not replace:
            raise InputError(
                f"cannot draw {whole_size} of {int(items)} items: "
                "pass replace=True or a smaller size"
            )
        if prob is None:
            return draw_unweighted(generator_of(self), float(items), size, bool(replace))
        return draw_weighted(generator_of(self), int(items), whole_size, bool(replace), prob)


def generator_of(stream: RandomStream) -> twister.Generator:
    """The stream's own state, for pyport's kernels to draw from."""
    return twister.Generator(stream._state, stream.sample_kind == "rejection")


def _count(n: float | ArrayLike) -> int:
    """How many numbers R draws for the argument `n`."""
    if not isinstance(n, Real):
        values = floats("n", n)
        if values.size != 1:
            return values.size
        n = values.item()
    return int(real_number("n", n, 0, _LONGEST_VECTOR))


def _recycled(name: str, parameter: ArrayLike, count: int) -> Floats:
    """A parameter as one number, or repeated to `count` numbers."""
    values = floats(name, parameter).ravel(order="F")
    if len(values) == 0:
        return np.array([np.nan])
    if len(values) in (1, count):
        return values
    return np.tile(values, count // len(values) + 1)[:count]


def _shifted_draws(
    draw: Callable[[int], Floats],
    count: int,
    location: Floats,
    scale: Floats,
    valid: Bools,
    varies: Bools,
) -> Floats:
    """Location plus scale times a standard draw, which is made only where the result can vary."""
    random = valid & varies
    if random.all():
        out = draw(count)
        scale_and_shift(out, scale, location)
        return out

    out = np.empty(count)
    out[:] = np.where(valid, location, np.nan)
    chosen = np.flatnonzero(np.broadcast_to(random, count))
    draws = draw(len(chosen))
    scale_and_shift(draws, np.broadcast_to(scale, count)[chosen], out[chosen])
    out[chosen] = draws
    if not valid.all():
        warnings.warn("the parameters are out of range, which gives NaN", RuntimeWarning, 3)
    return out


def _is_item_count(x: object) -> bool:
    """Whether R takes `x` for the numbers from 1 to `x`, and not for a single item."""
    return isinstance(x, Real) and not isinstance(x, bool) and 1 <= cast(float, x) < math.inf


def _items(x: ArrayLike) -> NDArray[Any]:
    if hasattr(x, "columns"):
        raise InputError("x is a table, of which R would draw columns: draw row numbers instead")
    try:
        items = np.asarray(x)
    except ValueError as error:
        raise InputError(f"x must be a number, a vector or a matrix: {error}") from None
    if items.ndim == 0 and items.dtype == object:
        raise InputError(f"x must be a number, a vector or a matrix, not {type(x).__name__}")
    return items.ravel(order="F")
