"""A project that pyport 0.2.0 recorded."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize("mode", ["replay", pytest.param("live", marks=pytest.mark.live_r)])
def test_its_recordings_still_hold(pytester, mode):
    shutil.copytree(Path(__file__).with_name("version_1"), pytester.path, dirs_exist_ok=True)
    pytester.runpytest("--r-mode", mode).assert_outcomes(passed=19)


@pytest.mark.live_r
def test_one_file_holds_both_versions_and_each_can_go_stale(user):
    shutil.copytree(Path(__file__).with_name("version_1"), user.path, dirs_exist_ok=True)
    user.passes("record", "-k", "test_trace")
    tests = json.loads((user.path / "r_recordings/checks/check_port.json").read_bytes())["tests"]
    assert sorted(test["version"] for test in tests.values()) == [1] * 18 + [2]
    assert user.passes("replay") == 19

    user.edit("R/constants.R", "2", "2L")
    user.edit("checks/check_port.py", "[1.0, 2.0, 3.0]", "[2.0, 3.0, 4.0]")
    user.edit("r_recordings/checks/check_port.json", "2.5]", "2.6]")
    stale = {name for name, outcome in user.run("live").items() if "stale" in outcome}
    assert stale == {
        "test_source_seed_and_stream",
        "test_trace",
        "test_results_with_further_attributes",
        "test_results_that_stay_in_r",
    }


def test_a_test_outside_the_root_finds_the_recording_under_its_node_id(user):
    recording = Path(__file__).with_name("version_1") / "r_recordings/checks/check_port.json"
    user.write(
        {
            "ci/pytest.ini": "[pytest]",
            "ci/r_recordings/test_port.json": recording.read_bytes(),
            "tests/test_port.py": """
                def test_a_package(R): assert R("mvtnorm::dmvnorm(c(0, 0))") < 0.16
            """,
        }
    )
    assert user.passes("replay", "-c", "ci/pytest.ini", "tests") == 1
