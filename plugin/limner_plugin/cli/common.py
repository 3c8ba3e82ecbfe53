"""Options and output that several commands share."""

import asyncio
import json
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

T = TypeVar("T")
R = TypeVar("R")

ConfigOption = Annotated[
    str | None, typer.Option("--config", metavar="FILE", help="A reward config file, or the name of a preset.")
]
RunOption = Annotated[Path | None, typer.Option("--run", metavar="DIR", help="Store every sample in this run log.")]
PathsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Sketches (.js), replies (.md, .txt), folders of those, or .jsonl rows."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object for each sample, in input order.")]
GroupSizeOption = Annotated[int, typer.Option(min=1, help="Samples for each prompt, if the host gave no steps.")]
GroupsPerStepOption = Annotated[int, typer.Option(min=1, help="Prompts in each step, if the host gave no steps.")]
SummaryOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

AHEAD = 256
"""Samples started before the oldest unfinished one must be done."""


async def each(
    items: Sequence[T], work: Callable[[T], Awaitable[R]], show: Callable[[T, R], None], quiet: bool, doing: str
) -> None:
    """Work on many items at once, and show each result in input order."""
    console = Console(stderr=True)
    running: deque[tuple[T, asyncio.Future[R]]] = deque()
    with Progress(console=console, transient=True, disable=quiet or not console.is_terminal) as progress:
        bar = progress.add_task(doing, total=len(items))
        try:
            for index, item in enumerate(items, 1):
                running.append((item, asyncio.ensure_future(work(item))))
                running[-1][1].add_done_callback(lambda _: progress.advance(bar))
                while running and (len(running) >= AHEAD or index == len(items)):
                    show(running[0][0], await running[0][1])
                    running.popleft()
        finally:
            for _, future in running:
                future.cancel()
            await asyncio.gather(*(future for _, future in running), return_exceptions=True)


def print_json(row: Mapping[str, object]) -> None:
    print(json.dumps(row), flush=True)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Cells are shown as plain text: they can hold model output."""
    table = Table(box=None, header_style="bold", pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text("".join(c if c.isprintable() else " " for c in cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
