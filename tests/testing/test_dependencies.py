"""A recording knows what R depended on, or is not made."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import zipfile

import pytest

from pyport.bridge.server import RServer
from pyport.bridge.wire import Request
from pyport.testing.recordings.dependencies import watcher_code

pytestmark = pytest.mark.live_r

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="It needs links and devices.")
RECORDING = "project/r_recordings/tests/test_port.json"


def write_project(user, calls, ini=""):
    """A test for each call, in which HERE is the test's folder."""
    tests = [f"def test_{name}(R, tmp_path):\n    {call}\n" for name, call in calls.items()]
    header = "import pytest\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
    user.write(
        {
            "project/pytest.ini": f"[pytest]\n{ini}",
            "project/tests/test_port.py": "\n".join([header, *tests]).encode(),
        }
    )


def in_r(codes):
    return {name: f"R({code!r})" for name, code in codes.items()}


def lacking(outcomes, words):
    return {name: outcome for name, outcome in outcomes.items() if words not in outcome}


def zipped(text):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("x", text)
    return archive.getvalue()


def data(n):
    line = f"{n}\n".encode()
    inside = {
        "x": line,
        "x.bz2": bz2.compress(line),
        "x.xz": lzma.compress(line),
        "x.gz": gzip.compress(line),
        "x.zip": zipped(line),
        "x.dcf": b"a: " + line,
        "x.bin": b"a\r\nb" if n == 1 else b"a\nb",
        "data/set.R": b"set <- " + line,
        "edited/x": line,
        f"grown/{n}": b"",
        f"deep/er/{n}": b"",
        f"hidden/.{n}": b"",
        f"new{n}/x": b"",
    }
    outside = {"original.R": line, "x.csv": line}
    return {f"project/tests/{name}": contents for name, contents in inside.items()} | outside


READS = in_r(
    {
        "bzfile": "readLines(bzfile('x.bz2'))",
        "xzfile": "readLines(xzfile('x.xz'))",
        "gzcon": "readLines(gzcon(file('x.gz', 'rb')))",
        "unz": "readLines(unz('x.zip', 'x'))",
        "unzip": "readLines(unzip('x.zip', exdir = tempdir()))",
        "unzip_list": "unzip('x.zip', list = TRUE)$Name",
        "copy": "file.copy('x', f <- tempfile()); readLines(f)",
        "copy_folder": "file.copy('edited', tempdir(), recursive = TRUE)",
        "append": "file.append(f <- tempfile(), 'x'); readLines(f)",
        "address": "readLines(paste0('file://', getwd(), '/x'))",
        "url": "readLines(url(paste0('file://', getwd(), '/x')))",
        "line_ends": "readBin('x.bin', 'integer', 9, size = 1)",
        "size": "file.size('x.bin')",
        "checksum": "tools::md5sum('x')",
        "scan": "scan('x', quiet = TRUE)",
        "dcf": "read.dcf('x.dcf')",
        "dget": "dget('x')",
        "data": "data(set); set",
        "setwd": "setwd('edited'); readLines('x')",
        "renamed_function": "open_it <- base::file; readLines(do.call(open_it, list('x')))",
        "argument_of_library": "library(c(readLines('x'), 'MASS')[2], character.only = TRUE)",
        "list_files": "list.files('grown')",
        "list_recursively": "dir('deep', recursive = TRUE)",
        "list_hidden": "list.files('hidden', all.files = TRUE)",
        "list_dirs": "list.dirs(recursive = FALSE)",
        "glob": "Sys.glob('d*/er/*')",
        "file_exists": "file.exists('new2/x')",
        "dir_exists": "dir.exists('new2')",
        "failed_read": "inherits(try(suppressWarnings(readLines('new2/x')), TRUE), 'try-error')",
        "script_outside": "source('../../original.R')$value",
        "csv_outside": "read.csv(normalizePath('../../x.csv'), header = FALSE)",
        "variable": "Sys.getenv('NBOOT')",
        "variable_now_set": "Sys.getenv('NEW', 'default')",
        "variables_by_sapply": "sapply(c('NBOOT', 'OTHER'), Sys.getenv)",
    }
) | {
    "source_outside": "R.source('../../original.R')",
    "folder_as_path": "R('list.files(p)', p=HERE / 'grown')",
    "file_in_a_path": "R('readLines(file.path(p, \"x\"))', p=HERE / 'edited')",
    "path_in_a_list": "R('length(p)', p={'a': [HERE / '../../x.csv']})",
    "path_as_text": "R('readLines(p)', p=str(HERE / 'x'))",
    "path_in_the_code": "R(f'readLines(\"{HERE.as_posix()}/x\")')",
    "temporary_file": "p = tmp_path / 't'; p.write_bytes((HERE / 'x').read_bytes()); "
    "R('readLines(p)', p=p.as_posix())",
}


def test_whatever_r_read_replays_elsewhere_until_it_changes(user, monkeypatch, tmp_path):
    write_project(user, READS)
    user.write(data(1))
    monkeypatch.setenv("NBOOT", "1")
    assert user.passes("record", "project") == len(READS)
    assert user.path.name not in (user.path / RECORDING).read_text(encoding="utf-8")

    moved = shutil.copytree(user.path, tmp_path / "moved")
    user.write(data(2))
    assert user.passes("replay", moved / "project") == len(READS)

    monkeypatch.setenv("NBOOT", "2")
    monkeypatch.setenv("NEW", "")
    assert lacking(user.run("replay", "project"), "which has changed") == {}


@POSIX
def test_a_link_that_points_elsewhere_is_a_change(user):
    write_project(user, {"text": "R('readLines(\"link\")')", "source": "R.source('link')"})
    user.write({"one": "1\n", "two": "2\n"})
    link = user.path / "project/tests/link"
    link.symlink_to(user.path / "one")
    user.passes("record", "project")
    link.unlink()
    link.symlink_to(user.path / "two")
    assert lacking(user.run("replay", "project"), "stale") == {}


def test_a_file_counts_for_as_long_as_its_connection(user):
    call = "p = HERE / 'x'; p.write_text('1'); R('con <- file(\"x\")'); R('scan(con, quiet = T)')"
    write_project(user, {"late": call})
    user.passes("record", "project")
    user.edit("project/tests/test_port.py", "R('scan", "p.write_text('2'); R('scan")
    assert "call 2 to R read tests/x" in user.run("replay", "project")["test_late"]


REFUSED = {
    "system": ("system('cat x', intern = TRUE)", "called system()"),
    "system2": ("try(system2('cat', 'x'))", "called system2()"),
    "pipe": ("readLines(pipe('cat x'))", "called pipe()"),
    "renviron": ("readRenviron('x')", "called readRenviron()"),
    "all_variables": ("Sys.getenv()[['PATH']]", "called Sys.getenv()"),
    "latin1_variable": (r"Sys.getenv('caf\xe9')", "not UTF-8"),
    "clock": ("Sys.Date()", "called Sys.time()"),
    "machine": ("Sys.info()[['user']]", "called Sys.info()"),
    "fork": ("parallel::mclapply(1:2, sqrt, mc.cores = 2)", "called "),
    "link": ("file.symlink(normalizePath('x'), tempfile())", "called file.symlink()"),
    "compiled_code": ("try(dyn.load('x'), silent = TRUE)", "called dyn.load()"),
    "download": ("try(download.file('file://x', tempfile(), 'libcurl'))", "called download.file()"),
    "write": ("write.csv(1, 'out.csv')", "wrote"),
    "write_unopened": ("con <- file('late'); writeLines('1', con); close(con)", "wrote"),
    "write_by_compiled_code": (
        "e1071::write.svm(e1071::svm(Species ~ ., iris, scale = FALSE), 'out.svm')",
        "wrote",
    ),
    "save": ("saveRDS(1, 'out.rds')", "wrote"),
    "figure": ("pdf('out.pdf'); plot(1); dev.off()", "wrote"),
    "folder": ("dir.create('made')", "wrote"),
    "remove": ("unlink('absent')", "wrote"),
    "leave_its_folder": ("cat(1, file = file.path(tempdir(), '..', 'x'))", "wrote"),
    "temporary_file": ("f <- tempfile(); cat(1, file = f); f", "gave the path of a file"),
    "scratch_variable": ("Sys.getenv('TMPDIR')", "gave the path of a file"),
    "package_file": ("system.file('DESCRIPTION', package = 'MASS')", "gave the path of a file"),
    "absolute": ("file.exists('/no/such/file')", "by an absolute path"),
    "other_library": (
        "dir.create(lib <- tempfile()); file.copy(find.package('MASS'), lib, recursive = TRUE); "
        "library(MASS, lib.loc = lib)",
        "loaded MASS from outside",
    ),
    "program_unseen": (
        ".Internal(system('awk \\'BEGIN { while (i++ < 1e5); }\\'', FALSE, 0, TRUE))",
        "ran another program",
    ),
    "quit": ("quit()", "quit or crashed"),
}


@POSIX
def test_what_cannot_be_followed_is_not_recorded(user):
    calls = in_r({name: code for name, (code, _) in REFUSED.items()})
    calls["swallowed"] = "with pytest.raises(BaseException): R('Sys.time()')"
    calls["output_path"] = "R('cat(1, file = p)', p=tmp_path / 'out')"
    write_project(user, calls)
    user.write({"project/tests/x": "A=1\n"})
    outcomes = user.run("record", "project")
    assert len(outcomes) == len(calls)
    assert lacking(outcomes, "cannot be recorded") == lacking(outcomes, "live_r") == {}
    assert [name for name, (_, why) in REFUSED.items() if why not in outcomes[f"test_{name}"]] == []
    assert not (user.path / RECORDING).exists()


EVERYDAY = {
    "model": "summary(glm(am ~ wt, binomial, mtcars))$coefficients",
    "package": "library(e1071); svm(Species ~ ., iris)$rho",
    "data": "data(Boston, package = 'MASS'); nrow(Boston)",
    "plot": "plot(1:3); pdf(tempfile()); hist(1:9)$counts",
    "scratch": "f <- tempfile(); saveRDS(1, f); save(f, file = f); load(f); unlink(f)",
    "dates": "format(as.POSIXct('2020-01-01', tz = 'Europe/Paris') + 1)",
    "classes": "setClass('A', representation(x = 'numeric')); new('A', x = 1)@x",
    "quiet": "sink(nullfile()); print(system.time(1)); sink(); tools::toTitleCase('a b')",
    "scratch_folder": "dir.create(d <- tempfile()); old <- setwd(d); cat(1, file = 'a'); "
    "setwd(old); unlink(d, recursive = TRUE)",
    "listing_the_root": "list.files('..', 'ini$')",
    "set_variable": "Sys.setenv(MINE = 1); Sys.getenv('MINE')",
    "bad_argument": "tryCatch(file(1), error = function(e) c(e$message, deparse(e$call)))",
    "error_in_argument": "tryCatch(file(stop('no')), error = function(e) deparse(e$call))",
    "frames": "f <- function() { n <<- sys.nframe(); 'x' }; file.exists(f()); n",
    "order": "seen <- NULL; say <- function(x) { seen <<- c(seen, x); x }; "
    "list.files(pattern = say('b$'), path = say('a')); seen",
    "stream": "file.exists(format(runif(1))); runif(1)",
    "visibility": "withVisible(setwd('.'))$visible",
}


def test_everyday_code_is_recorded_as_an_unwatched_r_answers_it(user):
    write_project(user, in_r(EVERYDAY))
    for mode in ("record", "live", "replay"):
        assert user.passes(mode, "project") == len(EVERYDAY)
        user.write({f"project/.hidden-by-{mode}": ""})


def test_a_routine_that_is_not_listed_refuses(R):
    """As one would that a later R adds."""
    server = RServer(R.server.installation, watcher_code().replace(" chartr ", " "))
    process = server.fresh(R.server.installation.home)
    process.ask(Request(".pyport$dependencies$start(); chartr('a', 'b', 'c')"))
    assert process.evaluate(".pyport$dependencies$report()$refused") == ["called chartr()"]
    process.close()
    server.close()


def test_no_path_and_no_variable_is_stored_yet_replay_gives_them(user, monkeypatch, tmp_path):
    user.write(
        {
            "project/pytest.ini": "[pytest]",
            "project/tests/test_port.py": """
                import os
                from pathlib import Path
                import pytest
                from pyport.errors import RError, RWarning

                def test_all_that_r_says(R, tmp_path, capsys):
                    here = Path(__file__).parent.as_posix()
                    mark = "\\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}.\\u203a"
                    said = f"{os.environ['TOKEN']} {here} {tmp_path.as_posix()}/a {mark}"
                    R("said <- paste(Sys.getenv('TOKEN'), getwd(), p, m)", p=tmp_path / "a", m=mark)
                    assert not R("file.exists(Sys.getenv('TOKEN'))")
                    assert R("setNames(list(said), said)") == {said: said}
                    with pytest.warns(RWarning) as warned, pytest.raises(RError) as stopped:
                        R("cat(said); message(said); warning(said); stop(said)")
                    assert str(warned[0].message) == said
                    assert str(stopped.value).endswith(said)
                    printed = capsys.readouterr()
                    assert printed.out == said
                    assert printed.err.startswith(f"{said}\\n")
            """,
        }
    )
    monkeypatch.setenv("TOKEN", "open-sesame")
    user.passes("record", "project")
    stored = (user.path / RECORDING).read_text(encoding="utf-8")
    assert "sesame" not in stored
    assert "pytest-" not in stored
    assert os.fspath(user.path.parents[1]) not in stored
    moved = shutil.copytree(user.path / "project", tmp_path / "moved")
    user.passes("replay", moved)
    user.passes("live", moved)


def test_a_setting_that_chooses_r_counts(user):
    write_project(user, {"one": "R('1')"})
    user.passes("record", "project")
    for name, value in {"r_blas": "openblas", "r_packages": "MASS==7.3-1", "r_home": "R"}.items():
        outcomes = user.run("replay", "project", "-o", f"{name}={value}")
        assert f"another setting of {name}" in outcomes["test_one"]


def test_live_allows_a_trial_of_another_r_but_not_a_lasting_change(user, R):
    setting = f"r_home={R.server.installation.home}"
    write_project(user, {"one": "R('1')"})
    user.passes("record", "project")
    user.passes("live", "project", "-o", setting)
    write_project(user, {"one": "R('1')"}, ini=setting)
    assert "another setting of r_home" in user.run("live", "project")["test_one"]
