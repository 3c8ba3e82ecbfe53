"""`limner render`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from limner import Config, Pipeline
from limner.config.sections import RenderOptions
from limner.core.errors import describe
from limner.scoring.inputs import read_inputs
from limner.scoring.render import render_files
from limner_plugin.cli.common import ConfigOption, JsonOption, PathsArgument, print_json, print_table, progress_bar


def command(
    paths: PathsArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where NAME.png is written.")],
    engine: Annotated[str | None, typer.Option(help="fast, webgl, or by default auto: fast where it can.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="The default is 0.")] = None,
    task: Annotated[str | None, typer.Option(help="Draw as this task does.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Render drawings to PNG files."""
    settings = Config.load(config)
    changes = {key: value for key, value in {"engine": engine, "seed": seed}.items() if value is not None}
    try:
        options = RenderOptions(**dict(settings.render) | changes)
    except ValidationError as error:
        raise typer.BadParameter(describe(error)) from None
    inputs, rows = read_inputs(paths), []
    with Pipeline(settings.model_copy(update={"render": options})) as pipeline:
        for row in progress_bar("Rendering", as_json)(render_files(pipeline, inputs, out, task), len(inputs)):
            rows.append(row)
            if as_json:
                print_json(asdict(row))
    if not as_json:
        table = [[r.name, r.status, r.engine or "", "; ".join(filter(None, [r.reason, *r.repairs]))] for r in rows]
        print_table(["name", "status", "engine", "notes"], table)
        print(f"{sum(row.status == 'ok' for row in rows)} of {len(rows)} pictures written to {out}")
    if any(row.status == "unscored" for row in rows):
        raise typer.Exit(1)
