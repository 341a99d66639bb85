"""Install the oldest release of each library that pyproject.toml allows, for `tox -e oldest`."""

import subprocess
import sys
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
project = settings["project"]
requirements = project["dependencies"] + project["optional-dependencies"]["r"]
oldest = [requirement.replace(">=", "==") for requirement in requirements]
subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *oldest], check=True)
