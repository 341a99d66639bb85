"""Verifying a whole notebook, which runs as its owner would run it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import ArrayLike

from pyport.errors import InputError
from pyport.notebook.dataset import Part
from pyport.notebook.settings import Settings
from pyport.parity.matching import Matcher, agree
from pyport.parity.outcome import Loop, Outcome, sizes_of
from pyport.parity.r_side import RSide
from pyport.parity.report import Report
from pyport.parity.stages import LOGISTIC_RESULTS, Comparison, settle
from pyport.schema import RawTable
from pyport.text import size_ranges

_DESCENT = ("eta", "epsilon", "tau_max")


class Trial(NamedTuple):
    """The port's run with one of the notebook's sets of settings."""

    report: Report
    passed: dict[str, Any]  # The settings that the notebook was seen to use.
    gives_table: bool  # Whether the notebook's fits with these settings gave its table.


def verify_notebook(r: RSide, given: dict[str, Any], train: RawTable, test: RawTable) -> Report:
    r.seed(Settings(**given))
    left_out = list(r.call("run_notebook"))
    outcome = Outcome(r.call("outcome"))
    if reason := outcome.why_unfinished():
        report = Report(r.describe(), unverified=reason)
    else:
        best = max(_trials(r, outcome, given, train, test), key=_merit)
        report = best.report
        _refuse_contradictions(given, best, train, test)
    report.left_out = left_out
    report.unfilled_rows = outcome.unfilled_rows
    if outcome.by_position:
        _, bayesian, logistic = outcome.columns
        report.remarks.append(
            f"In the error table, {bayesian!r} was taken for the Bayesian errors, and "
            f"{logistic!r} for the logistic ones."
        )
    return report


def _merit(trial: Trial) -> tuple[bool, bool, int]:
    return trial.report.passed, trial.gives_table, -len(trial.report.differing_sizes)


def _trials(
    r: RSide, outcome: Outcome, given: dict[str, Any], train: RawTable, test: RawTable
) -> list[Trial]:
    """One for each loop of fits. Failing any, one for each statement that drew random numbers."""
    classifications = next(iter(outcome.whole_loops("bayesian")), [])
    candidates = [(fits[0].statement, fits) for fits in outcome.whole_loops("logistic")]
    if not candidates:
        candidates = [(statement, []) for statement in outcome.drawing_statements or [0]]
    trials, refusals = [], []
    for statement, fits in candidates:
        numbers = [call.number for call in fits[:1] + classifications[:1]]
        seen = r.call("settings_seen", statement=statement, numbers=numbers, columns=train.names)
        passed = _keywords(seen["passed"])
        passed["sizes"] = sizes_of(fits or classifications) or outcome.sizes
        keywords = _keywords(seen["guessed"]) | given | passed
        if keywords.get("c1") == keywords.get("c0"):  # Two functions name the classes differently.
            keywords.pop("c1", None)
        try:
            comparison = Comparison(r.describe(), *settle(Settings(**keywords), train, test))
        except InputError as error:
            refusals.append(error)
            continue
        matcher = Matcher(r, comparison, outcome.rows)
        gives_table = _compare(r, outcome, fits, comparison, matcher)
        if not comparison.report.passed:
            unseen = [name for name in _DESCENT if name not in given | passed]
            comparison.report.unverified = _explanation(outcome, comparison, matcher, unseen)
        trials.append(Trial(comparison.report, passed, gives_table))
    if not trials:
        raise InputError(f"the port cannot run with the notebook's settings: {refusals[0]}")
    return trials


def _compare(
    r: RSide, outcome: Outcome, fits: Loop, comparison: Comparison, matcher: Matcher
) -> bool:
    """Fill in the comparison's report. Returns whether these fits gave the table."""
    comparison.reading(partial(_as_read, r))
    classifications = matcher.best(outcome.whole_loops("bayesian"))
    predictions = matcher.best(outcome.whole_loops("predict"))
    fitted = matcher.best([fits] if fits else [], used={call.fit for call in predictions.calls})
    loops = [match.calls for match in (fitted, predictions, classifications) if match.calls]

    for i, (step, row) in enumerate(zip(matcher.steps, matcher.rows, strict=True)):
        seen = [pair for loop in loops for pair in matcher.seen(loop[i], step).items()]
        theirs: list[tuple[str, ArrayLike]] = [pair for pair in seen if pair[0] != "bayesian_error"]
        theirs += [("bayesian_error", row.bayesian_error), ("logistic_error", row.logistic_error)]
        refit = None
        if fitted.calls:
            refit = partial(r.call, "weights_seen_after", number=fitted.calls[i].number)
        comparison.step(step, theirs, refit)
    return fitted.gives_table


def _explanation(
    outcome: Outcome, comparison: Comparison, matcher: Matcher, unseen: list[str]
) -> str | None:
    """What the first difference alone would misrepresent."""
    swapped = [(step.size, step.logistic_error, step.bayesian_error) for step in matcher.steps]
    if all(map(agree, matcher.rows, swapped)):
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
