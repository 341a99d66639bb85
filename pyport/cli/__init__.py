"""The `pyport` command. Each subcommand loads its libraries only when it runs."""

import errno
import gc
import io
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from pyport import __version__
from pyport.cli.compare import compare
from pyport.cli.notebook import notebook
from pyport.cli.predict import predict
from pyport.cli.terminal import remark
from pyport.cli.train import train
from pyport.cli.verify import verify
from pyport.errors import PyportError

# Exit statuses. 1 is kept for a difference from R, though Click and Python use it for any failure.
_BAD_INPUT = 2
_UNEXPECTED = 70  # EX_SOFTWARE.
_INTERRUPTED = 130  # As a shell reports SIGINT.
_CLOSED_PIPE = 141  # As a shell reports SIGPIPE.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _failures_as_statuses():  # --help and --version print here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_as_statuses():
            return super().invoke(ctx)


@contextmanager
def _failures_as_statuses() -> Iterator[None]:
    try:
        yield
    except click.exceptions.Exit:
        raise
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        _stop(_BAD_INPUT)
    except PyportError as error:
        _stop(_BAD_INPUT, f"Error: {error}")
    except MemoryError:
        _stop(_BAD_INPUT, "Error: out of memory: use fewer rows or columns")
    except (KeyboardInterrupt, click.Abort):
        _stop(_INTERRUPTED)
    except OSError as error:
        if _is_closed_pipe(error):
            _stop(_CLOSED_PIPE)
        _stop(_BAD_INPUT, f"Error: {error}")
    except Exception:
        trace = traceback.format_exc().splitlines()
        _stop(_UNEXPECTED, *trace, "Error: pyport failed unexpectedly. Please report the above.")


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None  # With a name, it is a name that Windows does not allow.
    return isinstance(error, BrokenPipeError)


def _stop(status: int, *message: str) -> NoReturn:
    with suppress(OSError):
        remark(*message)
    for stream in filter(None, [sys.stdout, sys.stderr]):
        try:
            stream.flush()
        except OSError:  # Python would try again on leaving, complain, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise click.exceptions.Exit(status)


@click.group(
    cls=_Commands,
    commands=[notebook, verify, compare, train, predict],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="pyport")
def main() -> None:
    """An R notebook's Bayesian and logistic classifiers, ported to the last bit.

    Without a data file, a command uses the bundled synthetic example.

    Exit status: 0 done, 1 verify found a difference, 2 bad input or no R, 70 a fault in pyport.
    """


def run() -> None:
    """The console script."""
    # Scanning the libraries' long-lived objects for garbage would be a fifth of a short run.
    gc.set_threshold(500_000)
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")  # Those that Ctrl-C cancels.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main(prog_name="pyport")
    finally:
        gc.freeze()
