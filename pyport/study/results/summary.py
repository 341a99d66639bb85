"""What both results share: how they print, and the words and tables that they print with."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np

from pyport.study.data.problem import Problem
from pyport.text import aligned, counted, listing, printable

MOST_CLASSES = 12  # In a list of counts, and across a table.
_NOTABLE_COPIES = 0.05  # Of the rows.
_LINE_WIDTH = 100
_NO_BREAK = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """It prints as its command does: the remarks, and then the summary."""

    problem: Problem
    remarks: list[str]

    def __repr__(self) -> str:
        return _as_text([self.remarks, [self.summary]])

    @property
    def summary(self) -> str:
        """What the command writes to standard output."""
        return _as_text([_about_the_table(self.problem), *self._paragraphs()])

    def _paragraphs(self) -> list[list[str]]:
        raise NotImplementedError


def _as_text(paragraphs: list[list[str]]) -> str:
    return printable("\n\n".join("\n".join(lines) for lines in paragraphs if lines))


def wrapped(*sentences: str) -> list[str]:
    lines = textwrap.wrap(" ".join(sentences), _LINE_WIDTH, break_on_hyphens=False)
    return [line.replace(_NO_BREAK, " ") for line in lines]


def folded(rows: list[list[str]]) -> list[str]:
    """A table whose columns carry on below, beside the first again, if they overrun the line."""
    count = len(rows[0])
    while count > 2 and max(map(len, aligned([row[:count] for row in rows]))) > _LINE_WIDTH:
        count -= 1
    lines = aligned([row[:count] for row in rows])
    if count == len(rows[0]):
        return lines
    return [*lines, "", *folded([[row[0], *row[count:]] for row in rows])]


def short(value: object, width: int = 40) -> str:
    """Cut in the middle, since long names often differ only at one end."""
    text = str(value)
    if len(text) <= width:
        return text
    kept = (width - 3) // 2
    return f"{text[:kept]}...{text[-kept:]}"


def number(value: float, form: str = ".3f") -> str:
    return "-" if math.isnan(value) else format(value + 0, form)  # Adding 0 turns -0 into 0.


def span(low: float, high: float, form: str = ".3f") -> str:
    return "-" if math.isnan(low) else f"{low:{form}} to {high:{form}}"


def _about_the_table(problem: Problem) -> list[str]:
    """The rows, the columns and the classes, with the routine decisions about them."""
    table, grouping = problem.table, problem.grouping
    shape = [f"{len(table):,} rows, {counted(len(table.columns), 'feature column')}."]
    if problem.counts is not None:
        shape.append(f"The rows are counted by {problem.counts!r}.")
    if categorical := [column.name for column in table.columns if column.categories is not None]:
        shape.append(f"Categories are in {listing(categorical)}.")
    if grouping.columns:
        names = listing(grouping.columns)
        shape.append(f"Splits and intervals go by {names}: {grouping.count:,} groups.")
    elif grouping.count is not None and len(table) - grouping.count > _NOTABLE_COPIES * len(table):
        shape.append(f"Splits keep equal rows together: {grouping.count:,} differ.")

    counts = np.bincount(table.codes)
    if len(counts) <= MOST_CLASSES:
        classes = ", ".join(
            f"{count:,} of {listing([level])} ({count / len(table):.1%})".replace(" ", _NO_BREAK)
            for level, count in zip(table.classes, counts, strict=True)
        )
    else:
        classes = (
            f"{len(counts)} classes. The largest has {counted(counts.max(), 'row')}, "
            f"and the smallest {counts.min():,}"
        )
    label = [f"Label {table.schema.label!r}: {classes}."]
    if problem.positive is not None:
        label.append(f"The positive class is {listing([table.classes[problem.positive]])}.")
    return [*wrapped(*shape), *wrapped(*label)]
