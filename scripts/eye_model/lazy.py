"""Cheap sketches: the variations of lazy.js."""

import json
import random
from pathlib import Path

from limner.tasks.eye.finder.found import STYLES

IRISES = {
    "blue": "#2f6fd0", "green": "#2c9448", "amber": "#e09a20", "brown": "#70421e", "violet": "#7c3cc8",
    "grey": "#868a90",
}  # fmt: skip
EXTRAS = ("two tones", "spokes", "spikes", "lower lashes", "thick lid", "brow", "ghosts")
"""Each costs a line of code, and is a small step away from clip art."""
OVERLAYS = (
    "scanlines", "slices", "hatching", "halftone", "speckle", "confetti", "scribbles", "spray", "washes", "rays",
    "rings", "iris specks",
)  # fmt: skip
MAX_EXTRAS = 2


def variation(seed: str) -> dict:
    r = random.Random(seed)
    tall = r.randint(78, 112)
    return {
        "style": r.choice(STYLES),
        "variant": r.randint(0, 1),
        "colour": r.choice(list(IRISES)),
        "shape": r.choice(["ellipse", "almond", "almond", "lemon"]),
        "half": r.randint(165, 215),
        "tall": tall,
        "radius": round(tall * r.uniform(0.7, 0.98)),
        "weight": r.choice([0, 3, 5, 7, 10]),
        "lashes": r.choice([0, 5, 7, 9, 13, 21]),
        "brush": r.choice([None, None, None, "pen", "marker", "charcoal"]),
        "ink": r.choice(["#000000", "#1c1420", "#2a1c10"]),
        "white": r.choice(["#ffffff", "#ffffff", "#f4ead2"]),
        "extras": r.sample(EXTRAS, r.choice([0, 0, 1, MAX_EXTRAS])),
        "overlays": r.sample(OVERLAYS, r.choice([0, 1, 1, 2])),
    }


def source_of(choices: dict) -> str:
    values = json.dumps(choices | {"iris": IRISES[choices["colour"]]})
    return f"const P = {values};\n{Path(__file__).with_name('lazy.js').read_text()}"
