"""Pictures with words in them, in fonts and in strokes, and where the words are."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cairosvg
import matplotlib
import numpy as np
from lxml import etree
from people import colour, names_in
from PIL import Image, ImageDraw, ImageFont

from artists import CLUTTER, file_of, placed
from damage import evenly, stretches_of
from drawings import svg
from limner.scoring.audit.shapes import Doodle

SIDE = 448
FONTS = [
    font
    for font in sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("*.ttf"))
    if re.match("DejaVu(?!.*Display)|STIXGeneral|cm(b|r|ss|tt|ti)10", font.name)
]


@dataclass(frozen=True)
class Written:
    image: Image.Image
    mask: np.ndarray
    """The words' pixels, at half the size."""
    is_only_words: bool


def written(number: int) -> Written:
    """Two in five are words alone, as large as fit. The rest are drawings, most with smaller words over them."""
    random = Random(number)
    is_only_words = number % 5 < 2
    image = _scene(random, 0 if is_only_words else random.choice([0, 1, 1, 1, 2, 3]))
    mask = Image.new("L", image.size)
    count = random.choice([1, 1, 1, 2, 3] if is_only_words else [0, 1, 1, 2])
    for line in range(count):
        letters = random.choice([_in_a_font, _in_strokes])(_word(random), random)
        if is_only_words:
            width = round(SIDE * random.uniform(0.5, 0.95))
            height = min(round(width * letters.height / letters.width * random.uniform(0.9, 2)), SIDE * 3 // 4 // count)
            spot = (SIDE - width) // 2, round(SIDE * (line + 1) / (count + 1) - height / 2)
        else:
            height = round(22 * 6 ** random.random())
            width = min(round(height * letters.width / letters.height * random.uniform(0.8, 1.2)), SIDE - 10)
            spot = random.randrange(SIDE - width), random.randrange(SIDE - height)
        letters = letters.resize((width, height), Image.Resampling.BOX)
        letters = letters.rotate(random.choice([0, 0, 0, 0, random.uniform(-25, 25)]), expand=True)
        box = (*spot, spot[0] + letters.width, spot[1] + letters.height)
        is_light = np.asarray(image.crop(box)).mean() > 128
        image.paste(colour(random, random.uniform(0.05, 0.6) if is_light else random.uniform(0.6, 1)), box, letters)
        mask.paste(255, box, letters)
    return Written(image, np.asarray(mask.reduce(2)) > 30, is_only_words)


def _scene(random: Random, things: int) -> Image.Image:
    flat = f'<rect width="100" height="100" fill="{colour(random, random.random())}"/>'
    disc = f'<circle cx="50" cy="50" r="48" fill="{colour(random, 0.5)}"/>'
    shapes = random.choice(["", "", "", flat, flat, disc, random.choice(list(CLUTTER.values()))])
    for _ in range(things):
        artist = random.choice(["twemoji", "game-icons", "tabler"])
        spot = random.uniform(30, 70), random.uniform(30, 70)
        shapes += placed(artist, random.choice(names_in(artist)), *spot, random.uniform(50, 95) / things**0.7)
    if things and random.random() < 0.2:
        shapes = Doodle.random(random).svg()
    png = cairosvg.svg2png(svg(shapes).encode(), output_width=SIDE, output_height=SIDE, background_color="white")
    return Image.open(io.BytesIO(png)).convert("RGB")


def _word(random: Random) -> str:
    words = [word for name in names_in("twemoji") for word in name.split("-") if 3 <= len(word) <= 9]
    return random.choice([word for word in words if len(word) <= 4] if random.random() < 0.4 else words)


def _in_a_font(word: str, random: Random) -> Image.Image:
    text = random.choice([str.upper, str.upper, str.lower, str.title])(word)
    font, thick = ImageFont.truetype(random.choice(FONTS), 90), random.choice([0, 0, 2, 4])
    left, top, right, bottom = font.getbbox(text, stroke_width=thick)
    letters = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(letters).text((-left, -top), text, 255, font, stroke_width=thick)
    if random.random() < 0.25:  # Letters made of blocks.
        coarse = letters.resize((letters.width // 10 + 1, letters.height // 10 + 1), Image.Resampling.BOX)
        return coarse.point(lambda value: 255 * (value > 110))
    return letters


def _in_strokes(word: str, random: Random) -> Image.Image:
    """Tabler's capitals, smooth or as a few straight lines, with an unsteady hand."""
    step, width, shake = random.uniform(13, 18), random.randint(5, 30), random.choice([0, 0, 0.3, 0.6])
    corners = random.choice([None, 4, 6, 8])
    letters = Image.new("L", (round(10 * (step * len(word) + 8)), 240))
    pen = ImageDraw.Draw(letters)
    for place, letter in enumerate(word):
        for path in etree.fromstring(file_of("tabler", f"letter-{letter}")).iter("{*}path"):
            for points in stretches_of(path):
                points = evenly(points, corners) if corners and len(points) > 8 else points
                shaken = [point + step * place + complex(*(random.gauss(0, shake) for _ in "xy")) for point in points]
                pen.line([(10 * point.real, 10 * point.imag) for point in shaken], 255, width, joint="curve")
    return letters.crop(letters.getbbox())
