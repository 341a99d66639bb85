"""Comparing a replay with r_reference/classifiers.R, stage by stage."""

import numpy as np

from pyport import notebook
from pyport.parity.stages import BAYESIAN_RESULTS, is_near_singular, port_stages
from tests.support import EXACT, ROOT, assert_same

CLASSIFIERS = ROOT / "r_reference" / "classifiers.R"

# Six words tell two states of the stream apart, and keep the recordings small.
STAGES = """lapply(sizes, function(size) {
  stages <- stages_at(size)
  stages$random_seed <- head(stages$random_seed, 6)
  stages
})"""


def source_experiment(R):
    R.source(CLASSIFIERS)
    R.source(CLASSIFIERS.with_name("stages.R"))


def assert_replay_equals_r(R, train, test, seed=1, sample_kind="rejection", tables=None, **options):
    """Compare every stage, and return the replay. R reads `tables` as code, if they are given."""
    steps = []
    result = notebook.replay(
        train, test, seed, sample_kind=sample_kind, on_step=steps.append, **options
    )
    settings = {
        "c0": result.data.c0,
        "c1": result.data.c1,
        "eta": options.get("eta", 0.01),
        "epsilon": options.get("epsilon", 0.01),
        "tau.max": options.get("tau_max", 1000),
    }
    variables = {"settings": settings}
    if tables is None:
        tables = "train, test"
        variables |= {"train": train, "test": test}
    scaled = R(f"start_experiment({tables}, settings)", **variables)
    assert_same(result.data.train.scaled, scaled["train"])
    assert_same(result.data.test.scaled, scaled["test"])

    R.set_seed(seed, sample_kind)
    r_steps = R(STAGES, sizes=result.errors["Train.len"].to_numpy())
    for i, (step, theirs) in enumerate(zip(steps, r_steps, strict=True)):
        ours = port_stages(step)
        ours["random_seed"] = ours["random_seed"][:6]
        if not EXACT and is_near_singular(step.gaussians.covariance):
            for stage in BAYESIAN_RESULTS:  # R's own depend on its BLAS here.
                del ours[stage], theirs[stage]
        assert_same(ours, theirs)
        assert_same(result.weights.iloc[i].to_numpy(), step.weights, exact=True)
        errors = np.array([step.size, step.bayesian_error, step.logistic_error])
        assert_same(result.errors.iloc[i].to_numpy(), errors, exact=True)
    return result
