"""The `limner` command. Each subcommand is the function `command` in the module of its name."""

import importlib
import sys

import typer

from limner.core.errors import errors_as_exit

COMMANDS = (
    "doctor",
    "render",
    "score",
    "serve",
    "data",
    "train",
    "eval",
    "view",
    "fit",
    "rescore",
    "audit",
    "plot",
    "export",
)


def main() -> None:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def limner() -> None:
        """Rewards that teach language models to paint with code."""

    # Only the command that was asked for is imported, which keeps start-up short.
    for name in [name for name in COMMANDS if sys.argv[1:2] == [name]] or COMMANDS:
        app.command(name)(importlib.import_module(f"{__name__}.{name}").command)
    with errors_as_exit():
        app(prog_name="limner")
