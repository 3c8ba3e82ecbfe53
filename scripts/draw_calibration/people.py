"""People's drawings under licences that allow fitting on them, in the settings that users' drawings come in."""

import colorsys
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

from PIL import ImageColor

from artists import SKY_AND_LAWN, file_of, icon_set, placed
from drawings import svg
from limner import Rejected
from limner.media.svg.medium import Svg
from scenes import NEIGHBOURS

FITTED = {"twemoji": 240, "fxemoji": 180, "game-icons": 150, "tabler": 220, "openclipart": 220, "scenes": 70}
"""How many drawings are taken from each set."""
STAGED = {"twemoji": 70, "fxemoji": 60, "openclipart": 90}
"""More from these sets, of many parts, on the soft backdrops that models give their drawings."""
HELD_OUT = {"openmoji": 80}

CLIP_ART = Path("/usr/share/openclipart/svg")
MAX_BYTES = 24_000
_HELD_OUT_SUBJECTS = "|".join(re.findall(r"\w+", NEIGHBOURS["held-out"]))
_LEFT_OUT = re.compile(
    "button|keycap|flag|letter|indicator|input|calendar|skin|number|text|file-type|brand|math|alpha|ideograph|squared"
    rf"|japanese|-off$|playing.?card|\d|-[a-z](?:-|$)|oclock|thirty|{_HELD_OUT_SUBJECTS}"
)
"""Names of drawings that hold writing, come in dozens of variants, or show the benchmark's held-out subjects."""
_COLOUR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}(?=[\";])")


@dataclass(frozen=True)
class Artwork:
    artist: str
    name: str
    source: str
    size: float
    """In hundredths of the canvas."""
    ground: str

    def drawn(self, source: str | None = None, behind: str = "", over: str = "") -> str:
        """The drawing, or a changed copy of its source, in its setting."""
        root, rest = (source or self.source).split(">", 1)
        root = re.sub(r'\s(?:width|height|x|y)="[^"]*"', "", root)
        margin = (100 - self.size) / 2
        box = f'x="{margin:g}" y="{margin:g}" width="{self.size:g}" height="{self.size:g}" overflow="visible"'
        return svg(f"{self.ground}{behind}{root} {box}>{rest}{over}")


def artworks(counts: dict[str, int]) -> Iterator[Artwork]:
    for artist, count in counts.items():
        random = Random(artist)
        found = {"openclipart": _clip_art, "scenes": _scenes}.get(artist, _icons)(artist, random)
        for name, source in islice(found, count):
            ink = random.choice(["#000000", "#333333", "#777777", colour(random, 0.4), colour(random, 0.45)])
            size = random.choice([100, 100, 90, 76, 64]) if artist != "scenes" else 100
            ground = _ground(random)
            if "currentColor" in source and random.random() < 0.2:
                ground, ink, size = _tile(ink, random), "#ffffff", 60
            yield Artwork(artist, name, source.replace("currentColor", ink), size, ground)


def staged_artworks() -> Iterator[Artwork]:
    for artist, count in STAGED.items():
        random = Random(f"staged {artist}")
        found = (_clip_art if artist == "openclipart" else _icons)(artist, random)
        detailed = (each for each in found if len(re.findall("<(?:path|circle|ellipse)", each[1])) >= 7)
        for name, source in islice(detailed, count):
            yield Artwork(artist, name, source, random.uniform(50, 85), _stage(random))


def colour(random: Random, lightness: float) -> str:
    return _code(random.random(), lightness, random.uniform(0.4, 0.9))


def recoloured(source: str, random: Random) -> str:
    """Every hue is turned by one angle."""
    turn = random.uniform(0.15, 0.85)

    def turned(found: re.Match[str]) -> str:
        hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in ImageColor.getrgb(found[0])))
        return _code(hue + turn, lightness, saturation)

    return _COLOUR.sub(turned, source)


@cache
def names_in(artist: str) -> list[str]:
    return [name for name in icon_set(artist)["icons"] if not _LEFT_OUT.search(name)]


def _icons(artist: str, random: Random) -> Iterator[tuple[str, str]]:
    """One of each first word, so that a hundred arrows or faces count once."""
    names = names_in(artist)
    by_first_word = {name.split("-")[0]: name for name in random.sample(names, len(names))}
    for name in random.sample(list(by_first_word.values()), len(by_first_word)):
        if len(source := file_of(artist, name)) < MAX_BYTES:
            yield name.replace("-filled", "").replace("-", " "), source


def _clip_art(_: str, random: Random) -> Iterator[tuple[str, str]]:
    if not CLIP_ART.is_dir():
        raise SystemExit("Install the Open Clip Art Library first: apt-get install openclipart-svg")
    files = sorted(file for file in CLIP_ART.rglob("*.svg") if not file.is_symlink() and file.stat().st_size < 60_000)
    left_out = re.compile(rf"flag|special|logos|cards|mimetypes|shapes|unsorted|signs|geography|{_HELD_OUT_SUBJECTS}")
    files = [file for file in files if not left_out.search(str(file.relative_to(CLIP_ART)))]
    for file in random.sample(files, len(files)):
        if "computer" in file.parts and random.random() < 0.85:  # They are half of the library.
            continue
        try:
            source = Svg().clean_source(Svg().extract(file.read_text("utf-8", "replace")))
        except Rejected:
            continue
        if len(source) < MAX_BYTES and "viewBox" in source.split(">")[0]:
            yield " ".join(re.findall("[a-z]+", file.stem)[:2]), source


def _scenes(_: str, random: Random) -> Iterator[tuple[str, str]]:
    spots = {2: [(27, 50), (73, 50)], 3: [(25, 28), (75, 28), (50, 74)], 4: [(27, 27), (73, 27), (27, 73), (73, 73)]}
    while True:
        artist, count = random.choice(["twemoji", "fxemoji", "game-icons", "tabler"]), random.choice([2, 2, 2, 3, 4])
        names = [name for name in random.sample(names_in(artist), 40) if len(file_of(artist, name)) < 6000][:count]
        names = names[:1] * count if random.random() < 0.3 else names
        places = [spot[::-1] for spot in spots[count]] if random.random() < 0.4 else spots[count]
        size = random.uniform(28, 44)
        shapes = "".join(placed(artist, name, *spot, size) for name, spot in zip(names, places, strict=True))
        yield " and ".join(names).replace("-", " "), svg(shapes)


def _ground(random: Random) -> str:
    flat = f'<rect width="100" height="100" fill="{colour(random, random.uniform(0.75, 0.95))}"/>'
    return random.choices(["", flat, SKY_AND_LAWN], weights=[7, 2, 1])[0]


def _stage(random: Random) -> str:
    lightness = random.choices([(0.7, 0.92), (0.1, 0.4)], weights=[7, 3])[0]
    top, bottom = colour(random, random.uniform(*lightness)), colour(random, random.uniform(0.3, 0.9))
    stops = f'<stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/>'
    sky = f'<linearGradient id="sky" x2="0" y2="1">{stops}</linearGradient>'
    sky += f'<rect width="100" height="100" fill="{random.choice(["url(#sky)", top])}"/>'
    lawn = f'<rect y="{random.randint(70, 85)}" width="100" height="30" fill="{colour(random, 0.5)}"/>'
    shadow = f'<ellipse cx="50" cy="80" rx="34" ry="9" fill="{colour(random, 0.45)}"/>'
    return sky + random.choice(["", "", lawn, shadow])


def _tile(fill: str, random: Random) -> str:
    return f'<rect x="2" y="2" width="96" height="96" rx="{random.choice([0, 18, 48])}" fill="{fill}"/>'


def _code(hue: float, lightness: float, saturation: float) -> str:
    return "#" + "".join(f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue % 1, lightness, saturation))
