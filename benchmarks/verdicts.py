"""How often the verdict names a winner, by simulation: python -m benchmarks.verdicts [TABLES]

Each simulated table has two independent sets of features, and every model is fitted to each set.
If the sets are equally good, a winner between a model's two fits is a false one. The splits, fits,
scores and verdict are those of `compare`, called directly so that one fit serves all three metrics.
"""

from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import click
import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import cdist

from pyport import defaults
from pyport.checks import Ints
from pyport.learners.design import Design
from pyport.learners.models import TrainingSet, fit_model
from pyport.rbase import RandomStream
from pyport.schema import Column, Schema
from pyport.study.metrics import METRICS, Predictions
from pyport.study.problem import TrainingRows
from pyport.study.scoring import split_scores
from pyport.study.splits import Splitter
from pyport.study.table import Table
from pyport.study.tally import Tally
from pyport.study.verdict import judge
from pyport.threads import single_threaded_blas

NEAREST = "nearest-neighbour"  # No built-in model is as unstable.
MODELS = ("lda", "qda", "naive-bayes", "logistic", "sgd", NEAREST)


@dataclass(frozen=True)
class Scenario:
    rows: int
    features: int  # In each set.
    bayes_errors: tuple[float, float]  # Of each set, were the classes equally common.
    prevalence: float = 0.5
    group_size: int = 1
    test_rows: int = 0


SCENARIOS = {
    "lead of 0.055": Scenario(400, 2, (0.1, 0.155)),
    "equal": Scenario(100, 2, (0.2, 0.2)),
    "equal, weak features": Scenario(200, 8, (0.35, 0.35)),
    "equal, rare class": Scenario(300, 3, (0.25, 0.25), prevalence=0.1),
    "equal, 30 groups": Scenario(150, 2, (0.2, 0.2), group_size=5),
    "equal, test file": Scenario(100, 4, (0.25, 0.25), test_rows=200),
}


def _tables(rng: np.random.Generator, scenario: Scenario, rows: int) -> list[Table]:
    """The same rows, as a table for each set of features."""
    subjects, width = rows // scenario.group_size, scenario.features
    subject_codes = (rng.random(subjects) < scenario.prevalence).astype(np.int64)
    subject_codes[:6] = [0, 0, 0, 1, 1, 1]  # So that there is always something to learn.
    groups = np.repeat(np.arange(subjects), scenario.group_size)
    codes = subject_codes[groups]
    schema = Schema("y", [0, 1], [Column(f"x{j}", None) for j in range(width)])
    tables = []
    for error in scenario.bayes_errors:
        gap = 2 * NormalDist().inv_cdf(1 - error) / width**0.5
        # 64% of the variance lies between subjects.
        noise = 0.8 * rng.normal(size=(width, subjects))[:, groups]
        noise += 0.6 * rng.normal(size=(width, rows))
        grouped = groups if scenario.group_size > 1 else None
        tables.append(Table(schema, noise + gap * codes, codes, [], groups=grouped))
    return tables


def _predictions(model: str, training: TrainingSet, new: Design, seed: int) -> Predictions:
    if model == NEAREST:
        nearest = cdist(new.dense(), training.design.dense()).argmin(axis=1)
        return Predictions.from_probabilities(np.eye(2)[training.codes[nearest]], 1)
    return Predictions.from_probabilities(
        fit_model(model, training, seed).rule.probabilities(new), 1
    )


def trial(scenario: Scenario, share: float, models: list[str], seed: list[int]) -> Ints:
    """For each model and metric: 1 if the first set wins, -1 if the second does, and else 0."""
    rng = np.random.default_rng(seed)
    tables = _tables(rng, scenario, scenario.rows)
    scored = _tables(rng, scenario, scenario.test_rows) if scenario.test_rows else tables
    size, groups = round(share * scenario.rows), scored[0].groups
    units = len(scored[0]) // scenario.group_size
    tallies = {case: Tally(2, units, len(scored[0]), share) for case in product(models, METRICS)}

    with single_threaded_blas():
        for repeat_seed in rng.integers(2**31, size=defaults.REPEATS).tolist():
            splitter = Splitter(tables[0].codes, tables[0].groups, RandomStream(repeat_seed))
            split = splitter.split(size)
            rows = np.arange(scenario.test_rows) if scenario.test_rows else split.held_out
            by_set = []
            for table, target in zip(tables, scored, strict=True):
                training = TrainingRows(table, table.schema.category_counts, split.training)
                new = training.encode(target.values, rows)
                by_set.append({m: _predictions(m, training.set, new, repeat_seed) for m in models})
            truth = scored[0].codes[rows]
            for (model, metric), tally in tallies.items():
                by_row = [METRICS[metric].by_row(fits[model], truth) for fits in by_set]
                tally.add(split_scores(by_row, rows, groups))

    outcomes = []
    for (_, metric), tally in tallies.items():
        winner = None
        if tally.splits > 1:
            winner = judge(tally, ["first", "second"], 0, METRICS[metric], size).winner
        outcomes.append({"first": 1, "second": -1, None: 0}[winner])
    return np.reshape(outcomes, (len(models), len(METRICS)))


@click.command()
@click.argument("tables", default=400)
@click.option("--share", default=0.8, help="Of the rows, to train on.")
@click.option("--models", default=",".join(MODELS))
@click.option("--only", default="", help="Run the scenarios whose name contains this.")
@click.option("--seed", default=1)
@click.option("--jobs", default=-1)
def main(tables: int, share: float, models: str, only: str, seed: int, jobs: int) -> None:
    """Print the per cent of tables with a false winner, or with the true one, for each metric."""
    names = models.split(",")
    print(f"{', '.join(METRICS):22}", *(f"{name:>18}" for name in names))
    for case, (name, scenario) in enumerate(SCENARIOS.items()):
        if only not in name:
            continue
        tasks = (delayed(trial)(scenario, share, names, [seed, case, n]) for n in range(tables))
        outcomes = np.array(Parallel(jobs)(tasks))
        is_equal = len(set(scenario.bayes_errors)) == 1
        rates = 100 * np.mean(outcomes != 0 if is_equal else outcomes == 1, axis=0)
        cells = ("".join(f"{rate:6.1f}" for rate in of_model) for of_model in rates)
        print(f"{name:22}", *cells, flush=True)


if __name__ == "__main__":
    main()
