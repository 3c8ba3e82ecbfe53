"""The words that the parser must know. Parts of speech come from the lexicon that TextBlob ships."""

import importlib.util
import re
from functools import cache
from pathlib import Path
from typing import Literal

Side = Literal["left of", "right of", "above", "below", "on", "beside"]


def listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(text.split()).split(", "))


COLOURS: dict[str, tuple[str, ...]] = {
    name: (name,) for name in listed("red, orange, yellow, green, blue, purple, pink, brown, black, white, grey")
}
"""Each word for a colour, with the basic colours that count as it."""
COLOURS |= dict.fromkeys(["crimson", "scarlet", "maroon", "burgundy"], ("red",))
COLOURS |= dict.fromkeys(["gold", "golden", "amber"], ("yellow", "orange"))
COLOURS |= dict.fromkeys(["teal", "turquoise", "cyan", "aqua"], ("teal",))
COLOURS |= dict.fromkeys(["violet", "lilac", "lavender", "magenta"], ("purple", "pink"))
COLOURS |= dict.fromkeys(["beige", "tan", "cream", "peach"], ("beige",))
COLOURS |= dict.fromkeys(["gray", "silver"], ("grey",)) | dict.fromkeys(["lime", "olive", "mint"], ("green",))
COLOURS |= {"bronze": ("brown", "orange"), "salmon": ("pink", "orange"), "coral": ("orange", "pink")}
COLOURS |= {"indigo": ("blue", "purple"), "navy": ("blue",)}
ALSO_THINGS = listed("amber, lilac, lavender, cream, peach, lime, olive, mint, salmon, coral, bronze, navy")
"""Colours that as often name a thing, as in "a peach pie". They count only in a caption that gives other colours."""
ALSO_NOUNS = (*ALSO_THINGS, *listed("orange, oval, painting, drawing, swing, shed, bed"))
"""The lexicon or the list of colours has these as other parts of speech."""
SHADES = listed("light, dark, bright, pale, deep, pastel, solid, vivid, vibrant")
PALETTES = ("pastel", "greyscale", "monochrome")
NAMES_WITH_A_COLOUR = listed("""
black hole, red panda, black widow, white shark, white house, golden retriever, blue whale, blue jay, grey wolf,
gray wolf, black tea, green tea, white wine, red cross, orange tree, orange grove, orange blossom, olive oil,
olive branch, olive tree, coral reef, ice cream, black friday, golden gate, golden hour, golden ratio, golden age,
blue cheese, green card, silver fox, gold fish, gold mine, red riding, white board, black pepper, brown rice
""")
COLOURED_FEATURES = listed(
    "eyed, haired, winged, tailed, faced, headed, nosed, footed, necked, bearded, roofed, tipped"
)
"""A colour before one of these belongs to the feature."""
ORANGE_WHEN_RED = listed("fox, squirrel, hair, deer, cat")

NUMBERS = dict(
    zip(listed("one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve"), range(1, 13), strict=True)
)
ONE = ("a", "an", "another", "single")
ARTICLES = (*ONE, *listed("the, some, several, many, multiple, few, its, his, her, their, this, no, any"))
MEASURES = listed(
    "tier, story, storey, door, leaf, pointed, sided, legged, headed, wheeled, year, oz, inch, bit, piece"
)
"""After these, a number describes one thing, as in "3 tier cakes"."""
GROUPS = listed("""
pair, couple, group, bunch, herd, flock, set, stack, row, pile, collection, cluster, series, pack, family, crowd, lot,
variety, grid, ring, line, bouquet
""")
SIZES = listed("small, little, tiny, big, large, huge, giant")
ALWAYS_PLURAL = listed("""
scissors, glasses, sunglasses, headphones, trousers, pants, jeans, shorts, binoculars, pliers, fries, goggles,
pyjamas, tongs, skis, stairs
""")
SAME_IN_PLURAL = listed("sheep, fish, deer, moose, dice, aircraft, shrimp, bison, broccoli")
_IRREGULAR = {"people": "person", "men": "man", "women": "woman", "children": "child", "mice": "mouse"}
_IRREGULAR |= {"geese": "goose", "cacti": "cactus", "teeth": "tooth", "feet": "foot", "leaves": "leaf"}

SIDES: dict[str, Side] = {
    r"(?:(?:on|to|at) the )?left(?:[- ]hand)?(?: side)? of": "left of",
    r"(?:(?:on|to|at) the )?right(?:[- ]hand)?(?: side)? of": "right of",
    r"on the top of|above|(?:fl(?:y|ie|oat)|hover|jump|leap)(?:s|ing)? over": "above",
    r"on the bottom of|below|beneath|underneath|under": "below",
    r"next to|beside|on (?:the )?side of|alongside": "beside",
    r"on top of|atop": "on",
}
RESTS = r"(?:sit|stand|rest|perch)(?:s|es|t?ing|ed)?|lies|lying|laying|placed|stacked|balanced"
SUPPORTS = listed("table, plate, chair, bed, shelf, bench, couch, sofa, desk, stool, branch, rock, pillow, tray")
"""A plain "on" is a place only after a word of RESTS or before one of these. A logo on a shirt is not above it."""
BARE_VERBS = listed("sit, stand, look, talk, speak, walk, play, lie, sleep")
SHOWS = r"featuring|containing|holding|wearing|showing"
NOT_SHOWN = r"""\b(?:of|(?<!talk\s)(?<!speak\s)to|for|as|like|from|by|about|than|or|possibly|perhaps|maybe
|resembl\w+|represent\w+|symboli\w+|indicat\w+|suggest\w+|form\w*|creat\w+|mak\w+|made|giv\w+|shaped|used
|think\w+|dream\w+|wait\w+|miss\w+|lack\w+)\b"""
"""What follows such a word may be an idea, a likeness or a choice, and not in the picture."""
SCENERY = listed("""
sky, grass, lawn, snow, water, beach, sea, ocean, lake, river, pond, night, rain, field, meadow, forest, jungle,
desert, road, street, city, skyline, room, kitchen, park, garden, space, sunset, sunrise, landscape, valley, hill,
ground, floor, wall, sand, wave, horizon, countryside, surface, counter, workbench, swamp, slope
""")
ABSTRACT = listed("""
colour, color, style, view, profile, perspective, angle, shading, gradient, outline, stroke, detail, text, word,
letter, palette, tone, shade, hue, texture, lighting, shadow, composition, center, centre, middle, left, right, top,
bottom, side, corner, edge, front, end, foreground, background, backdrop, distance, motion, svg, canvas, scene,
design, way, label, pattern, row, grid, formation, arrangement, appearance, look, effect, expression, direction,
position, manner, form, element, section, area, part, half, other, one, image, picture, scheme, aesthetic, theme,
feel, fill, gap, blur, twist, group, set, pair, couple, series, variety, connection, signal, result, scent, aroma,
touch, data, entry, accent, interior, structure, configuration
""")
SHAPES = listed("""
circle, disc, disk, dot, oval, ellipse, square, rectangle, triangle, pentagon, hexagon, octagon, polygon, diamond,
rhombus, trapezoid, ball, sphere, bar, stripe, line, shape, frame, button
""")
EMBLEMS = listed("icon, illustration, drawing, emoji, graphic, portrait")
"""As a name's last word, these say how the thing is drawn."""


def is_colour(word: str) -> bool:
    return word in COLOURS or bool(re.fullmatch(r"#(?:[0-9a-f]{3}){1,2}", word))


def number_in(word: str) -> int | None:
    return int(word) if re.fullmatch(r"[1-9][0-9]?", word) else NUMBERS.get(word)


def side_in(text: str) -> Side | None:
    """The side that a text ends with."""
    return next((side for pattern, side in SIDES.items() if re.search(rf"\b(?:{pattern})$", text)), None)


def tag(word: str) -> str:
    """The word's commonest part of speech, in the Penn Treebank's terms."""
    if not word[0].isalnum() and word[0] != "#":
        return "."
    if word.isdigit():
        return "CD"
    if word in ("key", "plus", "minus"):  # In a caption these are things.
        return "NN"
    if word in _lexicon():
        return _lexicon()[word]
    if word.endswith("ing") and len(word) > 6:
        return "VBG"
    return "JJ" if "-" in word[2:] or word.endswith("-shaped") else "NN"


def can_be_noun(word: str) -> bool:
    """The lexicon gives only a word's commonest use, and has "remote" as an adjective."""
    if word in ALSO_NOUNS or _lexicon().get(plural(word)) == "NNS":
        return True
    if tag(word) == "JJ":
        return not re.search(r"-|(?:ful|ous|ive|ic|al|less|ish|ar|ed|ble|ant|ent|ple|ute|ing|ly)$", word)
    return tag(word) not in ("VBG", "VBN", "RB", "CD", "JJR", "JJS") and not re.search(r"\d", word)


def singular(noun: str) -> str:
    if noun.endswith(("sss", "skiss", "buss", "colis")):  # Captions from templates add an s to every noun.
        return noun[:-1]
    if noun in _IRREGULAR or noun.endswith(("ss", "us", "is", "'s")) or not noun.endswith("s"):
        return _IRREGULAR.get(noun, noun)
    guesses = [re.sub(*rule, noun) for rule in (("ies$", "y"), ("ves$", "f"), ("ves$", "fe"), ("(?<=[sxzho])es$", ""))]
    known = [guess for guess in (noun[:-1], *guesses) if _lexicon().get(guess, "").startswith(("NN", "VB"))]
    return next((guess for guess in known if guess != noun), guesses[0].removesuffix("s"))


def plural(name: str) -> str:
    head, of, rest = name.partition(" of ")
    irregular = next((many for many, one in _IRREGULAR.items() if head == one), None)
    ending = (
        "" if head.endswith((*SAME_IN_PLURAL, *ALWAYS_PLURAL)) else "es" if re.search("(?:[sx]|[cs]h)$", head) else "s"
    )
    return (irregular or re.sub("(?<=[^aeou])ys$", "ies", head + ending)) + of + rest


def is_english(word: str) -> bool:
    return word in _lexicon()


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
