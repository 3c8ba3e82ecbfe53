"""A task whose terms do what the label tells them, for testing the pipeline's rules."""

import asyncio
from collections import Counter
from typing import ClassVar

from PIL import Image

from limner import Config, Picture, Pipeline, Reading, Rejected, Sample, Task, Term

calls = Counter()


class Told(Term):
    """The label's field `key` is a reading's fields, "raise", "flaky", "hang" or "reject"."""

    key: str
    broken: bool = False

    async def start(self, tools):
        calls["start", self.key] += 1
        if self.broken:
            raise OSError("no weights")

    async def measure(self, attempt):
        calls[self.key] += 1
        order = attempt.sample.label.get(self.key, {"value": 1})
        if order == "raise" or (order == "flaky" and calls[self.key] == 1):
            raise ConnectionError("down")
        if order == "reject":
            raise Rejected("not allowed")
        if order == "hang":
            await asyncio.Event().wait()
        return Reading(0.5) if order == "flaky" else Reading(**order)


class Early(Told):
    stage: ClassVar[int] = 0


class Obedient(Task):
    floor: float = 0.05
    gated: float = 0.02

    def terms(self):
        return {"gate": Early(key="gate"), "a": Told(key="a", weight=3), "b": Told(key="b", weight=1)}

    async def picture(self, sample, tools):
        if sample.completion == "nothing":
            raise Rejected("no sketch")
        if sample.completion == "crash":
            raise RuntimeError("browser died")
        repairs = ("mended",) * sample.label.get("repairs", 0)
        return Picture(Image.new("RGB", (4, 4)), repairs=repairs, error=sample.label.get("error"))


def obedient(run=None, terms=None, **failures):
    calls.clear()
    task = {"use": "support.core:Obedient", "terms": terms}
    return Pipeline(Config(task="obedient", tasks={"obedient": task}, failures=failures), run)


def told(completion="", **label):
    return Sample(completion=completion, label=label)


INK_ALONE = """
from limner.tasks.draw import Draw
from limner.terms.ink import Ink

class Thing(Draw):
    def terms(self):
        return {"ink": Ink(weight=1)}
"""
"""The source of a drawing task that needs no model."""
