"""Recordings are never lost, and r_factory's are kept under their names."""

import json

import pytest

pytestmark = pytest.mark.live_r


def returning(number):
    return f"def test_{number}(R): assert R('{number}') == {number}"


def stored(user):
    return {
        path.relative_to(user.path).as_posix(): list(json.loads(path.read_bytes())["tests"])
        for path in user.path.rglob("*.json")
    }


def test_tests_outside_the_root_keep_their_own_recordings(user):
    user.write(
        {
            "ci/pytest.ini": "[pytest]",
            "tests/test_port.py": returning(1),
            "more/test_port.py": returning(2),
        }
    )
    user.passes("record", "-c", "ci/pytest.ini", "tests")
    user.passes("record", "-c", "ci/pytest.ini", "more")
    for choice in ("tests", "more", "tests/test_port.py", "more/test_port.py::test_2"):
        assert user.passes("replay", "-c", "ci/pytest.ini", choice) == 1
    assert sorted(stored(user)) == [
        "ci/r_recordings/more/test_port.json",
        "ci/r_recordings/tests/test_port.json",
    ]


def test_projects_that_share_a_folder_leave_each_other_alone(user):
    for number, project in enumerate("ab"):
        user.write(
            {
                f"{project}/pytest.ini": "[pytest]\nr_recordings = ../shared",
                f"{project}/test_same_name.py": returning(number),
                f"{project}/test_{project}.py": returning(number + 2),
            }
        )
        user.passes("record", project)
    assert user.passes("replay", "a") == user.passes("replay", "b") == 2

    (user.path / "b").rename(user.path / "not_checked_out")
    (user.path / "a/test_a.py").unlink()
    user.passes("record", "a")
    (user.path / "not_checked_out").rename(user.path / "b")
    assert user.passes("replay", "b") == 2
    assert len(stored(user)) == 3


def test_a_folder_of_recordings_that_is_moved_loses_nothing(user):
    user.write({"pytest.ini": "[pytest]", "tests/test_a.py": returning(1)})
    user.passes("record")
    (user.path / "r_recordings").rename(user.path / "tests/answers")
    user.write({"pytest.ini": "[pytest]\nr_recordings = tests/answers", "test_b.py": returning(2)})
    user.passes("record", "test_b.py")
    assert user.passes("replay") == 2


def test_only_what_the_run_shows_to_be_unused_is_removed(user):
    tests = """
        import pytest
        class TestSome:
            @pytest.mark.parametrize("n", [1])
            def test_in_a_class(self, R, n): R("1")
        def test_skipped(R): R("1")
        def test_private(R): R("1")
        def test_renamed(R): R("1")
    """
    user.write({"pytest.ini": "[pytest]", "test_port.py": tests})
    user.passes("record")
    user.edit("test_port.py", "def test_skipped", "@pytest.mark.skip\ndef test_skipped")
    user.edit("test_port.py", "def test_private", "@pytest.mark.live_r\ndef test_private")
    user.edit("test_port.py", "test_renamed(R): R(", "test_new(R): str(")
    user.edit("test_port.py", '"n", [1]', '"typo", [1]')
    user.run("record", "--continue-on-collection-errors")
    kept = ["TestSome::test_in_a_class[1]", "test_renamed", "test_skipped"]
    assert stored(user) == {"r_recordings/test_port.json": kept}
    user.edit("test_port.py", '"typo"', '"n"')
    user.run("record")
    kept.remove("test_renamed")
    assert stored(user) == {"r_recordings/test_port.json": kept}


FITS = {
    "pytest.ini": "[pytest]",
    "conftest.py": """
        import pytest

        @pytest.fixture(scope="session")
        def fit(r_factory):
            with r_factory("fit") as R:
                R.source("fit.R")
                return R("fit")
    """,
    "fit.R": "fit <- lm(mpg ~ wt, mtcars)",
    "deeper/test_port.py": """
        import pytest

        @pytest.fixture(scope="module", params=[1, 2])
        def draw(r_factory, request):
            with r_factory(f"draw {request.param}") as R:
                R.set_seed(request.param)
                yield R("runif(1)")

        @pytest.mark.live_r
        def test_live(fit): assert fit["rank"] == 2
        def test_rank(fit, R): assert fit["rank"] == R("2")
        def test_class(fit): assert fit.r_class == ["lm"]
        @pytest.mark.xfail
        def test_expected_to_fail(fit): assert fit["rank"] == 3
        def test_draw(draw): assert 0 < draw < 0.3
    """,
}
STORED_FITS = {
    "r_recordings/conftest.json": ["r_factory fit"],
    "r_recordings/deeper/test_port.json": ["r_factory draw 1", "r_factory draw 2", "test_rank"],
}


def test_a_factorys_recording_serves_any_choice_of_tests(user):
    user.write(FITS)
    user.run("record")
    assert stored(user) == STORED_FITS
    user.passes("record", "-k", "test_rank")
    assert stored(user) == STORED_FITS
    for mode in ("replay", "live"):
        assert user.passes(mode, "-k", "class or draw") == 3

    user.write({"fit.R": "fit <- lm(mpg ~ hp, mtcars)"})
    outcomes = user.run("replay", "-k", "not draw")
    assert ["read fit.R" in outcome for outcome in outcomes.values()] == [True] * 3
    assert "read fit.R" in user.run("live", "-k", "class")["test_class"]


def test_a_factory_records_and_replays_under_xdist(user, pytester):
    user.write(FITS)
    pytester.runpytest_subprocess("--r-mode=record", "-n2").assert_outcomes(passed=5, xfailed=1)
    assert stored(user) == STORED_FITS
    pytester.runpytest_subprocess("--r-mode=replay", "-n2").assert_outcomes(passed=4, xfailed=1)


def test_a_factory_that_cannot_be_replayed_is_refused(user, capsys):
    tests = """
        import pytest

        @pytest.fixture(scope="module")
        def shared(r_factory):
            with r_factory("shared") as R:
                yield R

        @pytest.fixture(params=[1, 2])
        def number(r_factory, request):
            with r_factory("number") as R:
                return R("x", x=request.param)

        def test_shared(shared): shared("1")
        def test_number(number): assert number
    """
    user.write({"pytest.ini": "[pytest]", "test_port.py": tests})
    assert "only until its fixture" in user.run("record", "-k", "shared")["test_shared"]
    user.run("record", "-k", "number")
    assert user.status == 1
    assert "give each use a name of its own" in capsys.readouterr().out
    assert stored(user) == {}


def test_a_factory_stores_nothing_for_live_tests_and_goes_with_its_name(user):
    tests = """
        import pytest

        @pytest.fixture
        def number(r_factory):
            with r_factory("first") as R:
                return R("1")

        def test_number(number): assert number == 1
    """
    user.write({"pytest.ini": "[pytest]", "test_port.py": tests})
    user.passes("record")
    user.edit("test_port.py", '"first"', '"second"')
    user.edit("test_port.py", "def test_", "@pytest.mark.live_r\ndef test_")
    user.passes("record")
    assert stored(user) == {}
