"""A task and terms that need no browser or model, and that count their calls."""

from collections import Counter
from pathlib import Path
from typing import ClassVar

import numpy as np
from PIL import Image

from limner import Picture, Prompt, Reading, Rejected, Task, Term

calls = Counter()


class Grey(Term):
    """One channel's mean. Below `least` it rejects, and below `cap_below` it caps."""

    channel: int = 0
    least: float = 0
    cap_below: float = 0
    stage: ClassVar[int] = 0

    async def measure(self, attempt):
        calls[type(self).__name__] += 1
        value = float(np.asarray(attempt.image)[..., self.channel].mean()) / 255
        return Reading(value, f"reads {value:.2f}", value < self.least, 0.5 if value < self.cap_below else None)


class Costly(Grey):
    """Stands where the judge does."""

    down: bool = False
    stage: ClassVar[int] = 2

    async def start(self, tools):
        calls["start"] += 1

    async def measure(self, attempt):
        if self.down:
            raise ConnectionError("the judge is down")
        return await super().measure(attempt)


class Constant(Term):
    async def measure(self, attempt):
        return Reading(0.98)


class Tone(Term):
    """Blue suits the style `cool`, and its absence suits `warm`."""

    async def measure(self, attempt):
        blue = attempt.image.getpixel((0, 0))[2] / 255
        return Reading(blue if attempt.sample.label.get("style") == "cool" else 1 - blue)


class Swatch(Task):
    """The completion is a colour. An exclamation mark needs a repair, and a question mark stops part-way."""

    floor: float = 0.05
    gated: float = 0.02
    group_by = "style"

    def terms(self):
        return {"ink": Grey(least=0.1), "red": Grey(weight=1), "green": Costly(channel=1, weight=1, cap_below=0.2)}

    def prompts(self, split):
        return [Prompt("Paint.", {"style": style}) for style in ("cool", "warm")]

    async def picture(self, sample, tools):
        calls["picture"] += 1
        text = sample.completion.strip()
        if not text.startswith("#"):
            raise Rejected("no colour")
        image = Image.new("RGB", (8, 8), text.strip("!?"))
        return Picture(image, "toy", ("shouting",) * text.count("!"), "lost (for words)" if "?" in text else None)


class Refuses(Term):
    async def measure(self, attempt):
        raise Rejected("not allowed")


class NeedsSubject(Constant):
    def check(self, label):
        if "subject" not in label:
            raise ValueError("needs subject")


class FromFile(Term):
    file: str

    async def measure(self, attempt):
        return Reading(float(Path(self.file).read_text()))
