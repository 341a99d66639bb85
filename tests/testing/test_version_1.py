"""A project that pyport 0.2.0 recorded."""

import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize("mode", ["replay", pytest.param("live", marks=pytest.mark.live_r)])
def test_its_recordings_still_hold(pytester, mode):
    shutil.copytree(Path(__file__).with_name("version_1"), pytester.path, dirs_exist_ok=True)
    pytester.runpytest("--r-mode", mode).assert_outcomes(passed=17)
