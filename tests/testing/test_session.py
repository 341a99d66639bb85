import numpy as np
import pytest

from pyport.errors import ConversionError, InputError, RError, RWarning
from pyport.rbase import RandomStream
from pyport.testing import Call, Placeholder, RSession, assert_same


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


def test_an_assignment_stays_even_if_it_changes_nothing(R):
    R("x <- 'older'; y <- 'older'")
    R("x <- sort(x); (function() y[1] <<- 1)()", x=[1.0, 3.0], y=[1.0, 2.0])
    assert R("c(x, y)").tolist() == [1, 3, 1, 2]


def test_code_runs_at_rs_top_level(R):
    assert R("sys.nframe()") == 0
    with pytest.raises(RError, match="no function to return from"):
        R("return(1); 2")


@pytest.mark.parametrize(
    "code",
    [
        "invisible(sum)",
        "(function() m <- lm(mpg ~ 1, data.frame(mpg = 1:3)))()",
        "hist(1:10)",
        "attach(list(a = 1))",
        r"invisible(c('caf\xe9', 'a'))",
    ],
)
def test_a_value_that_r_would_not_print_is_no_error_and_is_never_none(R, code):
    value = R(code)
    with pytest.raises(AssertionError):
        assert_same(None, value)


def test_a_value_that_r_would_print_must_cross(R):
    with pytest.raises(ConversionError, match="is a function"):
        R("sum")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("stop('on purpose')", "R stopped: on purpose$"),
        ("log('a')", r'in log\("a"\): non-numeric argument'),
        ("1 +* 2", r"unexpected '\*'"),
        ("stop(errorCondition(NA))", "R stopped: NA$"),
        ("list()[[1]]", "subscript out of bounds"),
        ("invokeRestart('abort')", "jumped to R's top level"),
        ("f <- function() f(); f()", "infinite recursion|C stack"),
        (r"stop('caf\xe9 noir')", "caf<e9> noir"),
        ("options(warn = 2); as.integer('a')", "converted from warning"),
    ],
)
def test_an_error_has_rs_message_and_r_goes_on(R, code, message):
    with pytest.raises(RError, match=message):
        R(code)
    assert R("1") == 1


def test_an_error_that_the_code_only_passes_on_does_not_stop_it(R, capsys):
    assert R("tryCatch(stop('told'), error = function(e) message(e)); 1") == 1
    assert "told" in capsys.readouterr().err
    with pytest.warns(RWarning, match="warned"):
        assert R("tryCatch(stop('warned'), error = function(e) warning(e)); 2") == 2
    with pytest.raises(RError, match="in a handler"):
        R("withCallingHandlers(message(1), message = function(m) stop('in a handler')); 3")


def test_output_and_warnings_reach_python(R, capsys):
    with pytest.warns(RWarning, match="careful") as caught:
        R("cat('said\\033\\n'); warning('careful')")
    assert capsys.readouterr() == ("said\\x1b\n", "R warning: careful\n")
    assert caught[0].filename == __file__


@pytest.mark.live_r
def test_r_may_say_what_is_not_utf_8(R, capsys):
    with pytest.warns(RWarning, match="w<e9>"):
        assert R(r"cat('o\xe9 é'); message('m\xe9'); warning('w\xe9'); 1") == 1
    assert capsys.readouterr() == (r"o\xe9 é", "m\\xe9\nR warning: w<e9>\n")


def test_streams_pass_both_ways(R):
    rng = R.set_seed(7, "rounding")
    assert_same(rng.sample(5), R("sample(5)"))
    R("rgamma(3, 2)")
    rng = R.stream
    rng.runif(1000)
    R.stream = rng
    assert_same(rng.sample(9), R("sample(9)"))


@pytest.mark.filterwarnings("ignore:.*non-uniform 'Rounding' sampler")
def test_set_seed_keeps_what_the_script_chose(R):
    R("RNGversion('3.5.0')")
    alone = R("set.seed(7); sample(100)")
    assert_same(R.set_seed(7).sample(100), alone)
    assert_same(alone, R("sample(100)"))
    assert_same(R.set_seed(7, "rejection").sample(100), R("sample(100)"))
    assert R("RNGkind()[3]") == "Rejection"
    R("RNGkind(normal.kind = 'Box-Muller')")
    with pytest.raises(InputError, match="Box-Muller"):
        R.set_seed(7)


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
    assert isinstance(outer.arguments.pop("f"), Placeholder)
    assert isinstance(inner.arguments.pop("f"), Placeholder)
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


@pytest.mark.parametrize(
    ("function", "call", "arguments"),
    [
        ("function(n, z = runif(1)) z", "f(stop('unused'))", {"z": 0.2655086631421}),
        ("function(by = 2) { if (missing(by)) by <- 3; by }", "f()", {}),
        ("function(x, w = 1 + 1) { x[1] <- 0; w[1] <- x; w }", "f(2 + 2)", {"x": 4, "w": 2}),
        ("function(w = 1 + 1) { if (missing(w)) w[1] <- 0; w }", "f()", {}),
        ("function(x, ...) UseMethod('f')", "f(1 + 1, k = 1 + 2, u = stop())", {"x": 2, "k": 3}),
        ("function(...) ..2", "f(a = stop(), b = 1 + 2, )", {"b": 3}),
        ("function(x) deparse(substitute(x))", "f(a + b)", {}),
        ("function(x) { s <- substitute(x); x[1] <- 0; deparse(s) }", "f(1 + 1)", {"x": 2}),
        ("function(a, b) deparse(match.call())", "f(b = u, 1)", {"a": 1}),
        ("function() parent.frame()$own", "(function(own) f())(5)", {}),
        ("function(a) missing(a)", "(function(b) f(b))()", {}),
        ("function(a) paste(ls(all.names = TRUE), nargs())", "f(NULL)", {"a": None}),
        ("function(x) { on.exit(cat('')); return(x); 0 }", "f(1 + 1)", {"x": 2}),
        ("function(m = 'all') match.arg(m)", "f()", {"m": "all"}),
        ("function() invisible(1)", "as.numeric(!withVisible(f())$visible)", {}),
    ],
)
def test_trace_changes_nothing_and_reports_only_what_was_used(R, function, call, arguments):
    R(f"f <- {function}; f.default <- function(x, k, u) x * k")
    code = f"set.seed(1); seen <- list({call}, runif(1))"
    R(code)
    alone = R("seen")
    [traced] = R.trace("f", code)
    assert R("seen") == alone
    assert traced.value == alone[0]
    assert traced.arguments == arguments


def test_trace_follows_a_function_that_the_code_defines_anew(R):
    R("f <- function() 1")
    calls = R.trace("f", "f(); f <- function() stop(); try(f(), TRUE); f <- function() 2; f()")
    assert [call.value for call in calls] == [1, 2]
    assert R("body(f)") == 2


def test_trace_sees_primitives_and_s4_generics_but_not_rs_syntax(R):
    R("""
        setGeneric("area", function(side) standardGeneric("area"))
        setMethod("area", "numeric", function(side) side^2)
    """)
    assert R.trace("area", "area(1 + 2)") == [Call({"side": 3}, 9)]
    assert R.trace("log", "log(x = 8, base = 2)") == [Call({"x": 8, "base": 2}, 3)]
    assert R("ls()") == "area"
    with pytest.raises(RError, match="cannot be traced"):
        R.trace("quote", "quote(a)")


@pytest.mark.live_r
def test_outside_pytest(tmp_path, monkeypatch, capsys):
    (tmp_path / "a b.R").write_text("message('é'); half <- function(x) x / 2", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    with RSession() as R:
        R.source("a b.R")
        R("source('a b.R', encoding = 'UTF-8')")
        R("library(MASS)")
        assert R("plot(1)") is None
        assert_same(np.array([0.5, 1]), R("plot(1); half(x)", x=[1, 2]))
        with pytest.raises(InputError, match=r"cannot source absent\.R"):
            R.source("absent.R")
        with pytest.raises(RError, match="quit or crashed\nlast words"):
            R("cat('last words'); quit('no')")
        with pytest.raises(RError, match="has ended"):
            R("1")
    assert capsys.readouterr() == ("", "é\né\n")
    assert [path.name for path in tmp_path.iterdir()] == ["a b.R"]
