import json

from pyport.parity.stages import GAUSSIAN_RESULTS, is_near_singular
from scripts.make_fixtures import generate
from tests.support import EXACT, ROOT, assert_same


def assert_alike(fresh, stored):
    if isinstance(stored, dict):
        assert fresh.keys() == stored.keys()
        # On a singular covariance, R's own answer depends on the BLAS and the platform.
        singular = "covariance" in stored and is_near_singular(stored["covariance"])
        for key in stored.keys() - (GAUSSIAN_RESULTS if singular else set()):
            assert_alike(fresh[key], stored[key])
    elif isinstance(stored, list) and isinstance(stored[0], dict | str):
        for pair in zip(fresh, stored, strict=True):
            assert_alike(*pair)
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
            assert_alike(json.loads(fresh[name]), json.loads(stored[name]))
