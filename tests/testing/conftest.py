import os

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
