"""python -m benchmarks [GROUP ...] [--seed N] [--only TEXT]"""

import os
import platform
import secrets
import warnings

import click
import numpy as np

from benchmarks import bridge, commands, estimators, growth, primitives, shapes, study, tables
from benchmarks.harness import Bench

GROUPS = {
    "primitives": primitives.run,
    "bridge": bridge.run,
    "commands": commands.run,
    "estimators": estimators.run,
    "shapes": shapes.run,
    "tables": tables.run,
    "study": study.run,
    "growth": growth.run,
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--seed", default=secrets.randbelow(10**6), help="By default a fresh one.")
@click.option("--only", default="", help="Run the cases whose name contains this.")
def main(groups: tuple[str, ...], seed: int, only: str) -> None:
    """Time pyport beside its peers. A missed goal is reported, and is not an error."""
    warnings.simplefilter("ignore")
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()},",
        f"seed {seed}",
    )
    bench = Bench(np.random.default_rng(seed), only)
    for name in groups or GROUPS:
        bench.heading(name)
        GROUPS[name](bench)
    print(f"\n{len(bench.missed)} of {bench.goals} goals missed", *bench.missed, sep="\n  ")


main()
