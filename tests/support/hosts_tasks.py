"""Cheap tasks whose faults a test can script."""

import asyncio
from pathlib import Path

import numpy as np
from PIL import Image

from limner import Picture, Reading, Rejected, SketchTask, Task, Term


class Said(Term):
    """The reply's first word is its value, or `fail`. The label's `tally` file gets a line for each measurement, which
    then waits until the label's `gate` file exists."""

    async def measure(self, attempt):
        sample = attempt.sample
        if "tally" in sample.label:
            with Path(sample.label["tally"]).open("a") as tally:
                tally.write("measured\n")
        while "gate" in sample.label and not Path(sample.label["gate"]).exists():
            await asyncio.sleep(0.01)
        word = sample.completion.split()[0]
        if word == "fail":
            raise ConnectionError("the judge is down")
        return Reading(float(word), f"{len(sample.image or b'')} bytes of screenshot")


class Scripted(Task):
    def terms(self):
        return {"said": Said(weight=1)}

    async def picture(self, sample, tools):
        if not sample.completion.startswith(("0", "1", "fail")):
            raise Rejected("no number \ud83d")


class Red(Term):
    async def measure(self, attempt):
        return Reading(float(np.asarray(attempt.image)[..., 0].mean() / 255))


class Painted(SketchTask):
    """A real render with no model after it."""

    def terms(self):
        return {"red": Red(weight=1)}


class Numbered(Painted):
    group_by = "number"


class Looked(Term):
    async def measure(self, attempt):
        await attempt.embedding()
        return Reading(float(attempt.sample.completion.split()[0]))


class Swatch(Task):
    """The reply is a reward and then a colour, which is its picture."""

    def terms(self):
        return {"looked": Looked(weight=1)}

    async def picture(self, sample, tools):
        return Picture(Image.new("RGB", (64, 64), sample.completion.split()[1].removesuffix("<|im_end|>")))
