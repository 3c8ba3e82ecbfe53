"""`limner render`."""

import asyncio
import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from limner import Config, InputError, Rejected, Sample, SketchTask
from limner.browser import Libraries, Renderer
from limner.config.naming import task_name
from limner.core.errors import describe
from limner.files.samples import read_samples
from limner.media.p5.extract import extract_sketch
from limner_plugin.cli.common import ConfigOption, JsonOption, PathsArgument, each, print_json, print_table


class Engine(StrEnum):
    auto = "auto"
    fast = "fast"
    webgl = "webgl"


def command(
    paths: PathsArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where NAME.png is written.")],
    engine: Annotated[Engine | None, typer.Option(help="The default is auto: fast, falling back to webgl.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="The default is 0.")] = None,
    task: Annotated[str | None, typer.Option(help="Use this task's versions of p5 and p5.brush.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Render sketches to PNG files."""
    settings = Config.load(config)
    changes = {"engine": engine and engine.value, "seed": seed}
    options = settings.render.model_copy(update={key: value for key, value in changes.items() if value is not None})
    samples = read_samples(paths)
    tasks = [task_name(task or sample.label.get("task", settings.task)) for sample in samples]
    libraries = {name: _libraries(settings, name) for name in set(tasks)}
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from None
    jobs = [
        (sample, libraries[name], out / file)
        for sample, name, file in zip(samples, tasks, _files(samples), strict=True)
    ]
    rows: list[dict[str, Any]] = []

    def show(_: object, row: dict[str, Any]) -> None:
        rows.append(row)
        if as_json:
            print_json(row)

    async def run() -> None:
        renderer = Renderer(options)
        try:
            for versions in set(libraries.values()):
                await renderer.start(versions, browsers=len(jobs))
            await each(jobs, lambda job: _render(renderer, *job), show, as_json, "Rendering")
        finally:
            await renderer.close()

    asyncio.run(run())
    if not as_json:
        table = [
            [row["name"], row["status"], row["engine"] or "", "; ".join(filter(None, [row["reason"], *row["repairs"]]))]
            for row in rows
        ]
        print_table(["name", "status", "engine", "notes"], table)
        print(f"{sum(row['status'] == 'ok' for row in rows)} of {len(rows)} pictures written to {out}")
    if any(row["status"] == "unscored" for row in rows):
        raise typer.Exit(1)


def _libraries(settings: Config, name: str) -> Libraries:
    task = settings.build(name)[0]
    return task.libraries if isinstance(task, SketchTask) else "v1"


def _files(samples: Sequence[Sample]) -> list[str]:
    """A file for each sample that stays inside the folder and is no other sample's."""
    stems = [
        re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", sample.name).encode()[:200].decode(errors="ignore") for sample in samples
    ]
    wanted = {stem.lower() for stem in stems}
    taken: set[str] = set()
    files = []
    for stem in stems:
        unique, copy = stem, 1
        while unique.lower() in taken or (copy > 1 and unique.lower() in wanted):
            copy += 1
            unique = f"{stem}-{copy}"
        taken.add(unique.lower())
        files.append(f"{unique}.png")
    return files


async def _render(renderer: Renderer, sample: Sample, libraries: Libraries, file: Path) -> dict[str, Any]:
    row: dict[str, Any] = {
        "name": sample.name,
        "status": "ok",
        "reason": None,
        "repairs": [],
        "engine": None,
        "file": None,
    }
    try:
        picture = await renderer.render(extract_sketch(sample.completion, sample.truncated), libraries)
        await asyncio.to_thread(lambda: file.write_bytes(picture.png))
    except Rejected as rejection:
        return row | {"status": "rejected", "reason": str(rejection)}
    except Exception as error:
        return row | {"status": "unscored", "reason": describe(error)}
    reason = picture.error and f"stopped part-way: {picture.error}"
    return row | {"reason": reason, "repairs": list(picture.repairs), "engine": picture.engine, "file": str(file)}
