import numpy as np
import pytest

from pyport.errors import InputError, RError, RWarning
from pyport.rbase import RandomStream
from pyport.testing import RSession, assert_same


def test_code_as_people_type_it(R):
    assert R("1 + 1  # A trailing comment.") == 2
    assert R("") is None
    assert R("double <- function(x) 2 * x") is None
    assert R("x <- double(3)\nx + 1") == 7


def test_variables_last_for_one_call(R):
    R("x <- 'mine'; global_x <- function() x")
    assert R("global_x()", x=1, y=2) == 1
    assert R("list(x, exists('y'))") == ["mine", False]
    R("y <- y + 1", y=2)
    assert R("y") == 3


def test_a_value_that_r_would_not_print_need_not_cross(R):
    assert R("invisible(sum)") is None


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("stop('on purpose')", "R stopped: on purpose$"),
        ("log('a')", r'in log\("a"\): non-numeric argument'),
        ("1 +* 2", r"unexpected '\*'"),
        ("options(warn = 2); as.integer('a')", "converted from warning"),
    ],
)
def test_an_error_has_rs_message_and_r_goes_on(R, code, message):
    with pytest.raises(RError, match=message):
        R(code)
    assert R("1") == 1


def test_output_and_warnings_reach_python(R, capsys):
    with pytest.warns(RWarning, match="careful") as caught:
        R("cat('said\\033\\n'); warning('careful')")
    assert capsys.readouterr() == ("said\\x1b\n", "R warning: careful\n")
    assert caught[0].filename == __file__


def test_streams_pass_both_ways(R):
    rng = R.set_seed(7, "rounding")
    assert_same(rng.sample(5), R("sample(5)"))
    R("rgamma(3, 2)")
    rng = R.stream
    rng.runif(1000)
    R.stream = rng
    assert_same(rng.sample(9), R("sample(9)"))


def test_a_stream_may_hold_the_word_that_r_shows_as_na(R):
    state = RandomStream(1).random_seed
    state[5] = -(2**31)
    R.stream = RandomStream.from_random_seed(state)
    assert R.stream.random_seed.tolist() == state.tolist()


def test_trace_gives_each_calls_arguments_as_they_were_passed(R):
    R("""
        shrink <- function(x, by = 2, f = identity, unused) { x <- f(x) / by; x }
        twice <- function(x) shrink(shrink(x), by = 4)
        factorial <- function(n) if (n < 2) 1 else n * factorial(n - 1)
    """)
    outer, inner = R.trace("shrink", "twice(x)", x=8.0)
    assert (outer.arguments, outer.value) == ({"x": 4, "by": 4}, 1)
    assert (inner.arguments, inner.value) == ({"x": 8, "by": 2}, 4)
    assert [call.value for call in R.trace("factorial", "factorial(3)")] == [6, 2, 1]
    assert R("names(formals(shrink))").tolist() == ["x", "by", "f", "unused"]


def test_trace_draws_nothing_and_sees_rs_own_functions(R):
    rng = R.set_seed(3)
    R("pick <- function(n, ignored) sample(n, 1)")
    calls = R.trace("pick", "pick(5, runif(1))")
    assert_same(rng.sample(5, 1), calls[0].value)
    assert_same(rng, R.stream)
    [call] = R.trace("runif", "runif(2, max = 3)")
    assert call.arguments == {"n": 2, "min": 0, "max": 3}
    with pytest.raises(RError, match=r"'absent' .* not found"):
        R.trace("absent", "1")


@pytest.mark.live_r
def test_outside_pytest(tmp_path, monkeypatch, capsys):
    (tmp_path / "a b.R").write_text("message('é'); half <- function(x) x / 2", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    with RSession() as R:
        R.source("a b.R")
        assert_same(np.array([0.5, 1]), R("plot(1); half(x)", x=[1, 2]))
        with pytest.raises(InputError, match=r"cannot source absent\.R"):
            R.source("absent.R")
        with pytest.raises(RError, match="quit or crashed\nlast words"):
            R("cat('last words'); quit('no')")
        with pytest.raises(RError, match="has ended"):
            R("1")
    assert capsys.readouterr() == ("", "é\n")
    assert [path.name for path in tmp_path.iterdir()] == ["a b.R"]
