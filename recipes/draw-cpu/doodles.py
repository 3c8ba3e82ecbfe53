"""Very short SVG doodles, for a model too small to write one untaught.

The colour is picked at random, so only the reward can teach which one the caption asks for. Every token costs time on
a CPU, so the canvas is nine units wide and the `xmlns` is left out. That counts as one repair in every reply.
"""

from random import Random

# Each subject's body, which takes the colour, and its details in black.
DOODLES = {
    "house": ("M2 8V4H1L4 1L7 4H6V8", "M3 8V5H4V8"),
    "fish": ("M1 4Q4 0 7 4L8 2V6L7 4Q4 8 1 4", "M2 4L3 3V4"),
    "cat": ("M2 1L4 3H5L7 1V6Q5 9 2 6", "M3 4h1v1H3M5 4h1v1H5"),
    "tree": ("M4 0L6 3H5L7 6H1L3 3H2", "M3 6H5V8H3"),
}
COLOURS = ("red", "orange", "green", "blue", "purple")


def doodle(label: dict[str, str], random: Random) -> str:
    """One reply: the caption's subject if it is known, and otherwise any."""
    known = [subject for subject in DOODLES if subject in label["caption"].lower()]
    body, details = DOODLES[random.choice(known or list(DOODLES))]
    extra = f'<path d="{details}"/>' if random.random() < 0.6 else ""
    return f'<svg viewBox="0 0 9 9"><path fill="{random.choice(COLOURS)}" d="{body}"/>{extra}</svg>'
