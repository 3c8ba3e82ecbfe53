"""A user's own task, written against the first release."""

import numpy as np
from PIL import Image

from limner import Attempt, Picture, Prompt, Reading, Rejected, SketchTask, Task, Term


class Symmetry(Term):
    min_contrast: float = 8
    stage = 0

    async def measure(self, attempt: Attempt) -> Reading:
        grey = np.asarray(attempt.image.convert("L").resize((32, 32)), float)
        if grey.std() < self.min_contrast:
            return Reading(0, "almost blank", reject=True)
        match = np.corrcoef(grey.ravel(), grey[:, ::-1].ravel())[0, 1]
        return Reading((1 + match) / 2, f"its halves correlate by {match:.2f}")


class LooksLike(Term):
    def check(self, label):
        if "colour" not in label:
            raise ValueError("needs colour")

    async def measure(self, attempt):
        phrase = f"a {attempt.sample.label['colour']} shape"
        (wanted,) = await attempt.tools.shared(phrase, lambda: attempt.tools.embedder.texts([phrase]))
        return Reading(float(np.clip(4 * wanted @ await attempt.embedding(), 0, 1)), cap=0.9)


class Asked(Term):
    stage = 2

    async def measure(self, attempt):
        verdict = await attempt.tools.judge.ask([attempt.picture], "Is it a butterfly?", ("yes", "no"))
        return Reading(verdict.shares["yes"])


class Butterfly(SketchTask):
    def terms(self):
        return {"symmetry": Symmetry(weight=1), "looks": LooksLike(weight=1)}

    def prompts(self, split):
        colours = ["violet"] if split == "eval" else ["red", "blue"]
        return [Prompt(f"Paint a {c} butterfly.", {"task": "butterfly", "colour": c}, "Use p5.js.") for c in colours]


class Redness(Term):
    async def measure(self, attempt):
        return Reading(attempt.image.getpixel((0, 0))[0] / 255)


class Swatch(Task):
    """The reply is a colour, and the task makes its picture itself."""

    floor: float = 0.1

    def terms(self):
        return {"redness": Redness(weight=1)}

    async def picture(self, sample, tools):
        try:
            return Picture(Image.new("RGB", (8, 8), sample.completion), repairs=("widened",))
        except ValueError:
            raise Rejected("no colour") from None
