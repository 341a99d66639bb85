"""pyport verify"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyport.cli import inputs, options, output, terminal

if TYPE_CHECKING:
    from pyport.parity.report import Report


@click.command(short_help="Compare the port with R, stage by stage.")
@options.notebook_inputs
@click.option("--notebook", type=options.FILE, help="Your copy of the notebook: .R or .ipynb.")
@click.option(
    "--r-home",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The R to use.  [default: a pinned R, fetched on first use]",
)
@click.option(
    "--json", type=options.FILE_OR_STDOUT, metavar="FILE|-", help="Write the report as JSON."
)
def verify(files: tuple[Path, ...], json: Path | None, **settings: Any) -> None:
    """Run R and the port on the same data and seed, and compare every stage.

    Exits with 1 if any stage differs by more than rounding.
    """
    train, test = inputs.train_and_test(files)
    output.check_outputs([train, test, settings["notebook"]], json)

    from pyport.parity import verification

    report = verification.verify(train, test, **settings)
    terminal.remark(*report.remarks)
    if json:
        output.write(json, report.to_json())
    if json != output.STDOUT:
        source = settings["notebook"] or "r_reference"
        terminal.say(
            f"pyport against {source} on {report.r_version}",
            "",
            *_table(report),
            "",
            *_findings(report),
        )
    click.get_current_context().exit(0 if report.passed else 1)


def _table(report: "Report") -> list[str]:
    rows = [
        [
            s.name,
            f"{s.values:,}",
            *(f"{gap:.2g}" for gap in (s.absolute, s.relative, s.ulps)),
            s.verdict,
        ]
        for s in report.stages
    ]
    return terminal.table([["stage", "values", "max abs", "max rel", "max ulp", "verdict"], *rows])


def _findings(report: "Report") -> list[str]:
    if not report.passed:
        lines = [f"First difference: {report.first_difference}"]
        if report.singular_sizes:
            sizes = ", ".join(map(str, report.singular_sizes))
            lines.append(
                f"The Bayesian results differ at sizes {sizes}, where the covariance is singular "
                "or nearly so. There, R's own answer depends on how its BLAS rounds."
            )
        return lines
    rounded = [stage.first for stage in report.stages if stage.first]
    if not rounded:
        return ["Passed: every value is identical, to the last bit."]
    return [
        *(f"First rounding difference in {first}" for first in rounded),
        "Passed: nothing differs by more than rounding.",
    ]
