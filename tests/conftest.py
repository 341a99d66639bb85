import pandas as pd
import pytest
from click.testing import CliRunner

from pyport.cli import main
from pyport.parity.pinned import pinned_home
from pyport.parity.session import Session
from pyport.parity.tolerance import ROUNDING
from tests.support import EXACT, R_BUILD


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(
        "Comparisons with R and its fixtures were exact, to the bit."
        if EXACT
        else f"Comparisons with R allowed {ROUNDING:g} relative: exactness is promised only on "
        "x86-64 Linux with the reference BLAS."
    )


@pytest.fixture(scope="session")
def r_home():
    """If R cannot be had, every test that needs it fails with the reason."""
    return pinned_home(R_BUILD)


@pytest.fixture(scope="session")
def R(r_home):
    with Session(None if R_BUILD == "reference" else r_home) as session:
        yield session


@pytest.fixture(scope="session")
def datasets(R):
    """Training and test tables from R's own packages, each with its label last."""
    sources = {
        "pima": ("MASS::Pima.tr", "MASS::Pima.te"),
        "synth": ("MASS::synth.tr", "MASS::synth.te"),
        "iris": ("iris[c(TRUE, FALSE), ]", "iris[c(FALSE, TRUE), ]"),
    }
    return {name: [pd.DataFrame(R(code)) for code in pair] for name, pair in sources.items()}


@pytest.fixture
def pyport_command(tmp_path, monkeypatch):
    """Run the command in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
