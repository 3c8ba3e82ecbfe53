"""A toy task in which only the picture tells the policy what to correct.

The policy patches a surface whose colour it is not told, by naming one of four paints. Every prompt comes with each
colour equally often, so no policy can beat one in four without looking. It needs no browser and no model.
"""

import re
from itertools import product
from random import Random

from PIL import Image, ImageDraw

from limner import Attempt, Picture, Prompt, Reading, Rejected, Sample, Task, Term
from limner.core import Label, Split
from limner.core.tools import Toolbox

PAINTS = {"red": (210, 40, 40), "green": (40, 160, 60), "blue": (40, 70, 210), "yellow": (240, 215, 40)}
SURFACES = {
    "train": "wall door fence floor roof boat table chair shelf gate bench cart shed sign tent rug sail coat box wagon",
    "eval": "barn bridge cabinet canoe ceiling curtain desk flag kite ladder mailbox quilt shutter stool tower trunk",
}
SIDE = 64
PATCH = 20


class Match(Term):
    async def measure(self, attempt: Attempt) -> Reading:
        return Reading(attempt.require_picture().facts["match"])


class Patch(Task):
    blank: bool = False
    """The control: the same reward, and a grey picture."""

    def terms(self) -> dict[str, Term]:
        return {"match": Match(weight=1)}

    def prompts(self, split: Split) -> list[Prompt]:
        return [
            Prompt(
                f"Patch the {surface}: red, green, blue or yellow?", {"colour": colour, "seed": f"{surface} {colour}"}
            )
            for surface, colour in product(SURFACES[split].split(), PAINTS)
        ]

    def check(self, label: Label) -> None:
        if label.get("colour") not in PAINTS or "seed" not in label:
            raise ValueError(f"it needs a seed, and a colour among {', '.join(PAINTS)}")

    async def picture(self, sample: Sample, tools: Toolbox) -> Picture:
        paint = re.sub(r"\W", "", sample.completion).lower()
        if paint not in PAINTS or sample.truncated:
            raise Rejected("name one colour", cause="no drawing")
        # Each row has its own light and its own place for the patch, so held-out rows have new pictures too.
        random = Random(sample.label["seed"])
        light = [random.randint(-30, 15) for _ in range(3)]
        left, top = (random.randint(4, SIDE - PATCH - 4) for _ in range(2))
        lit = {name: tuple(map(sum, zip(colour, light, strict=True))) for name, colour in PAINTS.items()}
        image = Image.new("RGB", (SIDE, SIDE), lit[sample.label["colour"]])
        ImageDraw.Draw(image).rectangle((left, top, left + PATCH, top + PATCH), lit[paint])
        shown = Image.new("RGB", image.size, "grey") if self.blank else image
        return Picture(shown, facts={"match": float(image.getcolors(maxcolors=1) is not None)})


def any_paint(label: Label, random: Random) -> str:
    """For the warm start, which teaches the form of a reply and nothing else."""
    return random.choice(list(PAINTS)).capitalize()
