"""`assert_same`: the walk over a port's value and R's. What it does not understand fails."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pyport.bridge.containers import NamedArray, Placeholder, RList
from pyport.bridge.rvalue import MAX_DEPTH, TOO_DEEP
from pyport.checks import real_number
from pyport.errors import InputError
from pyport.rbase import RandomStream
from pyport.testing.comparing.arrays import Tolerance, cells_of, compare_cells
from pyport.testing.comparing.differences import Difference, contrast, report, shape_hints
from pyport.testing.comparing.names import (
    SPELLING_HINT,
    Field,
    axes_of,
    compare_axes,
    fields_of,
    is_record,
    items_of,
    match_fields,
    plain,
    same_labels,
    spellings,
)
from pyport.text import counted, listing

__all__ = ["NamedArray", "Placeholder", "RList", "assert_same"]

_VECTORS = list | tuple | range | pd.Series | pd.Index | pd.api.extensions.ExtensionArray


def assert_same(
    ours: Any,
    theirs: Any,
    *,
    rtol: float | Mapping[str, float] = 0.0,
    atol: float | Mapping[str, float] = 0.0,
    subset: bool = False,
    check_names: bool = True,
) -> None:
    """Assert that Python's value is R's, to the bit unless a tolerance is given.

    It accepts numbers, text, dates, None and streams, in dicts, dataclasses, named tuples, lists,
    arrays and pandas' objects. Anything else fails. Shapes must agree, except that a single value
    may be a scalar or an array. Labels must agree where both sides have them. Whole numbers equal
    the same doubles, and every missing value equals every other.

    Parameters
    ----------
    ours : Python's value, or a `RandomStream`
    theirs : R's value, or its stream
    rtol, atol : float, or a dict from names to floats
        Two numbers agree if they are within `atol + rtol * abs(theirs)` of each other. A dict gives
        a tolerance to each field or column that it names, at any depth, and none to the others.
    subset : bool
        Whether R may have more fields or columns than Python gives.
    check_names : bool
        If False, labels are ignored, and values are matched by position. A record's fields are
        still matched by name if R has them all, or with `subset`.

    Raises
    ------
    AssertionError
        Naming each field that differs, with both values and, where it can, a likely cause. For
        streams, how many uniforms apart they are.
    InputError
        If a tolerance is not a number from 0 up or names no field, or if a subset is empty.
    """
    __tracebackhide__ = True
    walk = _Walk(_by_field("rtol", rtol), _by_field("atol", atol), subset, check_names)
    start = _Place("value", Tolerance(_overall("rtol", rtol), _overall("atol", atol)))
    differences = list(walk.compare(ours, theirs, start))

    with_tolerances = [*walk.rtols, *walk.atols]
    unknown = [name for name in with_tolerances if name not in walk.fields_seen]
    saw_every_field = all(difference.cells for difference in differences)
    if unknown and saw_every_field:
        raise InputError(
            f"there is a tolerance for {listing(unknown)}, but no such field to compare"
        )
    if differences:
        raise AssertionError(report(differences, walk.cells_seen, advise=not with_tolerances))


def _overall(name: str, tolerance: object) -> float:
    return 0.0 if isinstance(tolerance, Mapping) else real_number(name, tolerance, 0)


def _by_field(name: str, tolerance: object) -> dict[str, float]:
    if not isinstance(tolerance, Mapping):
        return {}
    return {str(key): real_number(f"{name}[{key!r}]", value, 0) for key, value in tolerance.items()}


@dataclass(frozen=True)
class _Place:
    path: str
    tolerance: Tolerance
    depth: int = 0

    def inside(self, key: object, tolerance: Tolerance) -> "_Place":
        if self.depth > MAX_DEPTH:
            raise InputError(f"the value {TOO_DEEP}")
        return _Place(f"{self.path}[{plain(key)!r}]", tolerance, self.depth + 1)


@dataclass
class _Walk:
    rtols: dict[str, float]
    atols: dict[str, float]
    subset: bool
    check_names: bool
    fields_seen: set[str | None] = field(default_factory=set)
    cells_seen: int = 0

    def compare(self, ours: Any, theirs: Any, at: _Place) -> Iterator[Difference]:
        if isinstance(theirs, Placeholder):
            text = f"{at.path}: R has {theirs.what}, which cannot cross, and so equals nothing."
            yield Difference(text, ["Leave it out, and pass subset=True."])
        elif isinstance(ours, RandomStream) and isinstance(theirs, RandomStream):
            yield from _streams(ours, theirs, at.path)
        elif self._goes_by_field(ours, theirs):
            yield from self._records(ours, theirs, at)
        elif isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame):
            yield from self._frames(ours, theirs, at)
        elif _is_array(ours) and _is_array(theirs):
            yield from self._arrays(ours, theirs, at)
        elif self._has_items(ours) and self._has_items(theirs):
            yield from self._sequences(ours, theirs, at)
        elif not (ours is None and theirs is None):
            yield Difference(
                f"{at.path}: cannot compare Python's {_kind(ours)} with R's {_kind(theirs)}."
            )

    def _goes_by_field(self, ours: Any, theirs: Any) -> bool:
        if is_record(ours) or is_record(theirs):
            return fields_of(ours) is not None and fields_of(theirs) is not None
        if self.subset and isinstance(ours, pd.DataFrame):
            our_columns, their_columns = fields_of(ours), fields_of(theirs)
            if our_columns is not None and their_columns is not None:
                return self.check_names or len(our_columns) != len(their_columns)
        return False

    def _has_items(self, value: Any) -> bool:
        if isinstance(value, _VECTORS) or (isinstance(value, np.ndarray) and value.ndim > 0):
            return True
        return is_record(value) and not self.check_names

    def _records(self, ours: Any, theirs: Any, at: _Place) -> Iterator[Difference]:
        our_fields, their_fields = fields_of(ours) or [], fields_of(theirs) or []
        if self.subset and not our_fields:
            raise InputError(f"{at.path} has no fields, so with subset=True nothing is compared")
        pairs, only_ours, only_theirs = match_fields(our_fields, their_fields)
        by_position = only_ours and not self.check_names and not self.subset
        if by_position and len(our_fields) == len(their_fields):
            pairs = list(zip(our_fields, their_fields, strict=True))
            only_ours = only_theirs = []

        if only_ours:
            hints = []
            if self.subset and only_theirs:
                hints.append(f"R's other fields are {_listed(only_theirs)}.")
            if isinstance(ours, pd.DataFrame) and len(only_ours) == len(only_theirs):
                hints.append(SPELLING_HINT)
            yield Difference(f"{at.path}: only Python has {_listed(only_ours)}.", hints)
        if only_theirs and not self.subset:
            hints = [] if only_ours else ["To compare only Python's fields, pass subset=True."]
            yield Difference(f"{at.path}: only R has {_listed(only_theirs)}.", hints)
        for our_field, their_field in pairs:
            tolerance = self._tolerance(at, our_field.name, their_field.name)
            inside = at.inside(their_field.name, tolerance)
            yield from self.compare(our_field.value, their_field.value, inside)

    def _frames(self, ours: pd.DataFrame, theirs: pd.DataFrame, at: _Place) -> Iterator[Difference]:
        if difference := self._labels(ours, theirs, at):
            yield difference
        elif ours.shape != theirs.shape:
            yield contrast(at.path, "the shape", ours.shape, theirs.shape)
        else:
            for j, name in enumerate(theirs.columns):
                inside = at.inside(name, self._tolerance(at, ours.columns[j], name))
                yield from self.compare(ours.iloc[:, j], theirs.iloc[:, j], inside)

    def _sequences(self, ours: Any, theirs: Any, at: _Place) -> Iterator[Difference]:
        our_items, their_items = items_of(ours), items_of(theirs)
        if difference := self._labels(ours, theirs, at):
            yield difference
            return
        for i, (our_item, their_item) in enumerate(zip(our_items, their_items, strict=False)):
            inside = at.inside(i, self._tolerance(at, our_item.name, their_item.name))
            yield from self.compare(our_item.value, their_item.value, inside)
        if len(our_items) != len(their_items):  # Last, since an earlier item may show why.
            yield contrast(at.path, "the length", len(our_items), len(their_items))

    def _arrays(self, ours: Any, theirs: Any, at: _Place) -> Iterator[Difference]:
        our_cells, their_cells = cells_of(ours), cells_of(theirs)
        if our_cells.shape != their_cells.shape and not our_cells.size == their_cells.size == 1:
            hints = shape_hints(our_cells.shape, their_cells.shape)
            yield contrast(at.path, "the shape", our_cells.shape, their_cells.shape, hints)
            return
        if difference := self._labels(ours, theirs, at) or _levels(ours, theirs, at.path):
            yield difference
            return
        if _is_factor(ours) and _is_factor(theirs):  # The level 1 is R's level "1".
            our_cells = cells_of(pd.Categorical(ours).rename_categories(theirs.dtype.categories))

        self.cells_seen += their_cells.size
        tolerance = self._tolerance_by_column(ours, theirs, at)
        our_cells = our_cells.reshape(their_cells.shape)
        yield from compare_cells(our_cells, their_cells, tolerance, at.path, axes_of(theirs))

    def _labels(self, ours: Any, theirs: Any, at: _Place) -> Difference | None:
        if not self.check_names:
            return None
        our_axes, their_axes = axes_of(ours), axes_of(theirs)
        if _is_array(ours) and _is_array(theirs) and len(our_axes) != len(their_axes):
            # A single value, in a vector and in a matrix. Any labelled axis may hold its name.
            our_axes = [axis for axis in our_axes if axis.labels]
            their_axes = [axis for axis in their_axes if axis.labels]
        return compare_axes(our_axes, their_axes, at.path)

    def _tolerance(self, at: _Place, *names: object) -> Tolerance:
        """That of a field which goes by these names. The innermost field that has one decides."""
        if not (self.rtols or self.atols):
            return at.tolerance
        rtol, atol = at.tolerance
        for name in names:
            for spelling in spellings(name) - {None}:
                self.fields_seen.add(spelling)
                rtol = self.rtols.get(str(spelling), rtol)
                atol = self.atols.get(str(spelling), atol)
        return Tolerance(rtol, atol)

    def _tolerance_by_column(self, ours: Any, theirs: Any, at: _Place) -> Tolerance:
        """A matrix's columns are fields, and so are a vector's named items."""
        last_axes = [axes[-1] for axes in (axes_of(ours), axes_of(theirs)) if axes]
        labels = [axis.labels for axis in last_axes if axis.labels]
        if not (self.rtols or self.atols) or not labels:
            return at.tolerance
        by_column = [self._tolerance(at, *names) for names in zip(*labels, strict=True)]
        return Tolerance(*np.transpose(by_column))


def _is_scalar(value: Any) -> bool:
    return value is not None and pd.api.types.is_scalar(value)


def _is_array(value: Any) -> bool:
    """Whether it is made of cells, and is no list to be walked."""
    if isinstance(value, RList):
        return False
    if isinstance(value, list | tuple):
        return all(item is None or _is_scalar(item) for item in value)
    return _is_scalar(value) or isinstance(value, _VECTORS | np.ndarray | pd.DataFrame)


def _is_factor(value: Any) -> bool:
    return isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)


def _levels(ours: Any, theirs: Any, path: str) -> Difference | None:
    if not (_is_factor(ours) and _is_factor(theirs)):
        return None
    our_levels, their_levels = list(ours.dtype.categories), list(theirs.dtype.categories)
    if not same_labels(our_levels, their_levels):
        return contrast(path, "the levels", listing(map(plain, our_levels)), listing(their_levels))
    if ours.dtype.ordered != theirs.dtype.ordered:
        return Difference(f"{path}: Python has {_ordering(ours)}, R has {_ordering(theirs)}.")
    return None


def _ordering(factor: Any) -> str:
    return "an ordered factor" if factor.dtype.ordered else "an unordered factor"


def _streams(ours: RandomStream, theirs: RandomStream, path: str) -> Iterator[Difference]:
    if ours.sample_kind != theirs.sample_kind:
        yield contrast(path, "the sampler", ours.sample_kind, theirs.sample_kind)
        return
    lead = ours.uniforms_ahead_of(theirs)
    if lead is None:
        yield Difference(f"{path}: the streams have different seeds, or are very far apart.")
    elif lead > 0:
        yield Difference(f"{path}: Python's stream is {counted(lead, 'uniform')} ahead of R's.")
    elif lead < 0:
        yield Difference(f"{path}: R's stream is {counted(-lead, 'uniform')} ahead of Python's.")


def _listed(fields: list[Field]) -> str:
    return listing((plain(name) for name, _ in fields), most=20)


def _kind(value: Any) -> str:
    """The type's name, as a user knows it."""
    for kind in (dict, list, float, str):
        if isinstance(value, kind):
            return kind.__name__
    return "None" if value is None else type(value).__name__
