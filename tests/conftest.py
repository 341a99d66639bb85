import pytest
from click.testing import CliRunner

from pyport.cli import main
from pyport.parity.tolerance import ROUNDING
from tests.support import EXACT

pytest_plugins = ["pytester"]


def pytest_report_header():
    if EXACT:
        return "Comparisons with R must be exact, to the bit."
    return (
        f"Comparisons with R allow {ROUNDING:g} relative: exactness is promised only on x86-64 "
        "Linux with the reference BLAS."
    )


@pytest.fixture
def datasets(R):
    """Training and test tables from R's own packages, each with its label last."""
    sources = {
        "pima": ("MASS::Pima.tr", "MASS::Pima.te"),
        "synth": ("MASS::synth.tr", "MASS::synth.te"),
        "iris": ("iris[c(TRUE, FALSE), ]", "iris[c(FALSE, TRUE), ]"),
    }
    return {
        name: [R(code).reset_index(drop=True) for code in pair] for name, pair in sources.items()
    }


def pytest_itemcollected(item):
    if "datasets" in item.fixturenames:  # Outside data are never stored.
        item.add_marker("live_r")


@pytest.fixture
def pyport_command(tmp_path, monkeypatch):
    """Run the command in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
