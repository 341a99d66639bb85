"""Pooling rare categories and scaling, both learnt from the training rows alone."""

from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from pyport.learners.models import HeldOut, TrainingSet
from pyport.study.data.table import Table
from pyport.text import listing

# A category is rare if it has a single row, or both fewer rows and a smaller share than these.
_FEW_ROWS = 5
_SMALL_SHARE = 0.01


def pool(training: Table, *others: Table) -> list[Table]:
    """The tables, with a pool in each column that has two rare categories or more in `training`.

    A category with no training row joins the pool, or counts as missing if there is none.
    """
    tables = [training, *others]
    columns = list(training.columns)
    categorical = [j for j, column in enumerate(columns) if column.categories is not None]
    if not categorical:
        return tables
    rare_below = max(2, min(_FEW_ROWS, _SMALL_SHARE * len(training)))
    pooled = [table.values.copy() for table in tables]
    for j in categorical:
        cells = training.values[j]
        counts = np.bincount(cells[~np.isnan(cells)].astype(np.int64), minlength=columns[j].count)
        is_rare = counts < rare_below
        # The last entry of `recoding` is for a category that only the test data have.
        if np.count_nonzero(counts[is_rare]) >= 2:
            columns[j], new_codes = columns[j].pool(is_rare)
            recoding = np.append(new_codes, new_codes.max())
        else:
            recoding = np.append(np.where(counts > 0, np.arange(len(counts)), np.nan), np.nan)
        for values in pooled:
            is_filled = ~np.isnan(values[j])
            values[j, is_filled] = recoding[values[j, is_filled].astype(np.int64)]
    schema = msgspec.structs.replace(training.schema, columns=columns)
    return [
        replace(table, schema=schema, values=values)
        for table, values in zip(tables, pooled, strict=True)
    ]


def pooling_remarks(pooled: Table) -> list[str]:
    """A remark on the columns that have a pool."""
    sizes = {column.name: len(column.pooled) for column in pooled.columns if column.pooled}
    what = f"{sum(sizes.values()):,} rare categories of {listing(sizes)}"
    return [f"Pooled {what}. A new value there joins the pool."] if sizes else []


def training_set(pooled: Table) -> TrainingSet:
    """The rows, scaled for the learners."""
    schema = pooled.schema
    return TrainingSet(pooled.values, schema.category_counts, pooled.codes, schema.names)


class Sides(NamedTuple):
    training: TrainingSet
    scored: HeldOut


def encode(training: Table, scored: Table) -> Sides:
    """Both sides of a split, pooled and scaled by what the training side shows."""
    training, scored = pool(training, scored)
    scaled = training_set(training)
    return Sides(scaled, HeldOut(scaled.scaling.encode(scored.values), scored.codes))
