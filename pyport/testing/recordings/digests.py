"""Recognising a value without holding it, even when another processor has rounded it otherwise.

The digest of a value with doubles has three words. The first is a hash of the exact value. For the
others, the doubles' logarithms are summed with a few sets of fixed random weights, and each sum is
rounded to a grid. The second word shifts the grid so that each sum lies mid-way between two of its
lines, where no small change can move it across. The third is a hash of the rounded sums, and of
all that must be exact.
"""

import hashlib
import json
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from pyport.bridge.from_r import numbers
from pyport.bridge.rvalue import C_TYPES, LARGEST_EXACT_DOUBLE, RValue
from pyport.checks import Floats
from pyport.rbase.arguments import LARGEST_INTEGER

_SUMS = 4
_SHIFTS = 10  # The positions that the grid can take, so that each is a digit.

# Rounding in a sum grows as the root of the number of terms. Solving a few equations loses about
# three digits, for which a short vector needs room too.
_ROOM_PER_ROOT = 2e-13
_LEAST_ROOM = 2e-12

# A cell that is tiny beside its column has often lost digits by cancellation. It is held to its
# own size all the same, with this much weight, since it may be a p-value.
_OWN_SIZE_WEIGHT = 1e-4


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Fingerprint:
    """Of a value for R. Its text goes through `hide` first."""

    def __init__(self, value: RValue, hide: Callable[[Any], Any]) -> None:
        self._hide = hide
        self._structure = hashlib.sha256()
        self._columns: list[Floats] = []  # Matrices of the doubles that may have been rounded.
        self._add(value)

    def digest(self) -> str:
        if not self._columns:
            return self._exact
        shifts = np.rint(self._sums * _SHIFTS).astype(np.int64) % _SHIFTS
        return f"{self._exact} {''.join(map(str, shifts))} {self._rounded(shifts.tolist())}"

    def is_exactly(self, digest: str) -> bool:
        return digest.split()[0] == self._exact

    def is_nearly(self, digest: str) -> bool:
        words = digest.split()
        if len(words) == 1 or not self._columns:
            return False
        _, shifts, rounded = words
        return rounded == self._rounded(list(map(int, shifts)))

    def _add(self, value: RValue) -> None:
        self._structure.update(f"{value.kind} {sorted(value.attributes)}".encode())
        if value.kind == "list":
            self._structure.update(f"of {len(value.items)}".encode())
            for item in value.items:
                self._add(item)
        elif value.kind in C_TYPES:
            cells = numbers(value)
            self._structure.update(f"of {len(cells)}".encode())
            if _may_be_rounded(value, cells):
                dim = value.attributes.get("dim")
                rows = len(cells) if dim is None else numbers(dim)[0]
                self._columns.append(cells.reshape(-1, rows))
            else:
                self._structure.update(_with_plain_nans(cells).tobytes())
        else:
            self._structure.update(json.dumps(self._hide(list(value.items))).encode())
        for _, attribute in sorted(value.attributes.items()):
            self._add(attribute)

    @cached_property
    def _exact(self) -> str:
        cells = (_with_plain_nans(columns).tobytes() for columns in self._columns)
        return digest_of_bytes(b"".join([self._structure.digest(), *cells]))

    @cached_property
    def _sums(self) -> Floats:
        """In steps of the grid."""
        terms = np.concatenate([_logarithms(columns) for columns in self._columns])
        step = _LEAST_ROOM + _ROOM_PER_ROOT * math.sqrt(len(terms))
        generator = np.random.RandomState(0)  # NumPy promises never to change its numbers.
        sums = []
        for _ in range(_SUMS):
            weights = generator.uniform(-1, 1, len(terms))
            weights += np.sign(weights)  # So that no cell has little weight.
            sums.append(math.fsum(weights * terms))
        return np.array(sums) / step

    def _rounded(self, shifts: list[int]) -> str:
        lines = np.rint(self._sums - np.array(shifts) / _SHIFTS)
        parts = [self._structure.digest(), repr(list(map(int, lines))).encode()]
        for columns in self._columns:
            signs = np.where(np.isfinite(columns), np.sign(columns), columns)
            parts.append(_with_plain_nans(signs).tobytes())
        return digest_of_bytes(b"".join(parts))


def _may_be_rounded(value: RValue, cells: Any) -> bool:
    """Not so for times, or large whole numbers, whose last digits are what tells them apart."""
    if cells.dtype != np.float64 or len(cells) == 0 or "class" in value.attributes:
        return False
    finite = np.abs(cells[np.isfinite(cells)])
    is_large = LARGEST_INTEGER < finite.max(initial=0) <= LARGEST_EXACT_DOUBLE
    return not (is_large and (finite % 1 == 0).all())


def _logarithms(columns: Floats) -> Floats:
    """Terms that change by about as much as a cell does, relative to its column's typical size."""
    sizes = np.abs(columns)
    counts = np.isfinite(sizes) & (sizes > 0)
    ordered = np.sort(np.where(counts, sizes, np.inf), axis=1)
    medians = ordered[np.arange(len(ordered)), counts.sum(axis=1) // 2]
    medians[np.isinf(medians)] = 1
    typical = np.broadcast_to(medians[:, None], sizes.shape)[counts]
    sizes = sizes[counts]
    with np.errstate(over="ignore", under="ignore"):
        beside_column = np.log1p(np.minimum(sizes / typical, np.finfo(np.float64).max))
    return np.concatenate([beside_column + _OWN_SIZE_WEIGHT * np.log(sizes), np.log(medians)])


def _with_plain_nans(cells: Any) -> Any:
    """A NaN's sign depends on the processor. Its low bits, which mark R's NA, are kept."""
    if cells.dtype != np.float64 or not np.isnan(cells).any():
        return cells
    bits = cells.view(np.uint64)
    return np.where(np.isnan(cells), bits | np.uint64(0xFFFFFFFF00000000), bits)
