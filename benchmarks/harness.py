"""Timing, measuring memory, and printing a row for each case."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

# A small process in between, since a child starts with its parent's peak memory on record.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


@dataclass(frozen=True)
class Measured:
    """A contestant that takes its own measurements."""

    measure: Callable[[], Cost]


def command(*words: object, runs: int = 3, **options: Any) -> Measured:
    """A whole process: its best time, and its peak resident memory."""

    def once() -> Cost:
        launch = [sys.executable, "-c", _LAUNCHER, *map(str, words)]
        seconds, peak = subprocess.check_output(launch, **options).split()
        return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))

    return Measured(lambda: min((once() for _ in range(runs)), key=lambda cost: cost.seconds))


def measure(contestant: Any) -> Cost:
    """For a function: its best time after a first call, and the most that it allocates."""
    if isinstance(contestant, Cost):
        return contestant
    if isinstance(contestant, Measured):
        return contestant.measure()
    time.sleep(0.15)  # The last contestant's BLAS threads spin for a while.
    times: list[float] = []
    while len(times) < 2 or (len(times) < 4 and sum(times) < 3) or sum(times[1:]) < 0.25:
        start = time.perf_counter()
        contestant()
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    contestant()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(min(times), peak / 2**20)


@dataclass
class Bench:
    rng: np.random.Generator
    only: str
    goals: int = 0
    missed: list[str] = field(default_factory=list)

    def heading(self, name: str) -> None:
        print(f"\n{name.upper():60}{'pyport':>20}{'peer':>20}{'ratio':>9}{'goal':>7}")

    def race(self, name: str, ours: Any, peers: Mapping[str, Any], goal: float) -> None:
        if self.only in name:
            costs = {peer: measure(contestant) for peer, contestant in peers.items()}
            fastest = min(costs, key=lambda peer: costs[peer].seconds)
            mine = measure(ours)
            ratio = costs[fastest].seconds / mine.seconds
            self.row(name, mine, costs[fastest], ratio, goal, ratio >= goal, fastest)

    def row(
        self, name: str, ours: Cost, peer: Cost, ratio: float, goal: float, met: bool, note: str
    ) -> None:
        self.goals += 1
        self.missed += [] if met else [f"{name}: {ratio:.2f}x, goal {goal:.3g}x"]
        figures = f"{_shown(ours):>20}{_shown(peer):>20}{ratio:8.1f}x{round(goal, 2):6g}x"
        print(f"{name:60}{figures} {'    ' if met else 'MISS'} {note}", flush=True)

    def blobs(self, rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
        """Two overlapping classes, 0 and 1."""
        y = self.rng.integers(2, size=rows)
        X = self.rng.normal(size=(rows, features))
        X += y[:, None] * self.rng.uniform(1.5, 3.5, features) / features**0.5
        return X, y

    def table(self, rows: int, features: int) -> pd.DataFrame:
        """Blobs as a user's table, with text labels in the last column, y."""
        X, y = self.blobs(rows, features)
        names: Sequence[str] = [f"x{j}" for j in range(features)]
        return pd.DataFrame(X.round(6), columns=names).assign(y=np.array(["no", "yes"])[y])


def _shown(cost: Cost) -> str:
    scale, unit = (
        (1, "s") if cost.seconds >= 1 else (1e3, "ms") if cost.seconds >= 1e-3 else (1e6, "us")
    )
    memory = "" if cost.megabytes is None else f"{cost.megabytes:.0f} MB"
    return f"{cost.seconds * scale:.3g} {unit} {memory:>8}"
