import json
import shlex
import sys
from pathlib import Path

import pytest

from pyport.cli.verify import _quoted
from pyport.parity.r_side import R_REFERENCE
from pyport.parity.report import STAGES
from tests.parity.edits import EDITS
from tests.support import ROOT, edited

EXPERIMENT = (ROOT / "tests" / "parity" / "experiment.R").read_text()


@pytest.mark.live_r
def test_a_row_for_each_stage(pyport_command):
    lines = pyport_command("verify", "--sizes", "20", "--json", "report.json").stdout.splitlines()
    assert [line[:16].strip() for line in lines[3:12]] == list(STAGES)
    assert lines[-1].startswith("Passed")
    report = json.loads(Path("report.json").read_text())
    assert (report["passed"], report["not_checked"], report["settings"]["sizes"]) == (
        True,
        [],
        [20],
    )


@pytest.mark.live_r
def test_a_difference_exits_with_1(pyport_command):
    Path("copy.R").write_text((R_REFERENCE / "classifiers.R").read_text().replace("0.999", "0.998"))
    result = pyport_command(
        "verify", "--sizes", "5", "--notebook", "copy.R", "--json", "-", status=1
    )
    assert json.loads(result.stdout)["first_difference"]["update"] == 2


@pytest.mark.live_r
def test_a_whole_document_with_a_figure_and_the_command_that_it_prints(pyport_command):
    code = edited(EXPERIMENT, {"eta <- 0.01": "eta <- params$rate"})
    figure = "ggplot2::qplot(Train.len, value, data = reshape2::melt(Error, id = 1))"
    keep = f"write.csv(Error, '{Path.cwd().as_posix()}/r.csv', row.names = FALSE)"
    Path("copy.Rmd").write_text(
        "---\nparams:\n  rate: 0.5\n---\n```{r}\nknitr::opts_chunk$set(echo = TRUE)\n"
        f"{code}{figure}\n{keep}\n```\n"
    )
    result = pyport_command("verify", "--notebook", "copy.Rmd")
    assert "R warned at copy.Rmd, line 65" in result.stderr
    [command] = (line for line in result.stdout.splitlines() if "pyport notebook" in line)
    assert command.endswith("--sizes 5:30:5 --eta 0.5 --tau-max 200")
    words = shlex.split(command.partition(": pyport ")[2])
    table = pyport_command(*words, "--csv", "-").stdout
    assert table.splitlines()[1:] == Path("r.csv").read_text().splitlines()[1:]


@pytest.mark.live_r
def test_it_says_what_it_left_out(pyport_command):
    Path("copy.R").write_text(EXPERIMENT)
    output = pyport_command("verify", "--notebook", "copy.R", "--functions-only", "--sizes", "9")
    assert "Not run: copy.R, lines 4 to 9; copy.R, lines 46 to 58." in output.stdout
    assert "Not checked: priors and means, covariances, densities." in output.stdout
    assert "that was compared" in output.stdout.splitlines()[-1]


@pytest.mark.live_r
def test_a_notebook_that_did_not_run_to_its_end(pyport_command):
    blank = {"\nfor (n in": "\nError[1:6, ] <- NA\nfor (n in"}
    Path("copy.R").write_text(edited(EDITS["try"].apply(EXPERIMENT), blank))
    output = pyport_command("verify", "--notebook", "copy.R", status=1).stdout
    assert "Never filled: 5 rows of the error table." in output
    assert output.endswith("went on after an error at copy.R, line 57: too big.\n")


@pytest.mark.live_r
def test_with_skipped_lines_r_starts_from_the_ports_numbers(pyport_command):
    Path("copy.R").write_text((R_REFERENCE / "classifiers.R").read_text())
    words = ["--skip", "2,4:5", "--sizes", "9", "--notebook", "copy.R"]
    result = pyport_command("verify", *words)
    assert "read.csv finds 500 rows, not 497" in result.stderr
    assert "--skip 2,4,5\nNot checked: reading." in result.stdout


@pytest.mark.live_r
def test_no_r_exits_with_2(pyport_command):
    assert "holds no R" in pyport_command("verify", "--r-home", ".", status=2).stderr


def test_functions_only_needs_a_notebook(pyport_command):
    assert "--notebook" in pyport_command("verify", "--functions-only", status=2).stderr


def test_the_command_is_quoted_for_powershell_on_windows(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        words = [_quoted("O'Neil/a.csv"), _quoted("a b.csv")]
    assert words == ["'O''Neil/a.csv'", "'a b.csv'"]
