"""`limner generate`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError
from limner.core import printable
from limner.files.images import SUFFIXES
from limner.tasks import CAPTION_TASK
from limner.tasks._choice import for_any_picture, takes_pictures
from limner_plugin.cli.common import ConfigOption, ExamplesOption, TrustOption, load_config
from limner_plugin.cli.sampling import (
    BatchSizeOption,
    MaxTokensOption,
    ModelArgument,
    SeedOption,
    TemperatureOption,
    TurnsOption,
    UrlOption,
)
from limner_plugin.data.formats import is_table_of_pictures
from limner_plugin.evaluation.drawing import KINDS, Drawn, draw_best
from limner_plugin.training.trained import find_trained

_TABLES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".parquet")


def command(
    model: ModelArgument,
    caption: Annotated[
        str,
        typer.Argument(
            metavar="CAPTION|FILE|DIR", help="What to draw, a file of captions, a picture or a folder of pictures."
        ),
    ],
    out: Annotated[Path, typer.Option(help="A .svg, .js or .png file. For several drawings, a folder.")],
    best_of: Annotated[int, typer.Option(min=1, help="Drawings to choose from.")] = 4,
    kind: Annotated[
        str | None, typer.Option("--format", help="For a folder: svg, js or png. Default: the source.")
    ] = None,
    url: UrlOption = None,
    turns: TurnsOption = None,
    max_tokens: MaxTokensOption = None,
    temperature: TemperatureOption = None,
    seed: SeedOption = 0,
    batch_size: BatchSizeOption = 32,
    config: ConfigOption = None,
    examples: ExamplesOption = None,
    trust_code: TrustOption = False,
) -> None:
    """Have a model draw, and save the drawing that scores best."""
    is_picture = caption.lower().endswith((*SUFFIXES, ".svg"))
    is_file = caption.lower().endswith(_TABLES) or os.path.isfile(caption)  # noqa: PTH113 (Path refuses a long caption)
    if is_file and not is_picture and out.suffix.lower() in KINDS:
        raise InputError(f"--out {out}: a file of captions needs a folder; choose the files' kind with --format")
    trained = find_trained(model, config, is_served=bool(url), trust_code=trust_code)
    settings = load_config(trained.config, examples)
    copies = takes_pictures(settings)
    # A bare word is a caption, even if a folder has that name too.
    is_folder = os.path.isdir(caption) and (copies or not caption.isidentifier())  # noqa: PTH112
    if is_folder and out.suffix.lower() in KINDS:
        raise InputError(f"--out {out}: a folder of pictures needs a folder; choose the files' kind with --format")
    is_file = is_file or is_picture or is_folder
    if copies and not is_file:
        raise InputError(f"{caption:.200}: no such picture or folder, and the task {settings.task} takes no caption")
    if copies or is_picture or is_folder or (is_file and is_table_of_pictures(Path(caption))):
        settings = for_any_picture(settings)
    elif "task" not in settings.model_fields_set:
        settings = settings.model_copy(update={"task": CAPTION_TASK})
    results = draw_best(
        trained.model,
        Path(caption) if is_file else caption,
        out,
        settings,
        trained.sampled_with(max_tokens=max_tokens, temperature=temperature, seed=seed, batch_size=batch_size),
        url=url,
        best_of=best_of,
        turns=turns,
        suffix=kind and f".{kind.lstrip('.')}",
        on_drawn=_show,
    )
    failed = sum(result.file is None for result in results)
    if failed:
        asked = "pictures" if takes_pictures(settings) else "captions"
        raise InputError(f"{failed} of {len(results)} {asked} got no drawing; try a larger --best-of or --max-tokens")


def _show(drawn: Drawn) -> None:
    if drawn.score is None:
        outcome = f"{drawn.file} is there already, and is kept"
    elif drawn.file:
        outcome = f"{drawn.file}, reward {drawn.score.reward:.3f}"
    else:
        outcome = f"no drawing ({drawn.score.reason})"
    print(printable(f"{drawn.caption:.60}: {outcome}"), flush=True)
