"""The two R values that Python has no type for."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyport.errors import InputError


class RList(list[Any]):
    """An R list that no dict can hold, because some of its names are absent or repeat.

    It goes to R as a list, where a plain list of numbers would go as a vector.

    Parameters
    ----------
    items : iterable
    names : list of str, optional
        One for each item, with "" for none.

    Raises
    ------
    InputError
        If there are more or fewer names than items.
    """

    def __init__(self, items: Iterable[Any] = (), names: Sequence[str] | None = None) -> None:
        super().__init__(items)
        if names is not None and len(names) != len(self):
            raise InputError(f"{len(self)} items cannot have {len(names)} names")
        self.names = None if names is None else list(names)

    def __repr__(self) -> str:
        names = "" if self.names is None else f", names={self.names!r}"
        return f"RList({list(self)!r}{names})"


class NamedArray(np.ndarray[Any, Any]):
    """A matrix or array with R's `dimnames`. Slices and results of arithmetic have none.

    Parameters
    ----------
    values : array-like
    dimnames : list
        For each axis, a list of names or None. An `RList` can also name the axes.

    Raises
    ------
    InputError
        If the names do not fit the shape.
    """

    dimnames: Sequence[Sequence[str] | None] | None = None

    def __new__(cls, values: ArrayLike, dimnames: Sequence[Sequence[str] | None]) -> Self:
        array = np.asarray(values).view(cls)
        fits = len(dimnames) == array.ndim and all(
            names is None or len(names) == length
            for names, length in zip(dimnames, array.shape, strict=True)
        )
        if not fits:
            raise InputError(f"dimnames do not fit an array of shape {array.shape}")
        array.dimnames = dimnames
        return array

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        return plain[()] if return_scalar else plain
