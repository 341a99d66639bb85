"""What a whole notebook was seen to do, and whether it ran to its end."""

from collections import Counter, defaultdict
from math import isnan
from typing import Any, NamedTuple

from pyport.checks import Floats
from pyport.text import size_ranges

_NO_TABLE = (
    "left no error table to compare. That is a data frame named Error, with the columns Train.len, "
    "Bayesian and Logistic Regression. To check its functions alone, add --functions-only"
)


class Row(NamedTuple):
    """Of the error table."""

    size: float
    bayesian_error: float
    logistic_error: float

    @property
    def is_filled(self) -> bool:
        """A table starts out with NA or with zeros."""
        return any(self) and not (isnan(self.bayesian_error) and isnan(self.logistic_error))


class SeenCall(NamedTuple):
    """To logistic, predict or bayesian."""

    name: str
    number: int  # Among all watched calls.
    statement: int  # The number of the top-level statement that made it.
    site: int  # The same for calls from the same place in the code.
    size: float  # How many training rows it was given, or its weights were fitted to.
    fit: int | None  # For predict, the number of the call that gave its weights.


class Interruption(NamedTuple):
    """An error that was caught, or a call to quit."""

    text: str  # It follows "the notebook".
    statement: int
    may_be_in_loop: bool
    failed: bool  # Whether R would have ended with a failing status.


Loop = list[SeenCall]


class Candidate(NamedTuple):
    """A statement that may have made the error table."""

    statement: int
    fits: Loop  # Its calls to logistic, if any were seen.


class SeenRun:
    def __init__(self, seen: dict[str, Any]) -> None:
        """From the value of r_reference's `outcome`."""
        table = seen["table"] or {}
        rows = [Row(*values) for values in table["values"].tolist()] if table else []
        self.rows = [row for row in rows if row.is_filled]
        self.unfilled_rows = len(rows) - len(self.rows)
        self.sizes = [row.size for row in self.rows]
        self.columns: list[str] = list(table.get("names", []))
        self.remarks = []
        if table.get("by_position"):
            self.remarks.append(
                f"In the error table, {self.columns[1]!r} was taken for the Bayesian errors, and "
                f"{self.columns[2]!r} for the logistic ones."
            )
        self.interruptions = [Interruption(**event) for event in seen["interruptions"]]
        # For each statement that drew random numbers, the stream as it left it.
        self.streams: dict[int, Floats] = {d["statement"]: d["stream"] for d in seen["draws"]}
        self._naming_statements = set(seen["naming_statements"])  # Their code names a classifier.
        self.calls = [SeenCall(**call) for call in seen["calls"] if call["size"] is not None]
        self.loops = {
            name: _find_loops([call for call in self.calls if call.name == name], self.sizes)
            for name in ("logistic", "predict", "bayesian")
        }

    def whole_loops(self, name: str) -> list[Loop]:
        """Those whose every size is in the table."""
        return [loop for loop in self.loops[name] if len(loop) == len(self.rows)]

    def candidates(self) -> list[Candidate]:
        if loops := self.whole_loops("logistic"):
            return [Candidate(fits[0].statement, fits) for fits in loops]
        # Statements count from 1, so 0 stands for none.
        return [Candidate(statement, []) for statement in self.streams or [0]]

    def why_unfinished(self) -> str | None:
        if not self.rows and self.interruptions:
            return f"the notebook {self.interruptions[-1].text}, and {_NO_TABLE}"
        if not self.rows:
            return f"the notebook {_NO_TABLE}"

        classifying = {call.statement for call in self.calls}
        if not self.loops["logistic"]:  # Whatever its name, it draws random numbers.
            classifying.update(self.streams)
        for event in self.interruptions:
            if event.may_be_in_loop and event.statement in classifying | self._naming_statements:
                return f"in its classifiers' loop, the notebook {event.text}"
            is_later = any(event.statement > statement for statement in classifying)
            if event.failed or (is_later and self.unfilled_rows):
                return f"the notebook {event.text}"

        for name in ("logistic", "bayesian"):
            if self.loops[name] and not self.whole_loops(name):
                lacking = Counter(sizes_of(self.loops[name][0])) - Counter(self.sizes)
                sizes = size_ranges([int(size) for size in lacking])
                return f"the notebook called {name} at sizes {sizes}, which its error table lacks"
        return None


def sizes_of(loop: Loop) -> list[float]:
    return [call.size for call in loop]


def _find_loops(calls: list[SeenCall], sizes: list[float]) -> list[Loop]:
    """Each round of calls from one site that goes through all of these sizes, and perhaps more."""
    wanted = Counter(sizes)
    times: Counter[tuple[int, float]] = Counter()
    rounds = defaultdict(list)
    for call in calls:
        earlier_rounds = times[call.site, call.size] // wanted.get(call.size, 1)
        rounds[call.site, earlier_rounds].append(call)
        times[call.site, call.size] += 1
    loops = [loop for loop in rounds.values() if wanted <= Counter(sizes_of(loop))]
    if calls and not loops and wanted == Counter(sizes_of(calls)):  # A loop that is written out.
        return [calls]
    return loops
