"""Very short SVG scenes of two things, for a model too small to write one untaught.

The things are the caption's. Their colours and places are picked at random, so only the reward can teach those. As in
`smollm-cpu`, a comment before each pick has what was asked for and then what was picked. The reward never reads it.
Every token costs time on a CPU, so the canvas is nine units wide and the `xmlns` is left out.
"""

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
        return [word for word in label["caption"].lower().split() if word in choices]

    things = list(dict.fromkeys(named(PATHS) + random.sample(list(PATHS), 2)))[:2]
    side, colours = random.choice(list(ORIGINS)), random.choices(COLOURS, k=2)
    asked_side, asked_colours = [*named(ORIGINS), "any"][0], [*named(COLOURS), "any", "any"]
    picks = [f"{asked_side} {side} {asked_colours[0]} {colours[0]}", f"{asked_colours[1]} {colours[1]}"]
    rules = "".join(
        f"#{thing}{{/* {pick}*/fill:{colour};transform-origin:{origin}}}"
        for thing, pick, colour, origin in zip(things, picks, colours, ORIGINS[side], strict=True)
    )
    paths = "".join(f'<path id="{thing}" d="{PATHS[thing]}"/>' for thing in things)
    return f'<svg viewBox="0 0 9 9"><style>{rules}path{{scale:.45}}</style>{paths}</svg>'
