"""The plugin in a user's project."""

import json
import sys

import pytest

pytestmark = pytest.mark.live_r

TESTS = """
import numpy as np
import pytest
from pyport.errors import RError
from pyport.testing import assert_same

def test_noisy(R):
    R.source("main.R")
    rng = R.set_seed(7)
    x = np.array([0.1, 0.2])
    assert_same(x * 3 + rng.runif(2), R("noisy(x)", x=x))
    assert_same(rng, R.stream)

@pytest.mark.parametrize("code", ["c(NA, NaN, -0, Inf, 1 / 3)", "MASS::fractions(1); NA_real_"])
def test_odd_values(R, code):
    assert R(f"identical(x, {{{code}}}, num.eq = FALSE)", x=R(code))

def test_error(R, capsys):
    with pytest.raises(RError, match="on purpose"):
        R("cat('said'); stop('on purpose')")
    assert capsys.readouterr().out == "said"

@pytest.mark.live_r
def test_outside_data(R):
    assert R("nrow(iris)") == 150
"""
RECORDING = "r_recordings/tests/test_port.json"


@pytest.fixture(scope="module")
def first_recording():
    return {}


@pytest.fixture
def project(pytester, first_recording):
    """A recorded project."""
    pytester.makeini("[pytest]\naddopts = -p no:cacheprovider --import-mode=importlib")
    tests = pytester.mkdir("tests")
    (tests / "test_port.py").write_text(TESTS)
    (tests / "main.R").write_text('source("factor.R")\nnoisy <- function(x) x * k + runif(2)\n')
    (tests / "factor.R").write_text("k <- 3\n")
    recording = pytester.path / RECORDING
    if not first_recording:
        pytester.runpytest("--r-mode", "record").assert_outcomes(passed=5)
        first_recording["bytes"] = recording.read_bytes()
    recording.parent.mkdir(parents=True, exist_ok=True)
    recording.write_bytes(first_recording["bytes"])
    return pytester


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_what_is_stored(project):
    tests = json.loads((project.path / RECORDING).read_text())["tests"]
    assert len(tests) == 4
    assert "test_outside_data" not in tests
    [entry] = (entry for name, entry in tests.items() if "MASS" in name)
    assert list(entry["origin"]["packages"]) == ["MASS"]
    assert entry["origin"]["r"].startswith("4.")
    assert "LAPACK" in entry["origin"]["blas"]
    assert (
        '[null, "NaN", -0.0, "Inf", 0.3333333333333333]' in (project.path / RECORDING).read_text()
    )
    assert str(project.path) not in json.dumps(tests)


def test_replay_needs_no_r_and_no_rpy2(project):
    project.makeconftest("import sys; sys.modules['rpy2'] = sys.modules['rattler'] = None")
    result = project.runpytest_subprocess("--r-mode", "replay")
    result.assert_outcomes(passed=4, deselected=1)


def test_recording_again_under_xdist_changes_no_byte(project, first_recording):
    edit(project.path / RECORDING, '"test_error"', '"test_renamed"')
    project.runpytest_subprocess("--r-mode", "record", "-n", "2").assert_outcomes(passed=5)
    assert (project.path / RECORDING).read_bytes() == first_recording["bytes"]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("test_port.py", '"noisy(x)"', '"noisy(x) + 0"', "call 3 to R was recorded with other R"),
        ("test_port.py", "0.2]", "0.3]", "call 3 to R was recorded with another value of 'x'"),
        ("test_port.py", "set_seed(7)", "set_seed(8)", "call 2 to R was recorded with other R"),
        ("main.R", "x * k", "k * x", "call 1 to R read tests/main.R, which has changed"),
        ("factor.R", "3", "3L", "call 1 to R read tests/factor.R, which has changed"),
        ("test_port.py", "R.stream)", "R.stream); R('1')", "call 5 to R was never recorded"),
        ("test_port.py", "assert_same(rng, R.stream)", "", "call 4 to R is no longer made"),
    ],
)
def test_a_stale_recording_fails_with_the_remedy(project, file, old, new, cause):
    edit(project.path / "tests" / file, old, new)
    result = project.runpytest("--r-mode", "replay")
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"*stale: {cause}*", "*--r-mode record*"])


def test_other_line_ends_are_no_change(project):
    (project.path / "tests" / "factor.R").write_bytes(b"k <- 3\r\n")
    assert project.runpytest("--r-mode", "replay").ret == 0


def test_live_checks_the_questions_and_the_answers(project):
    edit(project.path / "tests" / "factor.R", "3", "3L")
    edit(project.path / RECORDING, "-0.0", "0.0")
    result = project.runpytest()
    result.assert_outcomes(passed=3, failed=2)
    result.stdout.fnmatch_lines(["*factor.R, which has changed*", "*has another answer in R*"])


def test_a_missing_recording_fails_and_an_unused_one_is_reported(project):
    edit(project.path / "tests" / "test_port.py", "def test_error", "def test_renamed")
    result = project.runpytest("--r-mode", "replay")
    result.assert_outcomes(passed=3, failed=1, deselected=1)
    result.stdout.fnmatch_lines(["*no recording*", "Found 1 unused*", "*test_port.py::test_error"])


@pytest.mark.parametrize("choice", [["-k", "noisy"], ["tests/test_port.py::test_noisy"]])
def test_recording_some_tests_keeps_the_others(project, first_recording, choice):
    assert project.runpytest("--r-mode", "record", *choice).ret == 0
    assert (project.path / RECORDING).read_bytes() == first_recording["bytes"]


def test_a_failed_test_keeps_its_recording(project, first_recording):
    edit(project.path / "tests" / "test_port.py", "x * 3", "x * 4")
    project.runpytest("--r-mode", "record").assert_outcomes(passed=4, failed=1)
    assert (project.path / RECORDING).read_bytes() == first_recording["bytes"]


def test_it_deletes_and_overwrites_only_its_own_files(project):
    (project.path / "tests" / "test_port.py").rename(project.path / "tests" / "test_moved.py")
    folder = project.path / "r_recordings" / "tests"
    for name in ("notes.json", "test_moved.json"):
        (folder / name).write_text("{}")
    result = project.runpytest("--r-mode", "record")
    result.stdout.fnmatch_lines(["*test_moved.json is not a recording*"])
    assert result.ret == 1
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "notes.json": "{}",
        "test_moved.json": "{}",
    }


def test_each_test_starts_clean_whatever_the_last_one_did(pytester):
    pytester.makepyfile("""
        CLEAN = '''list(ls(), search(), getOption("digits"), RNGkind(), runif(1), basename(getwd()),
                        Sys.getenv("MINE"), sink.number())'''
        seen = []

        def test_first(R):
            seen.append(repr(R(CLEAN)))
            R('''x <- 1; library(MASS); options(digits = 3); RNGkind("Knuth-TAOCP"); setwd("..")
                 Sys.setenv(MINE = 1); warning("careful"); sink(tempfile()); stop("on purpose")''')

        def test_after_an_error(R):
            assert repr(R(CLEAN)) == seen[0]

        def test_quitting(R):
            R("quit()")

        def test_after_quitting(R):
            assert repr(R(CLEAN)) == seen[0]
    """)
    result = pytester.runpytest("-W", "default")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["*R stopped: on purpose", "*Captured stderr*", "*careful"])
    assert not (pytester.path / "r_recordings").exists()


def test_settings_that_cannot_work_fail_with_the_cause(pytester):
    pytester.makepyfile("def test_one(R): R('1')")
    pytester.runpytest("-o", "r_home=absent").stdout.fnmatch_lines(["*absent holds no R*"])
    pytester.runpytest("-o", "r_packages=a/b").stdout.fnmatch_lines(["*not an R package*"])


def test_a_run_that_does_not_use_it_loads_no_numerical_library(pytester):
    pytester.makeconftest("""
        import sys

        def pytest_unconfigure():
            print("loaded:", sorted({"numpy", "pandas", "numba", "pyport"} & set(sys.modules)))
    """)
    pytester.makepyfile("def test_nothing_of_r(): assert True")
    result = pytester.run(sys.executable, "-m", "pytest", "-p", "no:hypothesispytest")
    result.stdout.fnmatch_lines(["loaded: [[]'pyport'[]]"])


def test_a_run_that_does_not_use_it_needs_nothing_that_old_pytests_lack(pytester):
    pytester.makepyfile(
        old_pytest="""
        import pytest

        for name in ("StashKey", "Parser", "Config", "CallInfo", "TestReport", "CollectReport"):
            delattr(pytest, name)
        marker = pytest.hookimpl

        def hookimpl(hookwrapper=False, optionalhook=False, tryfirst=False):  # As in pluggy 1.0.
            return marker(hookwrapper=hookwrapper, optionalhook=optionalhook, tryfirst=tryfirst)

        pytest.hookimpl = hookimpl
        """,
        test_other="def test_nothing_of_r(): assert True",
    )
    plugins = ["-p", "old_pytest", "-p", "pyport.testing.plugin"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        pytester.runpytest_subprocess(*plugins).assert_outcomes(passed=1)


PORT = {
    "pytest.ini": "[pytest]",
    "test_port.py": """
        import pytest
        from pyport.errors import ConversionError
        from pyport.testing import assert_same

        def scaled(x): return x * 3.0
        X = 0.1

        def test_port(R):
            y = scaled(X)
            assert_same(y + 1, R("y + 1", y=y), rtol=1e-12)
            assert_same(y, R("x * 3", x=X), rtol=1e-12)

        def test_exactly(R): assert_same(X, R("x", x=X))

        @pytest.mark.xfail(strict=True)
        def test_known_to_differ(R): assert_same(0, R("x", x=X))

        def test_refused_value(R):
            with pytest.raises(ConversionError):
                R("rawToChar(as.raw(255))")
    """,
}
AS_RECORDED = {
    "test_port": "passed",
    "test_exactly": "passed",
    "test_known_to_differ": "skipped",
    "test_refused_value": "passed",
}


@pytest.fixture
def port(user):
    user.write(PORT)
    assert user.run("record") == AS_RECORDED
    return user


def test_a_bug_in_the_port_is_not_blamed_on_the_recording(port):
    port.edit("test_port.py", "x * 3.0", "x * 4.0")
    live = port.run("live")["test_port"]
    assert "Python has 0.4" in live
    assert "stale" not in live
    assert "or the port has a bug" in port.run("replay")["test_port"]


def test_a_stale_recording_is_not_an_expected_failure_and_can_be_renewed(port):
    assert port.run("replay") == AS_RECORDED
    port.edit("test_port.py", "X = 0.1", "X = 0.2")
    for mode in ("replay", "live"):
        outcomes = port.run(mode)
        assert "stale" in outcomes["test_port"]
        assert "stale" in outcomes["test_known_to_differ"]
    port.run("record")
    assert port.run("replay") == AS_RECORDED


def test_inputs_that_differ_by_rounding_replay_within_the_tests_tolerance(port):
    port.edit("test_port.py", "X = 0.1", "X = 0.10000000000000002")
    assert port.run("live") == AS_RECORDED
    outcomes = port.run("replay")
    assert outcomes["test_port"] == "passed"
    assert "1 ulp apart" in outcomes["test_exactly"]
    assert "'x' differs by rounding" in outcomes["test_exactly"]
