"""Showing users' text so that it stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any


def printable(text: object) -> str:
    """With control characters, other than tabs and line ends, spelt out."""
    controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(values: Iterable[Any], most: int = 8) -> str:
    shown = [repr(value[:40] if isinstance(value, str) else value) for value in values]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table: the first column to the left, the others to the right."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    first_width, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = []
    for first, *others in cells:
        padded = [first.ljust(first_width), *map(str.rjust, others, widths)]
        lines.append("  ".join(padded).rstrip())
    return lines


def size_ranges(sizes: Sequence[int]) -> str:
    """Training sizes as the commands take them, like 1,5:500:5."""
    parts = []
    first = 0
    while first < len(sizes):
        last = min(first + 1, len(sizes) - 1)
        step = sizes[last] - sizes[first]
        while last + 1 < len(sizes) and sizes[last + 1] - sizes[last] == step:
            last += 1
        if step > 0 and last - first >= 2:
            parts.append(f"{sizes[first]}:{sizes[last]}:{step}")
            first = last + 1
        else:
            parts.append(str(sizes[first]))
            first += 1
    return ",".join(parts)
