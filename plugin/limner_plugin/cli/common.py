"""Options and output that several commands share."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from limner.config import Config
from limner.config.layers import merged
from limner.core import printable
from limner.core.progress import Progress
from limner.tasks import CAPTION_TASK

T = TypeVar("T")

ConfigOption = Annotated[
    str | None, typer.Option("--config", metavar="FILE", help="A reward config file, or the name of a preset.")
]
ExamplesOption = Annotated[
    Path | None,
    typer.Option("--examples", metavar="DIR", help="Drawings in the style to learn. The task is then draw."),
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
TrustOption = Annotated[
    bool, typer.Option("--trust-code", help="Run the code, and use the addresses and keys, that the run names.")
]
SummaryOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def load_config(source: Config | str | None, examples: Path | None = None) -> Config:
    config = Config.load(source)
    if examples is None:
        return config
    tasks = merged(config.tasks, {CAPTION_TASK: {"examples": str(examples.resolve())}})
    config = config.model_copy(update={"task": CAPTION_TASK, "tasks": tasks})
    print(config.build(CAPTION_TASK)[0].rows().briefing(), file=sys.stderr)
    return config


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


def print_claims(rows: Sequence[Mapping[str, bool]], shown: int = 12) -> None:
    """Say on standard error which parts of the prompts the reward checks, the commonest first."""
    for is_checked, heading in (True, "Checked"), (False, "Not checked"):
        counts = Counter(claim for row in rows for claim, checked in row.items() if checked == is_checked)
        listed = [
            f"{claim:.80}" + (f" ({count} rows)" if count > 1 else "") for claim, count in counts.most_common(shown)
        ]
        more = [f"and {len(counts) - shown} more"] if len(counts) > shown else []
        if counts:
            print(printable(f"{heading}: {'; '.join(listed + more)}"), file=sys.stderr)
