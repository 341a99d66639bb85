import os
from textwrap import dedent

import pytest

# Loaded here, since pytester forgets the modules that its own runs load.
import pyport.testing.pytest_run  # noqa: F401


@pytest.fixture
def pytester(real_home, pytester, monkeypatch):
    """pytester moves the home folder, and with it the cache that holds R."""
    for name, value in real_home.items():
        monkeypatch.setenv(name, value)
    return pytester


@pytest.fixture(scope="module")
def real_home():
    return {name: os.environ[name] for name in ("HOME", "USERPROFILE") if name in os.environ}


@pytest.fixture
def user(pytester):
    return User(pytester)


class User:
    """Writes projects, and runs pytest on them."""

    def __init__(self, pytester):
        self._pytester = pytester
        self.path = pytester.path

    def write(self, files):
        for name, contents in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents if isinstance(contents, bytes) else dedent(contents).encode())

    def edit(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        self.write({name: text.replace(old, new).encode()})

    def run(self, mode, *arguments):
        """By each test's name, "passed", "skipped" (as for xfail), or why it failed."""
        options = ["-p", "no:cacheprovider", "--import-mode=importlib", "--r-mode", mode]
        run = self._pytester.inline_run(*options, *arguments)
        self.status = run.ret
        outcomes = {}
        for report in run.getreports("pytest_runtest_logreport"):
            name = report.nodeid.partition("::")[2]
            if report.failed:
                outcomes[name] = "\n".join([report.longreprtext, *(t for _, t in report.sections)])
            elif report.when == "call" or report.skipped:
                outcomes[name] = report.outcome
        return outcomes

    def passes(self, mode, *arguments):
        """How many tests ran, all of which must pass."""
        outcomes = self.run(mode, *arguments)
        assert {name: why for name, why in outcomes.items() if why != "passed"} == {}
        assert self.status == 0
        return len(outcomes)
