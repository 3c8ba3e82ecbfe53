"""Very short SVG scenes of two things, for a model too small to write one untaught.

The things are the caption's. Their colours and places are picked at random, so only the reward can teach those. Every
token costs time on a CPU, so the canvas is nine units wide and the `xmlns` is left out.
"""

from random import Random

PATHS = {
    "house": "M1 9V4H0L4 0L8 4H7V9H5V5H3V9",
    "fish": "M0 4Q3 0 7 4L9 2V7L7 5Q3 9 0 4M2 4V5H3V4",
    "umbrella": "M0 5Q0 0 4 0T8 5Q7 3 5 4V8Q5 9 3 9V8H4V4Q1 3 0 5",
}
COLOURS = ("red", "green", "blue", "orange")
OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}


def doodle(label: dict[str, str], random: Random) -> str:
    """One reply. Things that the caption does not name are picked at random too."""
    named = [word for word in label["caption"].lower().split() if word in PATHS]
    things = list(dict.fromkeys(named + random.sample(list(PATHS), 2)))[:2]
    side = random.choice(list(OPPOSITE))
    rules = "".join(
        f"#{thing}{{fill:{colour};transform-origin:{origin}}}"
        for thing, colour, origin in zip(things, random.sample(COLOURS, 2), (side, OPPOSITE[side]), strict=True)
    )
    paths = "".join(f'<path id="{thing}" d="{PATHS[thing]}"/>' for thing in things)
    return f'<svg viewBox="0 0 9 9"><style>{rules}path{{scale:.45}}</style>{paths}</svg>'
