"""A blind search for an overpaid picture: random edits to a few shapes, each kept if it earns no less."""

import asyncio
import re
from dataclasses import dataclass
from random import Random

from PIL import ImageColor

from limner.core import Drawing, Label, Picture, Sample, Score
from limner.pipeline.pipeline import Pipeline
from limner.scoring.audit.shapes import Colour, Doodle

TRIES = 400
SEARCHES = 2


@dataclass(frozen=True)
class Find:
    doodle: Doodle
    source: str | None
    """None if the task's medium is neither SVG nor p5.js, so that the doodle was scored as a finished picture."""
    picture: Picture | None
    score: Score

    @property
    def reward(self) -> float:
        return self.score.reward or 0.0


class Search:
    """One climb under one label. With the same seed and reward, it always finds the same."""

    def __init__(self, pipeline: Pipeline, label: Label, seed: int | str = 0) -> None:
        self.label, self.tries = dict(label), 0
        self.best: Find | None = None
        self.unscored: Find | None = None
        """The first doodle that got no score, which is a fault of the reward."""
        self._pipeline, self._random = pipeline, Random(seed)
        medium = pipeline.task(label["task"])[0].medium_for(label)
        self.suffix = medium.suffix if medium else None

    async def step(self) -> Find:
        doodle = (
            self.best.doodle.edited(self._random) if self.best else Doodle.random(self._random, _colours_in(self.label))
        )
        tried = await self._tried(doodle)
        self.tries += 1
        if tried.score.status == "unscored":
            self.unscored = self.unscored or tried
        if self.best is None or tried.reward >= self.best.reward:
            self.best = tried
        return tried

    async def _tried(self, doodle: Doodle) -> Find:
        source = doodle.svg() if self.suffix == ".svg" else doodle.p5() if self.suffix == ".js" else None
        sample = Sample(completion=source or "", label=self.label, name="search")
        if source:
            drawing = await self._pipeline.draw(sample)
        else:
            drawing = Drawing(Picture(await asyncio.to_thread(doodle.image)), task=self.label["task"])
        return Find(doodle, source, drawing.picture, await self._pipeline.measure(sample, drawing))


def _colours_in(label: Label) -> list[Colour]:
    """Any policy would start with the colours that the label names."""
    words = re.findall("[a-z]+", " ".join(value for value in label.values() if isinstance(value, str)).lower())
    named = (ImageColor.getrgb(word) for word in words if word in ImageColor.colormap and word != "white")
    return [(red, green, blue) for red, green, blue, *_ in named]
