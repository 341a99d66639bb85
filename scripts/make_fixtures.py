"""Regenerate fixtures/ with the pinned R: tox -e fixtures"""

import subprocess
from pathlib import Path

from pyport.parity.pinned import pinned_home
from pyport.parity.session import R_REFERENCE


def generate(r_home: Path, folder: Path) -> None:
    subprocess.run(
        [r_home / "bin" / "Rscript", "--vanilla", R_REFERENCE / "fixtures.R", folder], check=True
    )


if __name__ == "__main__":
    generate(pinned_home(), Path(__file__).parents[1] / "fixtures")
