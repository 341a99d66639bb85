"""pyport verify"""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pyport.cli import inputs, options, output, terminal
from pyport.text import aligned, counted, size_ranges

if TYPE_CHECKING:
    from pyport.parity.report import Report
    from pyport.tables import ReadOptions

_SHOWN_WARNINGS = 10


@click.command(short_help="Compare the port with R, stage by stage.")
@options.notebook_inputs
@click.option(
    "--notebook", type=options.FILE, help="Run your copy of the notebook: .R, .ipynb, .Rmd or .qmd."
)
@click.option(
    "--functions-only", is_flag=True, help="Run only its functions, with the settings given here."
)
@click.option(
    "--r-home",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The R to use.  [default: a pinned R, fetched on first use]",
)
@click.option(
    "--r-package",
    "r_packages",
    metavar="NAME",
    multiple=True,
    help="Add a package from conda-forge to the pinned R. Repeatable.",
)
@click.option(
    "--json", type=options.FILE_OR_STDOUT, metavar="FILE|-", help="Write the report as JSON."
)
@inputs.reading
def verify(
    files: tuple[Path, ...], json: Path | None, reading: "ReadOptions", **settings: Any
) -> None:
    """Run R and the port on the same data and seed, and compare every stage.

    With --notebook, the settings are taken from your notebook. Exits with 1 unless it passes.
    """
    context = click.get_current_context()
    train, test = inputs.train_and_test(files)
    notebook = settings["notebook"]
    output.check_outputs([train, test, notebook], json)

    from pyport.notebook.dataset import TEST, TRAIN
    from pyport.parity import verification

    given = {
        name: value
        for name, value in settings.items()
        if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    tables = inputs.read_raw(train, reading, TRAIN), inputs.read_raw(test, reading, TEST)
    report = verification.verify(*tables, **given)
    terminal.remark(*report.remarks, *_warnings(report))
    if json:
        output.write(json, report.to_json())
    if json != output.STDOUT:
        terminal.say(f"pyport against {notebook or 'r_reference'} on {report.r_version}", "")
        if report.stages:
            terminal.say(*_table(report), "")
        if notebook and report.settings:
            terminal.say(f"The port ran as: {_command(files, reading, report.settings)}")
        findings = _agreement(report) if report.passed else _disagreement(report)
        terminal.say(*_limits(report), *findings)
    context.exit(0 if report.passed else 1)


def _warnings(report: "Report") -> list[str]:
    lines = [f"R warned {warning}" for warning in report.warnings[:_SHOWN_WARNINGS]]
    if len(report.warnings) > _SHOWN_WARNINGS:
        lines.append(f"R gave {len(report.warnings):,} different warnings: --json has them all.")
    return lines


def _table(report: "Report") -> list[str]:
    rows = [["stage", "values", "max abs", "max rel", "max ulp", "verdict"]]
    for stage in report.stages:
        gaps = [f"{gap:.2g}" for gap in (stage.absolute, stage.relative, stage.ulps)]
        rows.append([stage.name, f"{stage.values:,}", *gaps, stage.verdict])
    return aligned(rows)


def _command(files: tuple[Path, ...], reading: "ReadOptions", settings: dict[str, Any]) -> str:
    """The `pyport notebook` command that gives the same numbers."""
    from pyport.notebook.settings import Settings

    unspoken = vars(Settings()) | {"seed": None}  # Defaults are left out, but never the seed.
    words = ["pyport", "notebook", *(path.as_posix() for path in files)]
    for name, value in (settings | vars(reading)).items():
        if value is None or value == unspoken.get(name):
            continue
        if name == "sizes":
            value = size_ranges(value)
        elif name == "skip":
            value = ",".join(map(str, value)) or "none"
        elif isinstance(value, bool):
            value = str(value).upper()
        words += [f"--{name.replace('_', '-')}", str(value)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """As the platform's shell takes it. Within quotes, PowerShell doubles an apostrophe."""
    if sys.platform == "win32" and "'" in word:
        return "'" + word.replace("'", "''") + "'"
    return shlex.quote(word)


def _limits(report: "Report") -> list[str]:
    lines = []
    if report.unfilled_rows:
        lines.append(f"Never filled: {counted(report.unfilled_rows, 'row')} of the error table.")
    if report.left_out:
        lines.append(f"Not run: {'; '.join(report.left_out)}.")
    if report.not_checked:
        lines.append(f"Not checked: {', '.join(report.not_checked)}.")
    return lines


def _disagreement(report: "Report") -> list[str]:
    lines = []
    if report.first_difference is not None:
        lines.append(f"First difference: {report.first_difference}")
    if report.singular_sizes:
        lines.append(
            f"The Bayesian results differ at sizes {size_ranges(report.singular_sizes)}, where "
            "the covariance is singular or nearly so. There, R's own answer depends on how its "
            "BLAS rounds."
        )
    if report.unverified is not None:
        lines.append(f"Not verified: {report.unverified}.")
    return lines


def _agreement(report: "Report") -> list[str]:
    rounded = [stage.first for stage in report.stages if stage.first is not None]
    lines = [f"First rounding difference in {first}" for first in rounded]
    compared = " that was compared" if report.not_checked or report.left_out else ""
    if rounded:
        return [*lines, f"Passed: nothing{compared} differs by more than rounding."]
    return [f"Passed: every value{compared} is identical, to the last bit."]
