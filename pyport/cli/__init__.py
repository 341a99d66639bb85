"""The `pyport` command. Each subcommand loads its libraries only when it runs."""

import gc
import os
import sys
from typing import Any

import click

from pyport import __version__
from pyport.cli.compare import compare
from pyport.cli.notebook import notebook
from pyport.cli.predict import predict
from pyport.cli.train import train
from pyport.cli.verify import verify
from pyport.errors import PyportError
from pyport.text import printable


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (PyportError, MemoryError) as error:
            cause = error if isinstance(error, PyportError) else "out of memory: use less data"
            click.echo(f"Error: {printable(cause)}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:  # Click would exit with 1, which here means a difference from R.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)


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
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        main(prog_name="pyport")
    finally:
        gc.freeze()
