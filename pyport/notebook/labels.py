"""The two classes, c0 and c1, and which rows belong to each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport import rbase, schema
from pyport.checks import Bools
from pyport.errors import InputError
from pyport.notebook.features import Checked
from pyport.schema import MISSING, Factor, Level, RawTable
from pyport.schema.levels import as_level, positions, recoded, sort_key
from pyport.text import listing

# read.csv takes these four for logical values, and leaves "true" and "True" as text.
_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_LABEL_TYPES = (int, str, float, np.number, np.bool_)


@dataclass(frozen=True)
class Labels:
    """A table's label column."""

    table: RawTable
    name: str
    factor: Factor

    def in_class_0(self, c0: Level, c1: Level | None) -> Bools:
        """Which rows are `c0`, given that all the others must be `c1`."""
        if c0 == c1:
            raise InputError(f"c0 and c1 are both {c0!r}: name the two classes")
        classes = [as_level(c0)] if c1 is None else [as_level(c0), as_level(c1)]
        class_of_level = positions(self.factor.levels, classes, self.table.spellings or "by-value")
        codes = recoded(self.factor.codes, class_of_level)
        if codes.min() >= 0:
            return codes == 0

        row = int(np.argmax(codes < 0))
        place = self.table.place(self.name, row)
        if self.factor.codes[row] == MISSING:
            raise InputError(f"{place} has no label: fill it in or remove the row")
        label = self.factor.levels[self.factor.codes[row]]
        raise InputError(
            f"{place} is {listing([label])}, but the two classes are "
            f"c0 = {c0!r} and c1 = {c1!r}: correct the label, or set c0 and c1"
        )


def read_labels(table: RawTable, name: str) -> Labels:
    """A column of labels. Those of a file get the type that `read.csv` gives them."""
    factor = table.factor(name)
    if table.form is None or all(isinstance(level, int) for level in factor.levels):
        return Labels(table, name, factor)
    typed = _typed_as_in_r(factor.levels, table.form.decimal)
    if typed is None:
        return Labels(table, name, factor)
    levels = sorted(set(typed))  # T and TRUE are now one level, and so are 01 and 1.
    position = {level: k for k, level in enumerate(levels)}
    codes = recoded(factor.codes, [position[level] for level in typed])
    return Labels(table, name, Factor(levels, codes, factor.remarks))


def _typed_as_in_r(levels: list[Level], decimal_mark: str) -> list[Level] | None:
    """The levels as logical values or as numbers, or None if R leaves them as text."""
    texts = [str(level) for level in levels]
    if all(text in _LOGICALS for text in texts):
        return [_LOGICALS[text] for text in texts]
    numbers = rbase.as_numeric([text.replace(decimal_mark, ".") for text in texts])
    if not np.isfinite(numbers).all():
        return None
    return [as_level(number) for number in numbers]


def choose_classes(
    train: Labels, test: Labels, c0: Level | None, c1: Level | None
) -> tuple[Level, Level]:
    """c0 and c1 as the data spell them. By default c0 is the later in sorted order."""
    for name, named in (("c0", c0), ("c1", c1)):
        if named is not None:
            check_label(name, named)
    found = train.factor.levels
    if len(found) < 2:
        known = schema.find_levels(test.factor.levels, found)
        found = found + [level for level, k in zip(test.factor.levels, known, strict=True) if k < 0]
    if len(found) > 2:
        raise _too_many_classes(train if len(train.factor.levels) > 2 else test, found)
    found = sorted(found, key=sort_key)  # Whatever order a categorical column declares.

    c0, c1 = _as_found(c0, found), _as_found(c1, found)
    others = [level for level in found if level not in (c0, c1)]
    if len(others) < [c0, c1].count(None):
        raise InputError(
            f"the label column {train.name!r} has only {listing(found) or 'empty cells'}: "
            "add rows of a second class, or name another column as the label"
        )
    if c0 is None:
        c0 = others[-1]
    if c1 is None:
        c1 = others[0]
    return c0, c1


def _as_found(named: Level | None, found: list[Level]) -> Level | None:
    """The level that the user means, in the data's own type and spelling, if it is among them."""
    if named is None:
        return None
    if isinstance(named, str) and all(isinstance(level, bool) for level in found):
        named = _LOGICALS.get(named, named)
    [k] = schema.find_levels([named], found)
    return found[k] if k >= 0 else named


def _too_many_classes(labels: Labels, found: list[Level]) -> InputError:
    codes = labels.factor.codes
    rarest = int(np.bincount(codes[codes >= 0]).argmin())
    row = int(np.argmax(codes == rarest))
    return InputError(
        f"the label column {labels.name!r} has {len(found)} values ({listing(found)}; "
        f"{listing([labels.factor.levels[rarest]])} is in row {row + 1} of {labels.table.where}), "
        "and the notebook takes two: keep the rows of two classes, or name another column as the "
        "label"
    )


def vector_in_class_0(
    labels: ArrayLike | Checked, rows: int, c0: Level, c1: Level | None, where: str
) -> Bools:
    """Which of a vector of labels are `c0`. If `c1` is None, it is the first other label."""
    if isinstance(labels, Checked):
        return labels.values
    values = label_vector(labels, rows, where)
    if values.dtype.kind in "biuf":  # The usual case needs no table.
        is_c0 = np.asarray(values == c0)
        other = values[is_c0.argmin()] if c1 is None else c1
        if c0 != other and (is_c0 | (values == other)).all() and not isinstance(c0, str):
            return is_c0

    column = read_labels(schema.raw_table({"label": values}, where), "label")
    if c1 is None:
        levels = column.factor.levels
        c1 = next((level for level in levels if level != _as_found(c0, levels)), None)
    return column.in_class_0(c0, c1)


def check_label(name: str, label: object) -> None:
    """Refuse a class that is not a single truth value, number or text."""
    if not isinstance(label, _LABEL_TYPES):
        raise InputError(f"{name} must be one label, a number or text, not {label!r}")


def label_vector(labels: ArrayLike, rows: int, where: str) -> NDArray[np.generic]:
    """An argument that must hold one label for each row."""
    try:
        values = np.asarray(labels)
    except ValueError as error:
        raise InputError(f"{where} must be a vector: {error}") from None
    if values.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{where} must hold one label for each of {rows} rows, not {values.shape}")
    return values.ravel()


def equals_as_in_r(values: NDArray[np.generic], label: Level) -> Bools:
    """`values == label`, as R compares them."""
    if isinstance(label, str) and values.dtype.kind in "biuf":
        matching = [value for value in np.unique(values).tolist() if _is_equal(value, label)]
        return np.isin(values, matching)
    return np.asarray(values == label)


def targets_of_cost(T: Bools, c0: Level) -> Bools:
    """`T == c0`. The notebook's cost compares its targets, which are 0 and 1, with a label."""
    if _is_equal(1, c0):
        return T
    if _is_equal(0, c0):
        return ~T
    return np.zeros_like(T)


def _is_equal(number: float, label: Level) -> bool:
    """R compares a number with text by turning the number into text."""
    if not isinstance(label, str):
        return number == label
    text = str(number).upper() if isinstance(number, bool) else f"{number:.15g}"
    return text == label
