"""The line-for-line port equals both R and `replay`, in every branch of the notebook."""

import notebook_port
import numpy as np
import pandas as pd
import pytest

from pyport import example, notebook, rbase
from tests.support import assert_same

R_EXPERIMENT = """
train <- read.csv(train); y <- train$y; X <- scale(train[-ncol(train)])
test <- read.csv(test); test_y <- test$y; test_X <- scale(test[-ncol(test)])
t(sapply(sizes, function(n) {
  w <- logistic(X[1:n, ], y[1:n], n, 1, epsilon, eta, tau_max)
  wrong <- sum(predict(w, test_X, 1, -1) != test_y)
  c(n, bayesian(X[1:n, ], y[1:n], test_X, test_y, 1, -1), wrong / length(test_y), w)
}))
"""


def write_table(path, labels, gap, seed):
    noise = rbase.RandomStream(seed).runif(3 * len(labels), -2, 2).reshape(-1, 3)
    features = (noise + gap * np.array(labels)[:, None]).round(4)
    pd.DataFrame(features, columns=["a", "b", "c"]).assign(y=labels).to_csv(path, index=False)
    return path


@pytest.fixture
def checked_port(R):
    """Runs the port, compares it with the other two, and returns its errors and weights."""

    def run(train, test, sizes, **changes):
        settings = {"sizes": sizes, "tau_max": 1000, "eta": 0.01, "epsilon": 0.01} | changes
        errors, weights = notebook_port.experiment(train, test, seed=3, **settings)

        replay = notebook.replay(train, test, seed=3, **settings)
        assert_same(errors, replay.errors.to_numpy(), exact=True)
        assert_same(weights, replay.weights.to_numpy(), exact=True)

        R.source("../../r_reference/classifiers.R")
        R.set_seed(3)
        assert_same(
            np.hstack([errors, weights]), R(R_EXPERIMENT, train=train, test=test, **settings)
        )
        return errors, weights

    return run


def test_the_bundled_example(checked_port):
    checked_port(example.TRAIN, example.TEST, [5, 37, 500])


@pytest.mark.parametrize("lone_class", [1, -1])
def test_a_missing_class_and_a_class_of_one_row(checked_port, tmp_path, lone_class):
    labels = [-lone_class] * 6 + [lone_class] * 6
    train = write_table(tmp_path / "train.csv", labels, gap=1, seed=1)
    test = write_table(tmp_path / "test.csv", [1, -1] * 20, gap=1, seed=2)
    errors, _ = checked_port(train, test, [6, 7, 12], tau_max=30)
    assert np.isnan(errors[:, 1]).tolist() == [True, False, False]


def test_early_stops(checked_port, tmp_path):
    train = write_table(tmp_path / "train.csv", [1, -1] * 6, gap=4, seed=1)
    test = write_table(tmp_path / "test.csv", [1, -1] * 20, gap=4, seed=2)
    settings = {"sizes": [6, 9, 12], "eta": 0.9, "epsilon": 0.05}
    _, weights = checked_port(train, test, **settings)
    _, with_no_limit = notebook_port.experiment(train, test, seed=3, tau_max=5000, **settings)
    assert weights.tolist() == with_no_limit.tolist()
