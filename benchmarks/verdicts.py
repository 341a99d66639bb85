"""How often the intervals hold, by simulation: python -m benchmarks.verdicts [TABLES]

Each simulated table has two independent sets of features, and every model is fitted to each set.
If the sets are equally good, a winner between a model's two fits is a false one. The splits, fits,
scores and intervals are those of `compare`, called directly so that one fit serves all three
metrics, and the first split stands for `train`. True scores come from a large new sample.
"""

from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial.distance import cdist

import pyport
from pyport import defaults
from pyport.checks import Floats, Ints
from pyport.learners.models import fit_model
from pyport.rbase import RandomStream
from pyport.schema import Column, Schema
from pyport.study.data.pooling import encode
from pyport.study.data.table import Table
from pyport.study.validation.intervals import (
    RepeatedScores,
    of_one_split,
    split_scores,
    unit_values,
)
from pyport.study.validation.metrics import METRICS, Predictions
from pyport.study.validation.splits import Splitter
from pyport.threads import single_threaded_blas

NEAREST = "nearest-neighbour"  # No built-in model is as unstable.
MODELS = ("lda", "qda", "naive-bayes", "logistic", "sgd", "majority", NEAREST)
_FEWEST_EVENTS = 5
_NEW_ROWS = 4000


@dataclass(frozen=True)
class Scenario:
    rows: int
    features: int  # In each set.
    bayes_errors: tuple[float, float]  # Of each set, were the classes equally common.
    prevalence: float = 0.5
    group_size: int = 1
    test_rows: int = 0

    def gap(self, feature_set: int) -> float:
        """Between the classes' means in each feature, and so each feature's true log-odds."""
        return 2 * NormalDist().inv_cdf(1 - self.bayes_errors[feature_set]) / self.features**0.5


SCENARIOS = {
    "lead of 0.055": Scenario(400, 2, (0.1, 0.155)),
    "equal": Scenario(100, 2, (0.2, 0.2)),
    "weak features": Scenario(200, 8, (0.35, 0.35)),
    "many features": Scenario(150, 25, (0.25, 0.25)),
    "few mistakes": Scenario(100, 2, (0.03, 0.03)),
    "rare, 5 in 100, noise": Scenario(100, 3, (0.5, 0.5), prevalence=0.05),
    "rare, 10 in 200, noise": Scenario(200, 3, (0.5, 0.5), prevalence=0.05),
    "rare, 5 in 100": Scenario(100, 2, (0.15, 0.15), prevalence=0.05),
    "rare, 30 in 300": Scenario(300, 3, (0.25, 0.25), prevalence=0.1),
    "30 groups": Scenario(150, 2, (0.2, 0.2), group_size=5),
    "rare, 5 in 50 groups": Scenario(200, 2, (0.3, 0.3), prevalence=0.1, group_size=4),
    "12 groups": Scenario(120, 2, (0.3, 0.3), group_size=10),
    "test file": Scenario(100, 4, (0.25, 0.25), test_rows=200),
}


def _draw(rng: np.random.Generator, scenario: Scenario, rows: int) -> list[Table]:
    """The same rows, as a table for each set of features."""
    subjects, width = rows // scenario.group_size, scenario.features
    is_event = np.zeros(subjects, bool)
    while min(is_event.sum(), (~is_event).sum()) < _FEWEST_EVENTS:
        is_event = rng.random(subjects) < scenario.prevalence
    groups = np.arange(subjects).repeat(scenario.group_size)
    codes = is_event[groups].astype(np.int64)
    schema = Schema("y", [0, 1], [Column(f"x{j}", None) for j in range(width)])
    tables = []
    for feature_set in range(2):
        # 64% of the variance lies between subjects.
        noise = 0.8 * rng.normal(size=(width, subjects))[:, groups]
        noise += 0.6 * rng.normal(size=(width, len(groups)))
        tables.append(Table(schema, noise + scenario.gap(feature_set) * codes, codes))
    return tables


def _groups(scenario: Scenario, rows: int) -> Ints | None:
    return np.arange(rows) // scenario.group_size if scenario.group_size > 1 else None


def _by_row(models: list[str], rows: Table, scored: Table, seed: int) -> dict[tuple, Floats]:
    """Each model's values on the scored rows, by each metric."""
    training, new = encode(rows, scored)
    found = {}
    for model in models:
        if model == NEAREST:
            nearest = cdist(new.design.dense(), training.design.dense()).argmin(axis=1)
            probabilities = np.eye(2)[training.codes[nearest]]
        else:
            probabilities = fit_model(model, training, seed).rule.probabilities(new.design)
        predictions = Predictions.from_probabilities(probabilities, 1)
        for name, metric in METRICS.items():
            found[model, name] = metric.by_row(predictions, new.codes)
    return found


def score_trial(scenario: Scenario, share: float, models: list[str], seed: list[int]) -> list[dict]:
    """For each model and metric, the intervals from one table, and one fit's true scores."""
    rng = np.random.default_rng(seed)
    tables, new = _draw(rng, scenario, scenario.rows), _draw(rng, scenario, _NEW_ROWS)
    scored = _draw(rng, scenario, scenario.test_rows) if scenario.test_rows else tables
    truth, groups = scored[0].codes, _groups(scenario, len(scored[0]))
    repeated, records = {}, {}
    for model, metric in product(models, METRICS):
        sample = METRICS[metric].sample(truth, 1, groups)
        repeated[model, metric] = RepeatedScores(
            2, len(truth) // scenario.group_size, sample, share
        )

    with single_threaded_blas():
        for repeat_seed in rng.integers(2**31, size=defaults.REPEATS).tolist():
            splitter = Splitter(tables[0].codes, groups, RandomStream(repeat_seed))
            split = splitter.split(round(share * scenario.rows))
            rows = np.arange(scenario.test_rows) if scenario.test_rows else split.held_out
            training = [table.take(split.training) for table in tables]
            fits = [_by_row(models, training[k], scored[k].take(rows), repeat_seed) for k in (0, 1)]
            for case, scores in repeated.items():
                scores.add(split_scores([fit[case] for fit in fits], rows, groups))
        true = [_by_row(models, training[k], new[k], repeat_seed) for k in (0, 1)]

    held_out_groups = None if groups is None else groups[rows]
    for (model, metric), scores in repeated.items():
        sample = METRICS[metric].sample(truth[rows], 1, held_out_groups)
        once = of_one_split(unit_values(fits[0][model, metric], held_out_groups), sample)
        difference = scores.difference(0, 1)
        records[model, metric] = {
            "model": model,
            "metric": metric,
            "first": true[0][model, metric].mean(),
            "second": true[1][model, metric].mean(),
            "train": once.interval(),
            "compare": scores.score(0).interval(),
            "lead": difference.mean,
            "margin": difference.margin(),
        }
    return list(records.values())


def _rates(trials: pd.DataFrame, is_equal: bool) -> pd.Series:
    """For one model and metric, the share of intervals that hold, and of tables with a winner."""

    def coverage(command: str, truth: pd.Series | float) -> float:
        low, high = np.array(trials[command].tolist()).T
        return ((low <= truth) & (truth <= high))[~np.isnan(low)].mean()

    lead = 0 if is_equal else (trials["first"] - trials["second"]).mean()
    return pd.Series(
        {
            "train": coverage("train", trials["first"]),
            "compare": coverage("compare", trials["first"].mean()),
            "difference": ((trials["lead"] - lead).abs() <= trials["margin"]).mean(),
            "winner": (trials["lead"].abs() > trials["margin"]).mean(),
        }
    )


def coefficient_trial(scenario: Scenario, seed: list[int]) -> Floats:
    """For each slope, 1 if its printed interval holds, 0 if not, and NaN if it has none."""
    table, _ = _draw(np.random.default_rng(seed), scenario, scenario.rows)
    names = table.schema.names
    frame = pd.DataFrame(table.values.T, columns=names).assign(y=table.codes)
    frame["subject"] = np.arange(scenario.rows) // scenario.group_size
    group = "subject" if scenario.group_size > 1 else None
    fit = pyport.train(frame, "y", "logistic", holdout=0, group=group).regression
    terms = fit.table[~fit.is_biased].reindex(names)
    truth = np.exp(scenario.gap(0))
    return np.where(terms["low"].isna(), np.nan, (terms["low"] <= truth) & (truth <= terms["high"]))


@click.command()
@click.argument("tables", default=400)
@click.option("--share", default=0.8, help="Of the rows, to train on.")
@click.option("--models", default=",".join(MODELS))
@click.option("--only", default="", help="Run the scenarios whose name contains this.")
@click.option("--seed", default=1)
@click.option("--jobs", default=-1)
def main(tables: int, share: float, models: str, only: str, seed: int, jobs: int) -> None:
    """Print the per cent of intervals that hold, and of tables on which a winner is named."""
    names = models.split(",")
    for case, (name, scenario) in enumerate(SCENARIOS.items()):
        if only not in name:
            continue
        seeds = [[seed, case, n] for n in range(tables)]
        trials = Parallel(jobs)(delayed(score_trial)(scenario, share, names, s) for s in seeds)
        by_case = pd.concat(map(pd.DataFrame, trials)).groupby(["model", "metric"], sort=False)
        is_equal = len(set(scenario.bayes_errors)) == 1
        rates = by_case.apply(_rates, is_equal, include_groups=False).unstack(sort=False)
        print(f"{name}\n{(100 * rates).round(1).to_string()}")

        holds = np.ravel(Parallel(jobs)(delayed(coefficient_trial)(scenario, s) for s in seeds))
        shown = holds[~np.isnan(holds)]
        held = f", and {shown.mean():.1%} of those hold" if len(shown) else ""
        print(f"{len(shown) / len(holds):.1%} of odds ratios have an interval{held}\n", flush=True)


if __name__ == "__main__":
    main()
