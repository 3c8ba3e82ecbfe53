"""`limner data`: a task's prompts or a user's file, checked and written for one host."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from limner.core import printable
from limner.tasks import CAPTION_TASK
from limner_plugin.cli.common import ConfigOption, ExamplesOption, load_config, print_claims
from limner_plugin.data import Prepared, Source, prepare
from limner_plugin.hosts.registry import HOST_NAMES, host_named

SHOWN_CAPTIONS = 50


def command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="TASK|FILE...", help="A task, a text, JSONL, JSON, CSV or Parquet file, or a folder."),
    ] = None,
    *,
    host: Annotated[str, typer.Option(help=f"The trainer: {', '.join(HOST_NAMES)}.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    model: Annotated[
        str | None, typer.Option(help="The policy, for its chat template and token counts. Default: Qwen's format.")
    ] = None,
    max_prompt_tokens: Annotated[
        int | None, typer.Option(min=1, help="Refuse a longer prompt, images expanded. Needs --model.")
    ] = None,
    max_image_side: Annotated[int | None, typer.Option(min=1, help="Scale larger images down to this.")] = None,
    task: Annotated[str | None, typer.Option(help="The task of rows that name none.")] = None,
    prompt: Annotated[str | None, typer.Option(help="The prompt of rows that have none.")] = None,
    medium: Annotated[str | None, typer.Option(help="svg or p5, for rows of draw and copy that name none.")] = None,
    place_images: Annotated[
        bool, typer.Option("--place-images", help="Put the images first in prompts with no <image> marker.")
    ] = False,
    rows: Annotated[int | None, typer.Option(min=1, help="Shuffle and repeat to exactly this many rows.")] = None,
    prompts_per_step: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="For TRL: keep rows with images in steps of their own, so that every GPU of a sharded model runs the "
            "vision tower or none does.",
        ),
    ] = None,
    config: ConfigOption = None,
    examples: ExamplesOption = None,
) -> None:
    """Check prompts and images, and write them as a host needs them.

    A faulty row is reported with its file and number, and leaves any earlier
    dataset as it was.
    """
    trainer = host_named(host)
    prepared = prepare(
        *(
            Source(source=source, task=task, medium=medium, prompt=prompt, place_images=place_images)
            for source in sources or ([CAPTION_TASK] if examples else [])
        ),
        host=host,
        out=out,
        config=load_config(config, examples),
        model=model,
        max_prompt_tokens=max_prompt_tokens,
        max_image_side=max_image_side,
        rows=rows,
        prompts_per_step=prompts_per_step,
    )
    print(f"Wrote {prepared.rows} rows of {', '.join(prepared.labels)} to {prepared.train}")
    _print_captions(prepared)
    print_claims(prepared.claims)
    if prepared.eval:
        print(f"Wrote the held-out rows to {prepared.eval}")
    if prepared.longest is not None:
        print(f"The longest prompt is {prepared.longest} tokens.")
    else:
        rendered = "prompts are in the format of Qwen3.5 and Qwen3.8, and " if trainer.renders_prompts else ""
        print(f"With no --model, {rendered}lengths were not checked.")
    flags = shlex.join(trainer.syntax.write(prepared.settings))
    print(trainer.data_usage.format(name=trainer.name, flags=flags, settings=prepared.settings))


def _print_captions(prepared: Prepared) -> None:
    """Each caption with its claims, on standard error."""
    rows = zip(prepared.checked_rows, prepared.claims, strict=True)
    captions = {str(row.label["caption"]): claims for row, claims in rows if "claims" in row.label}
    for caption, claims in list(captions.items())[:SHOWN_CAPTIONS]:
        checked, unchecked = ("; ".join(claim for claim in claims if claims[claim] == kind) for kind in (True, False))
        rest = f" (not checked: {unchecked:.80})" if unchecked else ""
        print(printable(f"{caption:.120}: {checked or 'no claims'}{rest}"), file=sys.stderr)
    if captions:
        advice = (
            "Each caption is also compared with the picture as a whole. To correct its claims, edit its row's label."
        )
        print(f"Those are {min(len(captions), SHOWN_CAPTIONS)} of {len(captions)}. {advice}", file=sys.stderr)
