"""Plant each mistake listed in mistakes/ in a copy of the source, and see a test catch it.

    python scripts/plant_mistakes.py [WORDS ...]

With words, it plants only the mistakes whose names hold one of them. The tests replay R's recorded
answers, so this needs no R.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
COPIED = ("pyport", "r_reference", "fixtures", "tests")

# Only a wrong number counts. A crash would show that the mistake was planted badly.
WRONG_NUMBER = re.compile(r"^FAILED tests/(.+?) - (AssertionError|assert)", re.MULTILINE)


@dataclass(frozen=True)
class Mistake:
    """It replaces `right`, which must stand once in `file`, and `caught_by` must then fail."""

    name: str
    file: str  # Within pyport/.
    right: str
    wrong: str
    caught_by: str  # Within tests/: a file, or one test of it.

    def applies(self) -> bool:
        return (ROOT / "pyport" / self.file).read_text("utf-8").count(self.right) == 1


def run_tests(
    scratch: Path, tests: Sequence[str], mistake: Mistake | None
) -> subprocess.CompletedProcess[str]:
    """Run tests on a copy of the source. Copies with equal kernels share their compiled code."""
    with TemporaryDirectory(dir=scratch) as name:
        copy = Path(name)
        for folder in COPIED:
            shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        if mistake is not None:
            path = copy / "pyport" / mistake.file
            path.write_text(path.read_text("utf-8").replace(mistake.right, mistake.wrong), "utf-8")
        command = [sys.executable, "-m", "pytest", "-xq", "--tb=line", "--r-mode=replay"]
        return subprocess.run(
            [*command, *(f"tests/{test}" for test in tests)],
            cwd=copy,
            env=os.environ | {"NUMBA_CACHE_DIR": str(scratch), "COLUMNS": "400"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )


def is_caught(scratch: Path, mistake: Mistake) -> bool:
    """Plant the mistake, and print the test that catches it or what happened instead."""
    caught = None
    if mistake.applies():
        run = run_tests(scratch, [mistake.caught_by], mistake)
        caught = WRONG_NUMBER.search(run.stdout)
        if caught:
            outcome = caught[1]
        elif run.returncode == 0:
            outcome = "SURVIVED"
        else:
            outcome = f"CRASHED\n{run.stdout}{run.stderr}"
    else:
        outcome = "NO LONGER APPLIES"
    print(f"{mistake.name:56}{outcome}", flush=True)
    return caught is not None


def main(words: list[str]) -> int:
    mistakes = []
    for path in sorted(Path(__file__).with_name("mistakes").glob("*.toml")):
        entries = tomllib.loads(path.read_text("utf-8"))["mistake"]
        mistakes += [Mistake(**entry) for entry in entries]
    if words:
        mistakes = [mistake for mistake in mistakes if any(word in mistake.name for word in words)]
    if not mistakes:
        print("No mistake has such a name.")
        return 1

    tests = sorted({mistake.caught_by for mistake in mistakes})
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        control = pool.submit(run_tests, Path(scratch), tests, None)
        caught = sum(pool.map(partial(is_caught, Path(scratch)), mistakes))
    if control.result().returncode != 0:
        print("The tests fail with no mistake planted:", control.result().stdout, sep="\n")
        return 1
    print(f"{caught} of {len(mistakes)} mistakes caught, and the unchanged source passes.")
    return 0 if caught == len(mistakes) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
