"""The `limner` command. Each subcommand is the function `command` in the module of its name."""

import importlib
import sys
from typing import Annotated

from limner_plugin.cli.startup import import_numpy, loading

COMMANDS = (
    "doctor",
    "render",
    "score",
    "serve",
    "data",
    "train",
    "eval",
    "generate",
    "report",
    "view",
    "fit",
    "rescore",
    "audit",
    "plot",
    "export",
)


def main() -> None:
    with loading():
        import_numpy()
        import typer

        from limner.core.errors import errors_as_exit
        from limner.core.version import VERSION

        # Only the command that was asked for is imported, which keeps start-up short.
        names = [name for name in COMMANDS if sys.argv[1:2] == [name]] or COMMANDS
        commands = {name: importlib.import_module(f"{__name__}.{name}").command for name in names}
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback(invoke_without_command=True)
    def limner(version: Annotated[bool, typer.Option("--version", help="Print the release.")] = False) -> None:
        """Rewards that teach language models to paint with code."""
        if version:
            print(f"limner {VERSION}")
            raise typer.Exit

    for name, command in commands.items():
        app.command(name)(command)
    with errors_as_exit():
        app(prog_name="limner")
