"""Drawing samples to PNG files, with no scoring."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from limner.config import Config
from limner.core import Sample, Status
from limner.core.errors import blaming, describe
from limner.core.scorer import in_order, wait
from limner.files.atomic import write_atomically
from limner.files.marked import marked_png, may_replace
from limner.pipeline.formula import partial_reason
from limner.pipeline.pipeline import Pipeline
from limner.scoring.inputs import Input, in_own_medium
from limner.tasks import CAPTION_TASK


@dataclass(frozen=True)
class Rendered:
    name: str
    status: Status
    reason: str | None
    repairs: Sequence[str] = ()
    engine: str | None = None
    file: str | None = None


def render_files(pipeline: Pipeline, inputs: Sequence[Input], out: Path, task: str | None = None) -> Iterator[Rendered]:
    """Write each sample's picture to `out`/NAME.png, in input order. `task` overrules the labels'.

    If a file of that name was not rendered here, the picture gets a numbered name.
    """
    samples = [_drawable(pipeline, found, task) for found in inputs]
    with blaming(f"cannot write to {out}", OSError):
        out.mkdir(parents=True, exist_ok=True)
    for medium in {pipeline.task(s.label["task"])[0].medium_for(s.label) for s in samples if s.picture is None}:
        if medium:
            wait(pipeline.tools.renderer.start(medium, browsers=len(samples)))
    jobs = zip(samples, _file_names(samples, out), strict=True)
    return in_order(_render(pipeline, sample, out / name, note) for sample, (name, note) in jobs)


def _drawable(pipeline: Pipeline, found: Input, task_name: str | None) -> Sample:
    label = found.sample.label | {"task": task_name or found.sample.label.get("task", pipeline.config.task)}
    sample = in_own_medium(pipeline, found.sample.model_copy(update={"label": label}), found)
    task = pipeline.task(label["task"])[0]
    with blaming(f"{found.where}: label", ValueError):
        medium = task.medium_for(sample.label)
    other_medium = medium and found.medium and medium.suffix != found.medium.suffix
    if not task.scores_text and not other_medium:
        return sample
    label = {"task": CAPTION_TASK, "medium": found.medium.name} if found.medium else {"task": Config().task}
    return sample.model_copy(update={"label": label})


async def _render(pipeline: Pipeline, sample: Sample, file: Path, note: str | None) -> Rendered:
    drawing = await pipeline.draw(sample)
    if drawing.failure:
        score = drawing.failed(drawing.failure)
        return Rendered(sample.name, score.status, score.reason)
    if (picture := drawing.picture) is None:
        return Rendered(sample.name, "rejected", f"the task {drawing.task} made no picture")
    try:
        await asyncio.to_thread(lambda: write_atomically(file, marked_png(picture.image)))
    except OSError as error:
        return Rendered(sample.name, "unscored", describe(error))
    reason = "; ".join(filter(None, [partial_reason(drawing), note])) or None
    return Rendered(sample.name, "ok", reason, picture.repairs, picture.engine, str(file))


def _file_names(samples: Sequence[Sample], out: Path) -> list[tuple[str, str | None]]:
    """A file for each sample that stays inside the folder and is no other sample's, with a note if it is renamed."""
    stems = [
        re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", sample.name).encode()[:200].decode(errors="ignore") for sample in samples
    ]
    wanted = {stem.lower() for stem in stems}
    taken: set[str] = set()
    files = []
    for stem in stems:
        unique, copy = stem, 1
        while (
            unique.lower() in taken or (copy > 1 and unique.lower() in wanted) or not may_replace(out / f"{unique}.png")
        ):
            copy += 1
            unique = f"{stem}-{copy}"
        taken.add(unique.lower())
        note = None if may_replace(out / f"{stem}.png") else f"{stem}.png is kept, so this is {unique}.png"
        files.append((f"{unique}.png", note))
    return files
