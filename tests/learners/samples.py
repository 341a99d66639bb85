"""Tables as the learners take them."""

import numpy as np
import pandas as pd

from pyport.learners.models import TrainingSet


def mixed(rows, numbers, categories, classes=2, missing=0.0, seed=0):
    """Values, category counts and codes. Every column tells a little about the class."""
    rng = np.random.default_rng(seed)
    codes = np.arange(rows) % classes
    columns = [5 + 3 * rng.normal(size=rows) + codes for _ in range(numbers)]
    for count in categories:
        nudged = rng.random(rows) < 0.2
        columns.insert(
            len(columns) // 2, np.where(nudged, codes % count, rng.integers(count, size=rows))
        )
    counts = [0 if column.dtype.kind == "f" else int(column.max()) + 1 for column in columns]
    values = np.array(columns, float)
    values[rng.random(values.shape) < missing] = np.nan
    return values, counts, codes


def training_set(values, counts, codes):
    return TrainingSet(
        np.asarray(values, float), counts, codes, [f"c{j}" for j in range(len(counts))]
    )


def of_matrix(X, codes):
    return training_set(np.transpose(X), [0] * np.shape(X)[1], np.asarray(codes))


def as_frame(values, counts):
    """For R, where the categories arrive as factors."""
    return pd.DataFrame(
        {
            f"c{j}": pd.Categorical.from_codes(
                np.nan_to_num(column, nan=-1).astype(int), [f"k{k}" for k in range(count)]
            )
            if count
            else column
            for j, (column, count) in enumerate(zip(values, counts, strict=True))
        }
    )
