"""The R values that Python has no type for, and what a value keeps of its life in R."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from pyport.bridge.rvalue import RValue
from pyport.errors import ConversionError, InputError


class FromR:
    """A type that can hold R's class and attributes. A copy or a result has none."""

    r_class: list[str] | None = None
    r_attributes: dict[str, Any] | None = None


def remember(value: Any, origin: RValue, attributes: dict[str, Any]) -> None:
    """Straight into the instance, where pandas too leaves them out of whatever it derives."""
    r_class = origin.attributes.get("class")
    vars(value).update(
        r_class=None if r_class is None else list(r_class.items),
        r_attributes=attributes,
        _r_origin=origin,
    )


def origin_of(value: Any) -> RValue | None:
    """What this very object was made from. It may have been edited since."""
    return getattr(value, "__dict__", {}).get("_r_origin")


class RFloat(FromR, float):
    pass


class RInt(FromR, int):
    pass


class RStr(FromR, str):
    pass


class RDict(FromR, dict[str, Any]):
    pass


@dataclass(frozen=True, eq=False)
class Placeholder:
    """Stands for a part of R's value that cannot cross, such as a call or a function.

    It equals nothing, not even itself, and it cannot go back to R.
    """

    place: str
    what: str
    remedy: str = "leave it in R, and take the parts that you need"

    @property
    def reason(self) -> str:
        """Its place, what it is, and what to do instead."""
        return f"{self.place} is {self.what}, which cannot cross from R: {self.remedy}"

    def __eq__(self, other: object) -> bool:
        return False

    def __bool__(self) -> NoReturn:
        raise ConversionError(self.reason)

    def __repr__(self) -> str:
        return f"<{self.place}, {self.what}>"


class RList(FromR, list[Any]):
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


def dict_or_list(items: list[Any], names: list[str] | None) -> RDict | RList:
    if names is not None and all(names) and len(set(names)) == len(names):
        return RDict(zip(names, items, strict=True))
    return RList(items, names)


class NamedArray(FromR, np.ndarray[Any, Any]):
    """An array with R's `dimnames` or other attributes. Slices and results of arithmetic have none.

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
