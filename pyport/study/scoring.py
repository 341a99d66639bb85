"""One repeat of a comparison: every model at every size, on one draw of the splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.learners.design import Design
from pyport.learners.models import fit_model
from pyport.rbase import RandomStream
from pyport.study.foreign import Classifier, ForeignFit
from pyport.study.intervals import unit_values
from pyport.study.metrics import METRICS, Predictions, all_scores
from pyport.study.problem import Problem, TrainingRows
from pyport.study.splits import Splitter
from pyport.study.table import Table
from pyport.study.tally import SplitScores
from pyport.threads import single_threaded_blas


class NamedModel(NamedTuple):
    name: str
    model: str | Classifier


@dataclass(frozen=True)
class Plan:
    """All that a worker needs to score a repeat."""

    problem: Problem
    test: Table | None  # Rows to score in place of the held-out ones, with their groups.
    models: list[NamedModel]
    sizes: list[int]
    judged_size: int
    metric: str

    @property
    def scored_table(self) -> Table:
        return self.problem.table if self.test is None else self.test

    @property
    def scored_groups(self) -> Ints | None:
        return self.problem.grouping.codes if self.test is None else self.test.groups


class Repeat(NamedTuple):
    by_size: list[SplitScores]  # By the plan's metric.
    judged: Floats  # (models, metrics): every score, at the judged size.


def score_repeat(plan: Plan, seed: int) -> Repeat:
    """Fit and score on the splits that `seed` draws."""
    table, metric = plan.problem.table, METRICS[plan.metric]
    splitter = Splitter(table.codes, plan.problem.grouping.codes, RandomStream(seed))
    category_counts = table.schema.category_counts
    by_size, judged = [], []
    with single_threaded_blas():  # As in a worker, so that the job count changes no rounding.
        for size in plan.sizes:
            split = splitter.split(size)
            rows = split.held_out if plan.test is None else np.arange(len(plan.test))
            training = TrainingRows(table, category_counts, split.training)
            new = training.encode(plan.scored_table.values, rows)
            truth = plan.scored_table.codes[rows]

            by_row = []
            for predictions in _predictions(plan, training, new, size, seed):
                by_row.append(metric.by_row(predictions, truth))
                if size == plan.judged_size:
                    judged.append(all_scores(predictions, truth))
            by_size.append(split_scores(by_row, rows, plan.scored_groups))
    return Repeat(by_size, np.array(judged))


def _predictions(
    plan: Plan, training: TrainingRows, new: Design, size: int, repeat_seed: int
) -> Iterator[Predictions]:
    """Each model's, with probabilities only where a score will need them."""
    choices_suffice = plan.metric == "error" and size != plan.judged_size
    seed = (repeat_seed + size) % 2**31
    event = plan.problem.positive
    for name, model in plan.models:
        if isinstance(model, str):
            rule = fit_model(model, training.set, seed).rule
            if choices_suffice:
                yield Predictions(rule.choices(new))
            else:
                yield Predictions.from_probabilities(rule.probabilities(new), event)
        else:
            fit = ForeignFit(name, model, plan.problem.table.classes, training.set, seed)
            yield Predictions(fit.choices(new)) if choices_suffice else fit.predictions(new, event)


def split_scores(by_row: list[Floats], rows: Ints, groups: Ints | None) -> SplitScores:
    """From each model's values on the scored `rows`, to a value for each row or group."""
    means = np.array([values.mean() for values in by_row])
    if groups is None:
        return SplitScores(rows, np.array(by_row, np.float32), means)
    scored_groups = groups[rows]
    by_group = [unit_values(values, scored_groups) for values in by_row]
    return SplitScores(np.unique(scored_groups), np.array(by_group, np.float32), means)
