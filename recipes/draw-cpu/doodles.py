"""Very short SVG scenes of two things, for a model too small to write one untaught.

The things are the caption's. Four picks are made at random, so only the reward can teach them: the side, two colours,
and which thing takes which colour. As in `smollm-cpu`, a comment before each pick has what was asked for and then what
was picked. No reward reads comments.
Every token costs time on a CPU, so the canvas is nine units wide and the `xmlns` is left out.
"""

import re
from collections.abc import Collection
from random import Random

PATHS = {
    "house": "M1 9V4H0L4 0L8 4H7V9H5V5H3V9",
    "fish": "M0 4Q3 0 7 4L9 2V7L7 5Q3 9 0 4M2 4V5H3V4",
    "umbrella": "M0 5Q0 0 4 0T8 5Q7 3 5 4V8Q5 9 3 9V8H4V4Q1 3 0 5",
}
COLOURS = ("red", "green", "blue", "orange")
ORIGINS = {
    "left": ("left", "right"),
    "right": ("right", "left"),
    "above": ("top", "bottom"),
    "below": ("bottom", "top"),
}
"""By the first thing's side: the edges towards which the two things shrink."""


def doodle(label: dict[str, str], random: Random) -> str:
    """One reply. Things that the caption does not name are picked at random too."""

    def named(choices: Collection[str]) -> list[str]:
        return [word for word in re.findall(r"\w+", label["caption"].lower()) if word in choices]

    things = list(dict.fromkeys(named(PATHS) + random.sample(list(PATHS), 2)))[:2]
    side, colours, painted = random.choice(list(ORIGINS)), random.choices(COLOURS, k=2), random.choice(things)
    asked_side, asked_colours = [*named(ORIGINS), "any"][0], [*named(COLOURS), "any", "any"]
    fills = [f"fill:/* {asked} {colour}*/{colour}" for asked, colour in zip(asked_colours, colours, strict=False)]
    rules = (
        f"#{things[0]}{{transform-origin:/* {asked_side} {side}*/{ORIGINS[side][0]}}}"
        f"path{{transform-origin:{ORIGINS[side][1]};{fills[1]}}}"
        f"/* {things[0]} {painted}*/#{painted}{{{fills[0]}}}"
    )
    paths = "".join(f'<path id="{thing}" d="{PATHS[thing]}"/>' for thing in things)
    return f'<svg viewBox="0 0 9 9"><style>{rules}path{{scale:.45}}</style>{paths}</svg>'
