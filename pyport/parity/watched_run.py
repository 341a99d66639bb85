"""Verifying a whole notebook, which runs as its owner would run it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyport.errors import InputError
from pyport.notebook.dataset import Part
from pyport.notebook.settings import Settings
from pyport.parity.matching import Matcher, agree
from pyport.parity.r_side import RSide
from pyport.parity.report import Report
from pyport.parity.seen import Candidate, SeenRun, sizes_of
from pyport.parity.stages import LOGISTIC_RESULTS, StageComparison, settle
from pyport.schema import RawTable
from pyport.text import size_ranges

_DESCENT = ("eta", "epsilon", "tau_max")
_OTHER_DRAWS = (
    "the notebook's random draws are not those of its table's sizes alone, and no call to logistic "
    "was seen, so it may have tried others. Name that function logistic, and define it before the "
    "statement that calls it"
)


class Trial(NamedTuple):
    """The port's run with the settings of one loop of the notebook."""

    report: Report
    passed: dict[str, Any]  # The settings that the notebook was seen to use.
    gives_table: bool  # Whether that loop's fits gave the notebook's table.


def verify_notebook(r: RSide, given: dict[str, Any], train: RawTable, test: RawTable) -> Report:
    r.seed(Settings(**given))
    left_out = list(r.call("run_notebook"))
    outcome = SeenRun(r.call("outcome"))
    if reason := outcome.why_unfinished():
        report = Report(r.describe(), unverified=reason)
    else:
        trials, refusals = [], []
        for candidate in outcome.candidates():
            try:
                trials.append(_trial(r, outcome, candidate, given, train, test))
            except InputError as error:
                refusals.append(error)
        if not trials:
            raise InputError(f"the port cannot run with the notebook's settings: {refusals[0]}")
        best = max(trials, key=_merit)
        _refuse_contradictions(given, best, train, test)
        report = best.report
    report.left_out = left_out
    report.unfilled_rows = outcome.unfilled_rows
    report.remarks += outcome.remarks
    return report


def _merit(trial: Trial) -> tuple[bool, bool, int]:
    return trial.report.passed, trial.gives_table, -len(trial.report.differing_sizes)


def _trial(
    r: RSide,
    outcome: SeenRun,
    candidate: Candidate,
    given: dict[str, Any],
    train: RawTable,
    test: RawTable,
) -> Trial:
    statement, fits = candidate
    classifications = next(iter(outcome.whole_loops("bayesian")), [])
    numbers = [call.number for call in fits[:1] + classifications[:1]]
    seen = r.call("settings_seen", statement=statement, numbers=numbers, columns=train.names)
    passed = _keywords(seen["passed"])
    passed["sizes"] = sizes_of(fits or classifications) or outcome.sizes
    keywords = _keywords(seen["guessed"]) | given | passed
    if keywords.get("c1") == keywords.get("c0"):  # Two functions name the classes differently.
        keywords.pop("c1", None)

    comparison = StageComparison(r.describe(), *settle(Settings(**keywords), train, test))
    comparison.reading(partial(_as_read, r))
    matcher = Matcher(r, comparison, outcome)
    gives_table = matcher.compare(fits)

    report = comparison.report
    same_draws = np.array_equal(outcome.streams.get(statement, []), matcher.steps[-1].random_seed)
    if comparison.differing:
        unseen = [name for name in _DESCENT if name not in given | passed]
        report.unverified = _explanation(outcome, comparison, matcher, unseen)
    elif not fits and not same_draws:
        report.unverified = _OTHER_DRAWS
    return Trial(report, passed, gives_table)


def _explanation(
    outcome: SeenRun, comparison: StageComparison, matcher: Matcher, unseen: list[str]
) -> str | None:
    """What the first difference alone would misrepresent."""
    swapped = [(step.size, step.logistic_error, step.bayesian_error) for step in matcher.steps]
    if "bayesian_error" in comparison.differing and all(map(agree, matcher.rows, swapped)):
        _, bayesian, logistic = outcome.columns
        return (
            f"the error table's names are the wrong way round: {logistic!r} holds the Bayesian "
            f"errors, and {bayesian!r} the logistic ones"
        )
    if outcome.calls and not any(outcome.loops.values()):
        sizes = size_ranges([step.size for step in matcher.steps])
        return f"the error table has sizes {sizes}, but no loop was seen to go through those"
    if unseen and comparison.differing <= LOGISTIC_RESULTS:
        settings = comparison.report.settings
        options = " ".join(f"{_option(name)} {settings[name]}" for name in unseen)
        return (
            "the logistic results differ, but not all settings could be seen in a call to "
            f"logistic. The port assumed {options}: if the notebook uses others, give those"
        )
    return None


def _keywords(settings: Any) -> dict[str, Any]:
    """R's settings as `replay` names them, with whole numbers as integers."""
    keywords = {}
    for name, value in dict(settings).items():
        is_whole = isinstance(value, float) and value.is_integer()
        keywords[name.replace(".", "_")] = int(value) if is_whole else value
    return keywords


def _as_read(r: RSide, name: str, part: Part) -> pd.DataFrame | str:
    if part.form is None or part.path is None or part.form.sheet is not None:
        return "R was given a copy that pyport wrote"
    return r.call(
        "columns_read",
        names=[f"{name}.csv", part.path.name],
        columns=[*part.columns, part.label],
        rows=len(part.is_c0),
    )


def _refuse_contradictions(
    given: dict[str, Any], trial: Trial, train: RawTable, test: RawTable
) -> None:
    """Refuse an option that differs from a setting which the notebook was seen to use."""
    theirs = trial.report.settings
    for name in [name for name in given if name in trial.passed]:
        # Settled, since the same class or sizes may be given in several ways.
        _, settings = settle(Settings(label=theirs["label"], **{name: given[name]}), train, test)
        value = getattr(settings, name)
        if value != theirs[name]:
            show: Callable[[Any], str] = size_ranges if name == "sizes" else repr
            raise InputError(
                f"{_option(name)} is {show(value)}, but the notebook uses {show(theirs[name])}: "
                "leave the option out, or add --functions-only to try the notebook's functions "
                "with it"
            )


def _option(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
