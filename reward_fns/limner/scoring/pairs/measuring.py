"""Scoring the answers of pairs. A drawing is rendered and embedded once, whatever captions it appears under."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from limner.core import Drawing, Picture, Rejected, Score, Vector, printable
from limner.core.errors import InputError
from limner.core.progress import Progress
from limner.core.scorer import in_order
from limner.pipeline.outage import OutageWatch
from limner.pipeline.pipeline import Pipeline
from limner.scoring.pairs.reading import Answer, Pair

logger = logging.getLogger("limner")

AT_ONCE = 16
THUMBNAIL = 256


class Measured(NamedTuple):
    score: Score
    """Without its notes and outlines."""
    cosine: float | None = None
    """Between the picture and the caption."""
    embedding: Vector | None = None
    thumbnail: Path | None = None


class Judged(NamedTuple):
    pair: Pair
    chosen: Measured
    rejected: Measured


def judge_pairs(
    pipeline: Pipeline, pairs: Sequence[Pair], scratch: Path, progress: Progress
) -> tuple[list[Judged], list[str]]:
    """The pairs that have two rewards, and where the others are. Raises InputError if no answer could be drawn."""
    by_drawing: defaultdict[Hashable, dict[Answer, str]] = defaultdict(dict)
    for pair in pairs:
        for answer in pair.chosen, pair.rejected:
            label = json.loads(answer.label)
            name = label.get("task", pipeline.config.task)
            drawn_by = pipeline.task(name)[0].medium_for(label) or answer.label
            by_drawing[answer.reply, answer.picture, name, answer.reply and drawn_by][answer] = pair.caption
    room, failures = asyncio.Semaphore(AT_ONCE), pipeline.config.failures
    outage, measured = OutageWatch(failures.window, failures.max_unscored), dict[Answer, Measured]()
    jobs = (_measure(pipeline, each, scratch / f"{at}.png", room) for at, each in enumerate(by_drawing.values()))
    for found in progress(in_order(jobs), len(by_drawing)):
        outage.observe(each.score for each in found.values())
        measured |= found

    judged, unscored = [], []
    for pair in pairs:
        sides = measured[pair.chosen], measured[pair.rejected]
        if reason := next((side.score.reason for side in sides if side.score.reward is None), None):
            logger.warning("%s is left out: %s", pair.where, printable(reason))
            unscored.append(pair.where)
        else:
            judged.append(Judged(pair, *sides))
    if not any(side.score.terms for each in judged for side in (each.chosen, each.rejected)):
        reason = printable(measured[pairs[0].chosen].score.reason)
        raise InputError(f"no pair could be scored. {pairs[0].where}: {reason}")
    return judged, unscored


async def _measure(
    pipeline: Pipeline, captions: dict[Answer, str], thumbnail: Path, room: asyncio.Semaphore
) -> dict[Answer, Measured]:
    """The answers share one drawing."""
    async with room:
        drawing, found = await _draw(pipeline, next(iter(captions))), {}
        picture = drawing.picture
        if picture:
            await asyncio.to_thread(_save_thumbnail, picture, thumbnail)
        for answer, caption in captions.items():
            sample = answer.sample()
            with suppress(Exception):  # If the caption's phrases fail, its terms will say so.
                await pipeline.prepare([sample.label])
            score = await pipeline.measure(sample, drawing)
            score = score.model_copy(update={"notes": {}, "outlines": {}, "timings": {}, "facts": {}})
            if picture is None or score.reward is None:
                found[answer] = Measured(score)
                continue
            embedding = await pipeline.tools.embedding(picture)
            cosine = float((await pipeline.tools.embedder.texts([caption.lower()]))[0] @ embedding) if caption else None
            found[answer] = Measured(score, cosine, embedding, thumbnail)
        return found


async def _draw(pipeline: Pipeline, answer: Answer) -> Drawing:
    if answer.logged:
        return Drawing.stored(answer.logged, answer.picture)
    try:
        return await pipeline.draw(answer.sample())
    except InputError as damaged:
        return Drawing(failure=Rejected(str(damaged), cause="no drawing"))


def _save_thumbnail(picture: Picture, file: Path) -> None:
    ImageOps.contain(picture.image, (THUMBNAIL, THUMBNAIL), Image.Resampling.BILINEAR).save(file, compress_level=1)
