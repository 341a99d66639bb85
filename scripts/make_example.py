"""Write the bundled synthetic example: python scripts/make_example.py"""

from statistics import NormalDist

import numpy as np
import pandas as pd

from pyport import example
from pyport.rbase import RandomStream

ROWS = 500
BAYES_ERROR = 0.014
SEED = 2019
MIXING = np.array([[1.5, 0.6], [0.0, 0.9]])
CENTRE = np.array([4.0, 2.0])


def draw(rng: RandomStream) -> pd.DataFrame:
    labels = rng.sample(np.repeat([1, -1], ROWS // 2))
    # Unit Gaussians this far either side of a boundary err at the chosen rate, however mixed.
    offset = NormalDist().inv_cdf(1 - BAYES_ERROR) * np.array([0.8, -0.6])
    points = (rng.rnorm(2 * ROWS).reshape(ROWS, 2) + labels[:, None] * offset) @ MIXING + CENTRE
    return pd.DataFrame(points.round(4), columns=["x1", "x2"]).assign(y=labels)


def tables() -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = RandomStream(SEED)
    return draw(rng), draw(rng)


if __name__ == "__main__":
    for table, path in zip(tables(), (example.TRAIN, example.TEST), strict=True):
        table.to_csv(path, index=False, lineterminator="\n")
