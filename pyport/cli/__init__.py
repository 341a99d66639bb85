"""The `pyport` command. Each subcommand loads its libraries only when it runs."""

import gc
import os
import sys
import warnings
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


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PyportError as error:
            _fail(ctx, error)
        except MemoryError:
            _fail(ctx, "out of memory: use fewer rows or columns")
        except KeyboardInterrupt:
            ctx.exit(130)
        except OSError as error:
            # Standard output may be what failed, and Python would flush it again on leaving.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):  # Click's status, 1, means a difference from R.
                ctx.exit(141)
            _fail(ctx, error)


def _fail(ctx: click.Context, cause: object) -> NoReturn:
    remark(f"Error: {cause}")
    ctx.exit(2)


@click.group(
    cls=_Commands,
    commands=[notebook, verify, compare, train, predict],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="pyport")
def main() -> None:
    """An R notebook's Bayesian and logistic classifiers, ported to the last bit.

    Without a data file, a command uses the bundled synthetic example.

    Exit status: 0 done, 1 verify found a difference, 2 bad input or no R.
    """


def run() -> None:
    """The console script."""
    # Scanning the libraries' long-lived objects for garbage would be a fifth of a short run.
    gc.set_threshold(500_000)
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")  # Those that Ctrl-C cancels.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        main(prog_name="pyport")
    finally:
        gc.freeze()
