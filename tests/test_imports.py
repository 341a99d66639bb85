import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        (
            "import pyport; from pyport.cli import main; main(['--help'])",
            {"numpy", "pandas", "numba"},
        ),
        (
            "from pyport.cli import main; main(['notebook', '--csv', '-'])",
            {"sklearn", "matplotlib", "rpy2"},
        ),
        ("from pyport.cli import main; main(['train'])", {"sklearn", "matplotlib", "rpy2"}),
    ],
)
def test_only_what_is_needed_loads(program, unwanted):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    output = subprocess.check_output([sys.executable, "-c", f"{report}; {program}"], text=True)
    loaded = set(output.splitlines()[-1].split())
    assert "pyport.cli" in loaded
    assert not loaded & unwanted
