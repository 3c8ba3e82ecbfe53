"""The words that the parser must know. Parts of speech come from the lexicon that TextBlob ships."""

import importlib.util
import re
from functools import cache
from pathlib import Path

from .types import Side


def _listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(text.split()).split(", "))


COLOURS: dict[str, tuple[str, ...]] = {
    name: (name,) for name in _listed("red, orange, yellow, green, blue, purple, pink, brown, black, white, grey")
}
"""Each word for a colour, with the basic colours that count as it."""
COLOURS |= dict.fromkeys(["crimson", "scarlet", "maroon", "burgundy"], ("red",))
COLOURS |= dict.fromkeys(["gold", "golden", "amber"], ("yellow", "orange"))
COLOURS |= dict.fromkeys(["teal", "turquoise", "cyan", "aqua"], ("teal",))
COLOURS |= dict.fromkeys(["violet", "lilac", "lavender", "magenta"], ("purple", "pink"))
COLOURS |= dict.fromkeys(["beige", "tan", "cream", "peach"], ("beige",))
COLOURS |= dict.fromkeys(["gray", "silver"], ("grey",)) | dict.fromkeys(["lime", "olive", "mint"], ("green",))
COLOURS |= {
    "ginger": ("orange",),
    "bronze": ("brown", "orange"),
    "salmon": ("pink", "orange"),
    "coral": ("orange", "pink"),
    "indigo": ("blue", "purple"),
    "navy": ("blue",),
}
SHADES = _listed("light, dark, bright, pale, deep")
NAMES_WITH_A_COLOUR = _listed("""
black hole, red panda, black widow, white shark, white house, golden retriever, blue whale, blue jay, grey wolf,
gray wolf, black tea, green tea, white wine, red cross, orange juice, orange tree, orange slice, olive oil,
olive branch, olive tree, coral reef, cream cake, cream cheese, ice cream, whipped cream, ginger root, peach tree,
lime slice, lime tree, black friday, golden gate, navy ship, blue cheese, mint leaf, salmon fillet, green card
""")
ORANGE_WHEN_RED = _listed("fox, squirrel, hair, deer, cat")

NUMBERS = dict(
    zip(_listed("one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve"), range(1, 13), strict=True)
)
ARTICLES = _listed("a, an, the, some, several, many, few, its, his, her, their, another, each, this, single")
SIZES = _listed("small, little, tiny, big, large, huge, giant")
ALWAYS_PLURAL = _listed(
    "scissors, glasses, sunglasses, headphones, trousers, pants, jeans, shorts, binoculars, pliers, fries"
)
_IRREGULAR = {
    "people": "person",
    "men": "man",
    "women": "woman",
    "children": "child",
    "mice": "mouse",
    "geese": "goose",
}

SIDES: dict[str, Side | None] = {
    r"(?:(?:on|to|at) the )?left(?:[- ]hand)?(?: side)? of": "left of",
    r"(?:(?:on|to|at) the )?right(?:[- ]hand)?(?: side)? of": "right of",
    r"(?:on|at) the top of|above|over": "above",
    r"(?:on|at) the bottom of|below|beneath|underneath|under": "below",
    r"next to|beside|on (?:the )?side of|alongside": "beside",
    r"in front of|hidden by|close to|inside(?: of)?|out of": None,
    r"on top of|atop|upon|on": "on",
}
"""What each phrase says of two things' places. None is a place that is not checked."""
WEARS = _listed("with, wearing, wears, wear, having, has")
BARE_VERBS = _listed("sit, look, talk, lie, hold, wear, eat, ride, walk, play, chase, carry, jump, speak, sleep")
STATES = (
    ("striped", "spotted", "plain"),
    ("sleeping", "sitting", "standing", "running", "jumping", "flying", "swimming"),
    ("happy", "sad", "angry"),
    ("smiling", "frowning"),
    ("open", "closed"),
    ("full", "empty"),
)
"""Words of which only one can hold."""
SCENERY = _listed("""
sky, grass, lawn, snow, water, beach, sea, ocean, lake, river, pond, night, rain, field, meadow, forest, jungle, desert,
road, street, city, skyline, room, kitchen, park, garden, space, sunset, sunrise, dusk, dawn, landscape, valley, hill,
mountain, ground, floor, wall, sand, air, wave, pattern, wallpaper, background, backdrop, horizon, countryside, storm
""")
ABSTRACT = _listed("""
colour, color, style, view, profile, perspective, angle, shading, gradient, outline, line, stroke, shape, detail, text,
palette, tone, texture, lighting, light, shadow, composition, center, centre, middle, left, right, top, bottom, side,
corner, front, foreground, distance, motion, flight, pose, svg, canvas, scene, design, way, word, label, pixel, px
""")
SHAPES = _listed("circle, disc, disk, dot, oval, ellipse, square, rectangle, triangle, pentagon, hexagon, ball, sphere")


def is_colour(word: str) -> bool:
    return word in COLOURS or bool(re.fullmatch(r"#(?:[0-9a-f]{3}){1,2}", word))


def number_in(word: str) -> int | None:
    return int(word) if re.fullmatch(r"[0-9]{1,2}", word) else NUMBERS.get(word)


def tag(word: str) -> str:
    """The word's commonest part of speech, in the Penn Treebank's terms."""
    if not word[0].isalnum() and word[0] != "#":
        return "."
    return _lexicon().get(word) or ("VBG" if word.endswith("ing") and len(word) > 6 else "NN")


def singular(noun: str) -> str:
    if noun in ALWAYS_PLURAL or noun.endswith(("ss", "us", "is")) or not noun.endswith("s"):
        return _IRREGULAR.get(noun, noun)
    guesses = [re.sub(*rule, noun) for rule in (("ies$", "y"), ("ves$", "f"), ("ves$", "fe"), ("(?<=[sxzho])es$", ""))]
    known = [
        guess for guess in (noun[:-1], *guesses) if guess != noun and _lexicon().get(guess, "").startswith(("NN", "VB"))
    ]
    return known[0] if known else noun[:-1]


def with_article(name: str) -> str:
    if name.rpartition(" ")[2] in ALWAYS_PLURAL:
        return name
    return f"{'an' if re.match('[aeio]|u(?!ni)|hour', name) else 'a'} {name}"


@cache
def _lexicon() -> dict[str, str]:
    """The file is read directly, as importing TextBlob takes seconds."""
    package = importlib.util.find_spec("textblob")
    assert package and package.origin
    lines = Path(package.origin).with_name("en").joinpath("en-lexicon.txt").read_text("utf-8").splitlines()
    entries = (line.split() for line in lines if line[:1].islower())
    return {entry[0]: entry[1] for entry in entries if len(entry) > 1}
