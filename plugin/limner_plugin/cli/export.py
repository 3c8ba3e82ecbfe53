"""`limner export`."""

from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from limner_plugin.cli.common import SummaryOption, print_json
from limner_plugin.data import Source
from limner_plugin.export.layouts import Layout
from limner_plugin.export.writing import DEFAULT_MARGIN, Format, export


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run logs.")],
    kind: Annotated[
        Format,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="sft: the best samples. dpo: pairs from a group. files: the best pictures and their sources.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="PATH", help="A .jsonl or .parquet file, or a folder for files.")],
    layout: Annotated[
        Layout | None,
        typer.Option(case_sensitive=False, help="Whose loader will read it. Default: trl, or verl for sft in Parquet."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="For sft: the most samples for one prompt.")] = 1,
    min_reward: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The least reward of a chosen sample. Default for sft: its task's mean."),
    ] = None,
    margin: Annotated[
        float, typer.Option("--margin", "--min-margin", min=0, max=1, help="For dpo: the least difference in reward.")
    ] = DEFAULT_MARGIN,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Include samples from the trainer's evaluation.")
    ] = False,
    data: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="The run's rows, for their images and messages, if it does not hold them."),
    ] = None,
    task: Annotated[str | None, typer.Option(help="The task of rows in --data that name none.")] = None,
    json: SummaryOption = False,
) -> None:
    """Write a run's best samples as training data. Ratings overrule rewards."""
    sources = [Source(source=source, task=task) for source in data or ()]
    done = export(
        runs,
        kind,
        out,
        layout=layout,
        top=top,
        min_reward=min_reward,
        margin=margin,
        held_out=held_out,
        data=sources,
    )
    if json:
        print_json(asdict(done) | {"out": str(out), "images": done.images and str(done.images)})
        return
    print(f"Wrote {done.rows} {'pairs' if kind == 'dpo' else 'samples'}, chosen from {done.samples}, to {out}")
    if done.images:
        print(f"Their images are in {done.images}")
    if done.dataset_info:
        print(f"Add this to LLaMA-Factory's dataset_info.json: {dumps({out.stem: done.dataset_info})[1:-1]}")
    for reason, count in done.left_out.items():
        print(f"warning: {count} left out, because {reason}")
    if done.rebuilt:
        print(f"{done.rebuilt} prompts were rebuilt from the log. If their rows had images, name the rows with --data.")
