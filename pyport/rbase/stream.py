"""R's default random number generator, as an object."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Floats, one_of, real_number, whole_number
from pyport.errors import InputError
from pyport.rbase import draws, twister
from pyport.rbase.arguments import LARGEST_INTEGER, PLAIN_NUMBERS, double, doubles
from pyport.rbase.covariance import mean_and_sigma, symmetric_root
from pyport.rbase.sampling import draw_indices

Count = float | ArrayLike | None

# The first entry of .Random.seed, for the Mersenne Twister with normals by inversion.
_KIND_CODES = {"rejection": 10403, "rounding": 403}
_LONGEST_SEARCH = 10_000_000  # Uniforms.
_NA_INTEGER = -LARGEST_INTEGER - 1


class RandomStream:
    """The random numbers that R gives after `set.seed(seed)`.

    Two streams are equal if they have the same state and sampler, and so give the same numbers.
    Threads may share a stream, since each call draws its numbers in one step. A stream can also be
    passed to a `numba.njit` function, which can call its distributions and `sample`.

    All distributions follow R's rules:

    - A fraction in `n` is dropped, and a longer vector stands for its length. Without `n`, the
      result is one number and not an array.
    - Vectors of parameters are recycled to length `n`.
    - Parameters that are missing or out of range give NaN and a RuntimeWarning. Neither they nor a
      distribution with a single value, such as an `sd` of 0, use up a uniform.
    - Counts are integers, unless one is NaN or above 2,147,483,647.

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
        truncated = seed if type(seed) is int else int(real_number("seed", seed))
        whole_seed = whole_number("seed", truncated, -LARGEST_INTEGER, LARGEST_INTEGER)
        self._sample_kind = one_of("sample_kind", sample_kind, _KIND_CODES)
        self._state = twister.seeded_state(whole_seed)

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
        values = doubles("random_seed", random_seed)
        kinds = {code: kind for kind, code in _KIND_CODES.items()}
        if values.shape != (twister.WORDS + 2,) or values[0] not in kinds:
            raise InputError(
                "random_seed must be 626 integers starting with 10403 or 403, as .Random.seed is "
                'in R after RNGkind("Mersenne-Twister", "Inversion")'
            )
        values = np.where(np.isnan(values), _NA_INTEGER, values)  # R shows this word as NA.
        in_range = (np.abs(values) <= -_NA_INTEGER).all() and 1 <= values[1] <= twister.WORDS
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
        seed[1:] = twister.snapshot(self._state).view(np.int32)
        return seed

    @property
    def sample_kind(self) -> str:
        """The sampler behind `sample`: "rejection" or "rounding"."""
        return self._sample_kind

    @property
    def _rejection(self) -> bool:
        return self._sample_kind == "rejection"

    def copy(self) -> Self:
        """Copy the stream, as `copy.copy` does too.

        Returns
        -------
        RandomStream
            A stream that gives the same numbers next. Drawing from one does not move the other.
        """
        twin = object.__new__(type(self))
        twin._sample_kind = self._sample_kind
        twin._state = twister.snapshot(self._state)
        return twin

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_random_seed, (self.random_seed,)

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

    def runif(self, n: Count = None, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Any:
        """`runif(n, min, max)`: uniform numbers.

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        min, max : float or array_like
            The limits, finite and in order.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.UNIFORM.draw(self._state, n, min, max)

    def rnorm(self, n: Count = None, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Any:
        """`rnorm(n, mean, sd)`: normal numbers, by inversion.

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        mean, sd : float or array_like
            The mean and the standard deviation.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.NORMAL.draw(self._state, n, mean, sd)

    def rlnorm(self, n: Count = None, meanlog: ArrayLike = 0.0, sdlog: ArrayLike = 1.0) -> Any:
        """`rlnorm(n, meanlog, sdlog)`: log-normal numbers.

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        meanlog, sdlog : float or array_like
            The mean and the standard deviation of the logarithm.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.LOGNORMAL.draw(self._state, n, meanlog, sdlog)

    def rexp(self, n: Count = None, rate: ArrayLike = 1.0) -> Any:
        """`rexp(n, rate)`: exponential numbers (Ahrens and Dieter, 1972).

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        rate : float or array_like
            One over the mean.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.EXPONENTIAL.draw(self._state, n, rate)

    def rgamma(
        self,
        n: Count = None,
        shape: ArrayLike | None = None,
        rate: ArrayLike = 1.0,
        scale: ArrayLike | None = None,
    ) -> Any:
        """`rgamma(n, shape, rate, scale)`: gamma numbers (Ahrens and Dieter, 1974 and 1982).

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        shape, rate, scale : float or array_like
            The shape, and either the rate or its reciprocal, the scale.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric, or both `rate` and `scale` are given.
        """
        if scale is None:
            return draws.GAMMA_BY_RATE.draw(self._state, n, shape, rate)
        if type(rate) not in PLAIN_NUMBERS or rate != 1:
            raise InputError(draws.RATE_AND_SCALE)
        return draws.GAMMA_BY_SCALE.draw(self._state, n, shape, scale)

    def rchisq(self, n: Count = None, df: ArrayLike | None = None) -> Any:
        """`rchisq(n, df)`: central chi-squared numbers, from the gamma distribution.

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        df : float or array_like
            The degrees of freedom, which need not be whole.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.CHI_SQUARED.draw(self._state, n, df)

    def rt(self, n: Count = None, df: ArrayLike | None = None) -> Any:
        """`rt(n, df)`: numbers from Student's central t distribution.

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        df : float or array_like
            The degrees of freedom, which need not be whole or finite.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.STUDENT.draw(self._state, n, df)

    def rbeta(
        self, n: Count = None, shape1: ArrayLike | None = None, shape2: ArrayLike | None = None
    ) -> Any:
        """`rbeta(n, shape1, shape2)`: central beta numbers (Cheng, 1978).

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        shape1, shape2 : float or array_like
            The shapes.

        Returns
        -------
        float or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.BETA.draw(self._state, n, shape1, shape2)

    def rbinom(
        self, n: Count = None, size: ArrayLike | None = None, prob: ArrayLike | None = None
    ) -> Any:
        """`rbinom(n, size, prob)`: binomial counts (Kachitvichyanukul and Schmeiser, 1988).

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        size, prob : float or array_like
            The whole number of trials, and the chance of success in each.

        Returns
        -------
        int or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric, or `size` is 2,147,483,647 or more.
        """
        return draws.BINOMIAL.draw(self._state, n, size, prob)

    def rpois(self, n: Count = None, lam: ArrayLike | None = None) -> Any:
        """`rpois(n, lambda)`: Poisson counts (Ahrens and Dieter, 1982).

        Parameters
        ----------
        n : int, optional
            How many. See `RandomStream` for the rules that all distributions share.
        lam : float or array_like
            The mean.

        Returns
        -------
        int or ndarray of shape (n,)

        Raises
        ------
        InputError
            If `n` is negative, or a parameter is not numeric.
        """
        return draws.POISSON.draw(self._state, n, lam)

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
        rows = whole_number("n", n, 0, LARGEST_INTEGER)
        centre, covariance = mean_and_sigma(mean, sigma, None, check_symmetry)
        root = symmetric_root(covariance)
        standard = np.empty((rows, len(centre)))
        draws.NORMAL.fill(self._state, 0.0, 1.0, standard.ravel())  # Row by row.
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
        if type(replace) is not bool:
            replace = _truth("replace", replace)
        if size is not None:
            size = double("size", size)
        if prob is not None:
            prob = doubles("prob", prob).ravel(order="F")
        state, rejection = self._state, self._rejection
        if isinstance(x, np.ndarray) and x.ndim == 0 and not np.ma.is_masked(x):
            x = x.item()
        if _is_item_count(x):
            return draw_indices(state, rejection, double("x", x), size, replace, prob, 1)
        items = _items(x)
        return items[draw_indices(state, rejection, float(len(items)), size, replace, prob, 0)]


def generator_of(stream: RandomStream) -> twister.Generator:
    """The stream's own state, for pyport's kernels to draw from."""
    return twister.Generator(stream._state, stream._rejection)


def stream_on(state: twister.State, rejection: bool) -> RandomStream:
    """A stream that draws from this very state."""
    stream = object.__new__(RandomStream)
    stream._state = state
    stream._sample_kind = "rejection" if rejection else "rounding"
    return stream


def _truth(name: str, value: Any) -> bool:
    if not isinstance(value, Real | np.bool_) or math.isnan(value):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _is_item_count(x: Any) -> bool:
    """Whether R takes `x` for the numbers from 1 to `x`, and not for a single item."""
    is_number = type(x) in PLAIN_NUMBERS or (isinstance(x, Real) and not isinstance(x, bool))
    return is_number and 1 <= x < math.inf


def _items(x: ArrayLike) -> NDArray[Any]:
    if hasattr(x, "columns"):
        raise InputError("x is a table, of which R would draw columns: draw row numbers instead")
    try:
        items = x if isinstance(x, np.ma.MaskedArray) else np.asarray(x)
    except ValueError as error:
        raise InputError(f"x must be a number, a vector or a matrix: {error}") from None
    if items.ndim == 0 and items.dtype == object:
        raise InputError(f"x must be a number, a vector or a matrix, not {type(x).__name__}")
    return items.ravel(order="F")
