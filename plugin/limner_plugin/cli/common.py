"""Options and output that several commands share."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from limner.core import printable
from limner.core.progress import Progress

T = TypeVar("T")

ConfigOption = Annotated[
    str | None, typer.Option("--config", metavar="FILE", help="A reward config file, or the name of a preset.")
]
RunOption = Annotated[Path | None, typer.Option("--run", metavar="DIR", help="Store every sample in this run log.")]
PathsArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...", help="Drawings (.js, .svg), replies (.md, .txt), pictures, folders or .jsonl rows."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object for each sample, in input order.")]
GroupSizeOption = Annotated[
    int | None, typer.Option(min=1, help="Samples for each prompt, if the host gave no steps. Default: the run's own.")
]
GroupsPerStepOption = Annotated[
    int | None, typer.Option(min=1, help="Prompts in each step, if the host gave no steps. Default: the run's own.")
]
SummaryOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def progress_bar(doing: str, quiet: bool) -> Progress:
    """A bar on standard error, if that is a terminal."""

    def show(items: Iterable[T], total: int | None, /) -> Iterable[T]:
        if quiet:
            return items
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        return track(items, doing, total, console=console, transient=True, disable=not console.is_terminal)

    return show


def print_json(row: Mapping[str, object]) -> None:
    print(json.dumps(row), flush=True)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Cells are shown as plain text: they can hold model output."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, header_style="bold", pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
