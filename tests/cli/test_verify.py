import json
from pathlib import Path

from pyport.parity.report import STAGES
from pyport.parity.session import R_REFERENCE


def test_a_row_for_each_stage(pyport_command):
    lines = pyport_command("verify", "--sizes", "20", "--json", "report.json").stdout.splitlines()
    assert [line[:16].strip() for line in lines[3:12]] == list(STAGES)
    assert lines[-1].startswith("Passed")
    assert json.loads(Path("report.json").read_text())["passed"]


def test_a_difference_exits_with_1(pyport_command):
    Path("copy.R").write_text((R_REFERENCE / "classifiers.R").read_text().replace("0.999", "0.998"))
    result = pyport_command(
        "verify", "--sizes", "5", "--notebook", "copy.R", "--json", "-", status=1
    )
    assert json.loads(result.stdout)["first_difference"]["update"] == 2


def test_no_r_exits_with_2(pyport_command):
    assert "holds no R" in pyport_command("verify", "--r-home", ".", status=2).stderr
