"""Repeated splits: every model at every size, on each draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from pyport import limits
from pyport.checks import Floats
from pyport.errors import InputError
from pyport.learners.design import Design
from pyport.learners.models import TrainingSet, fit_model
from pyport.progress import progress_bar
from pyport.rbase import RandomStream
from pyport.rbase.arguments import LARGEST_INTEGER
from pyport.study.data.pooling import encode
from pyport.study.data.problem import Problem
from pyport.study.validation.classifiers import FittedClassifier, ModelLike
from pyport.study.validation.intervals import RepeatedScores, SplitScores, split_scores
from pyport.study.validation.metrics import Metric, Predictions, all_scores
from pyport.study.validation.splits import Splitter
from pyport.threads import single_threaded_blas


@dataclass(frozen=True)
class Plan:
    """All that a worker needs to score a repeat."""

    problem: Problem
    test: Problem | None  # Rows to score in place of the held-out ones.
    models: list[tuple[str, ModelLike]]  # Each with its name.
    sizes: list[int]
    judged_size: int
    metric: Metric


class Resampled(NamedTuple):
    by_size: dict[int, RepeatedScores]  # By the plan's metric.
    judged: Floats  # (models, metrics): every mean score, at the judged size.


class _Repeat(NamedTuple):
    by_size: list[SplitScores]  # By the plan's metric.
    judged: Floats  # (models, metrics): every score, at the judged size.


def resample(plan: Plan, seeds: list[int], jobs: int | None) -> Resampled:
    """Run a repeat for each seed."""
    scored = plan.test or plan.problem
    cells = len(plan.sizes) * len(plan.models) * len(scored.table)
    limits.enforce(cells, limits.CELLS, "sizes times models times rows", "use fewer sizes")
    unit_count = scored.grouping.count or len(scored.table)
    sample = plan.metric.sample(scored.table.codes, scored.positive, scored.grouping.codes)
    by_size = {
        size: RepeatedScores(len(plan.models), unit_count, sample, size / len(plan.problem.table))
        for size in plan.sizes
    }

    backend, _ = get_active_backend()
    # joblib's multiprocessing backend can only hand over all of the results at once.
    return_as = "generator" if backend.supports_return_generator else "list"
    tasks = (delayed(_repeat)(plan, seed) for seed in seeds)
    judged = []
    # Repeats in threads would restore the BLAS limit out of order, so it is restored here too.
    with progress_bar(len(seeds), "repeat") as bar, single_threaded_blas():
        for repeat in Parallel(jobs, return_as=return_as)(tasks):
            for scores, split in zip(by_size.values(), repeat.by_size, strict=True):
                scores.add(split)
            judged.append(repeat.judged)
            bar.update()

    for size, scores in by_size.items():
        if len(scores.by_split) < 2:
            raise InputError(
                f"AUC needs more than one class among the scored rows, and training on {size:,} "
                "rows seldom leaves that: score more rows, or use another metric"
            )
    return Resampled(by_size, np.ma.masked_invalid(judged).mean(axis=0).filled(np.nan))


def _repeat(plan: Plan, seed: int) -> _Repeat:
    """Fit and score on the splits that `seed` draws."""
    table, scored = plan.problem.table, plan.test or plan.problem
    splitter = Splitter(table.codes, plan.problem.grouping.codes, RandomStream(seed))
    by_size, judged = [], []
    with single_threaded_blas():  # As in a worker, so that the job count changes no rounding.
        for size in plan.sizes:
            split = splitter.split(size)
            rows = split.held_out if plan.test is None else np.arange(len(scored.table))
            training, new = encode(table.take(split.training), scored.table.take(rows))
            by_row = []
            for predictions in _predictions(plan, training, new.design, size, seed):
                by_row.append(plan.metric.by_row(predictions, new.codes))
                if size == plan.judged_size:
                    judged.append(all_scores(predictions, new.codes))
            by_size.append(split_scores(by_row, rows, scored.grouping.codes))
    return _Repeat(by_size, np.array(judged))


def _predictions(
    plan: Plan, training: TrainingSet, new: Design, size: int, repeat_seed: int
) -> Iterator[Predictions]:
    """Each model's, with probabilities only where a score will need them."""
    choices_suffice = plan.metric.column == "error" and size != plan.judged_size
    seed = (repeat_seed + size) % (LARGEST_INTEGER + 1)
    event = plan.problem.positive
    for name, model in plan.models:
        if isinstance(model, str):
            rule = fit_model(model, training, seed).rule
            if choices_suffice:
                yield Predictions(rule.choices(new))
            else:
                yield Predictions.from_probabilities(rule.probabilities(new), event)
        else:
            fit = FittedClassifier(name, model, plan.problem.table.classes, training, seed)
            yield Predictions(fit.choices(new)) if choices_suffice else fit.predictions(new, event)
