"""Comparing a replay with r_reference/classifiers.R, stage by stage."""

from pathlib import Path

import numpy as np

from pyport import notebook
from pyport.parity.tolerance import ROUNDING
from tests.support import EXACT, ROOT, assert_same

CLASSIFIERS = ROOT / "r_reference" / "classifiers.R"
EXPERIMENT = Path(__file__).with_name("experiment.R")

_GAUSSIAN_RESULTS = ("densities", "bayesian_c0", "bayesian_error")


def source_experiment(R):
    R.source(CLASSIFIERS)
    R.source(EXPERIMENT)


def assert_replay_equals_r(R, train, test, seed=1, sample_kind="rejection", tables=None, **options):
    """Compare every stage, and return the replay. R reads `tables` as code, if they are given."""
    steps = []
    result = notebook.replay(
        train, test, seed, sample_kind=sample_kind, on_step=steps.append, **options
    )
    settings = {"eta": 0.01, "epsilon": 0.01, "tau_max": 1000}
    settings |= {name: options[name] for name in settings.keys() & options.keys()}
    settings |= {"c0": result.data.c0, "c1": result.data.c1}
    if tables is None:
        tables = "train, test"
        settings |= {"train": train, "test": test}

    R.set_seed(seed, sample_kind)
    sizes = result.errors["Train.len"].to_numpy()
    r = R(f"stages({tables}, sizes, c0, c1, eta, epsilon, tau_max)", sizes=sizes, **settings)
    assert_same(result.data.train.scaled, r["train"])
    assert_same(result.data.test.scaled, r["test"])
    for i, (step, theirs) in enumerate(zip(steps, r["steps"], strict=True)):
        ours = _stages(step)
        if not EXACT and _is_near_singular(step.gaussians.covariance):
            for stage in _GAUSSIAN_RESULTS:  # R's own depend on its BLAS here.
                del ours[stage], theirs[stage]
        assert_same(ours, theirs)
        assert_same(result.weights.iloc[i].to_numpy(), step.weights, exact=True)
        errors = np.array([step.size, step.bayesian_error, step.logistic_error])
        assert_same(result.errors.iloc[i].to_numpy(), errors, exact=True)
    return result


def _stages(step):
    bayesian_c0 = np.full(len(step.logistic_predicts_c0), np.nan)
    if step.bayesian.predicts_c0 is not None:
        bayesian_c0[:] = step.bayesian.predicts_c0
    return {
        "weights": step.weights,
        "random_seed": step.stream_after.random_seed[:6].astype(float),
        "logistic_c0": step.logistic_predicts_c0,
        "logistic_error": step.logistic_error,
        "priors": np.array(step.gaussians.priors),
        "means": step.gaussians.means,
        "covariance": step.gaussians.covariance,
        "densities": step.bayesian.densities,
        "bayesian_c0": bayesian_c0,
        "bayesian_error": step.bayesian_error,
    }


def _is_near_singular(covariance):
    if not np.isfinite(covariance).all():
        return True
    return np.linalg.cond(covariance) * 2.0**-52 > ROUNDING
