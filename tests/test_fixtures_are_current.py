import json

from scripts.make_fixtures import generate
from tests.support import EXACT, ROOT, assert_same

# On a singular covariance R's own answer depends on the platform.
UNSTABLE = {"replay_singular.json": {"densities", "bayesian_c0", "bayesian_error"}}


def assert_alike(fresh, stored, unstable):
    if isinstance(stored, dict):
        assert fresh.keys() == stored.keys()
        for key in stored.keys() - unstable:
            assert_alike(fresh[key], stored[key], unstable)
    elif isinstance(stored, list) and isinstance(stored[0], dict | str):
        for pair in zip(fresh, stored, strict=True):
            assert_alike(*pair, unstable)
    elif isinstance(stored, str):
        assert fresh == stored
    else:
        assert_same(fresh, stored)


def test_r_still_gives_the_fixtures(r_home, tmp_path):
    generate(r_home, tmp_path)
    fresh, stored = (
        {path.name: path.read_text() for path in folder.glob("*.json")}
        for folder in (tmp_path, ROOT / "fixtures")
    )
    assert fresh.keys() == stored.keys()
    for name in stored:
        if EXACT:
            assert fresh[name] == stored[name], f"{name} is out of date: run tox -e fixtures"
        elif name != "manifest.json":
            assert_alike(
                json.loads(fresh[name]), json.loads(stored[name]), UNSTABLE.get(name, set())
            )
