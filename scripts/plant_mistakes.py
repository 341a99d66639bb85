"""Plant each mistake of mistakes.toml in a copy of the source, and see a test catch it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
COPIED = ("scripts", "pyport", "r_reference", "fixtures", "tests")
CHECKS = ("tests/test_fixtures.py", "tests/rbase", "tests/notebook", "tests/estimators")


def run_checks(mistake: dict[str, str] | None) -> subprocess.CompletedProcess[str]:
    with TemporaryDirectory() as name:
        copy = Path(name)
        for folder in COPIED:
            shutil.copytree(
                ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copy(ROOT / "pyproject.toml", copy)
        if mistake:
            path = copy / "pyport" / mistake["file"]
            path.write_text(path.read_text().replace(mistake["right"], mistake["wrong"]))
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-xq", "--tb=line", *CHECKS],
            cwd=copy,
            env=os.environ | {"NUMBA_CACHE_DIR": str(copy / "kernels"), "COLUMNS": "400"},
            capture_output=True,
            text=True,
            check=False,
        )


def outcome(mistake: dict[str, str]) -> tuple[bool, str]:
    if (ROOT / "pyport" / mistake["file"]).read_text().count(mistake["right"]) != 1:
        return False, "NO LONGER APPLIES"
    checks = run_checks(mistake)
    # Only a wrong number counts. A crash would show that the mistake was planted badly.
    if caught := re.search(
        r"^FAILED tests/(.+?) - (AssertionError|assert)", checks.stdout, re.MULTILINE
    ):
        return True, caught[1]
    return False, f"CRASHED\n{checks.stdout}" if checks.returncode else "SURVIVED"


def main() -> int:
    mistakes = tomllib.loads(Path(__file__).with_name("mistakes.toml").read_text())["mistake"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        control, caught = pool.submit(run_checks, None), 0
        for mistake, (found, check) in zip(mistakes, pool.map(outcome, mistakes), strict=True):
            print(f"{mistake['name']:52}{check}", flush=True)
            caught += found
    if control.result().returncode:
        print("The checks fail with no mistake planted:", control.result().stdout, sep="\n")
        return 1
    print(f"{caught} of {len(mistakes)} mistakes caught, and the unchanged source passes.")
    return int(caught < len(mistakes))


if __name__ == "__main__":
    sys.exit(main())
