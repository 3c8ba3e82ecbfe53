"""Rebuild the probe with which `draw` finds writing, patch by patch. It takes about three minutes of one core.

python scripts/writing_probe.py

Each picture has random emoji or icons and plain shapes, and most have random words in one of matplotlib's fonts.
"""

import io
import re
import sys
from pathlib import Path
from random import Random

import cairosvg
import matplotlib
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from safetensors.numpy import save_file

from limner.models.embedder import EmbedderOptions
from limner.models.embedder.backends import load_backend
from limner.tasks.draw.finder.figure import SIDE, patch_shares
from limner.tasks.draw.finder.writing import PROBE, probe_inputs

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from artists import CLUTTER, icon_set, placed
from drawings import svg

PICTURES, HELD_OUT = 420, 40
ARTISTS = ("twemoji", "openmoji", "game-icons")
MAY_HOLD_LETTERS = re.compile(
    "button|key|flag|letter|sign|indicator|arrow|card|dice|mark|input|calendar|skin|-of-|person|man"
)
FONTS = [
    font
    for font in sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("*.ttf"))
    if re.match("DejaVu(?!.*Display)|STIXGeneral|cm(b|r|ss|tt|ti)10", font.name)
]


def colour(random):
    return "#" + "".join(f"{random.randrange(256):02x}" for _ in range(3))


def drawing(random):
    artist = random.choice(ARTISTS)
    names = [name for name in icon_set(artist)["icons"] if not MAY_HOLD_LETTERS.search(name)]
    shapes = random.choice(["", "", f'<rect width="100" height="100" fill="{colour(random)}"/>', *CLUTTER.values()])
    count = random.choice([0, 1, 1, 2, 3, 5])
    for number in range(count):
        spot = (
            (15 + 70 * (number + 0.5) / count, random.uniform(40, 60))
            if random.random() < 0.5
            else (random.uniform(20, 80), random.uniform(20, 80))
        )
        shapes += placed(artist, random.choice(names), *spot, random.uniform(50, 95) / count**0.7)
    for _ in range(random.choice([0, 0, 3, 8])):
        x, y, size = (random.uniform(5, 90) for _ in range(3))
        kinds = (
            f'circle cx="{x}" cy="{y}" r="{size / 7}"',
            f'rect x="{x}" y="{y}" width="{size / 9}" height="{x / 5}"',
            f'path d="M{x} {y}l{size / 8} 14l{size / 8} -14"',
        )
        shapes += (
            f'<{random.choice(kinds)} fill="{random.choice(["none", colour(random)])}" stroke="{colour(random)}"/>'
        )
    png = cairosvg.svg2png(
        svg(shapes).encode(), output_width=2 * SIDE, output_height=2 * SIDE, background_color="white"
    )
    return Image.open(io.BytesIO(png)).convert("RGB"), names


def write(image, words, random):
    """Adds the words in a colour that can be read, and gives the box that they fill."""
    text = random.choice([str.upper, str.upper, str.lower, str.title])(words)
    font = ImageFont.truetype(random.choice(FONTS), 90)
    thick = random.choice([0, 0, 2, 4])
    left, top, right, bottom = font.getbbox(text, stroke_width=thick)
    letters = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(letters).text((-left, -top), text, 255, font, stroke_width=thick)
    if random.random() < 0.2:  # Letters made of blocks.
        letters = letters.resize((letters.width // 10 + 1, letters.height // 10 + 1), Image.Resampling.BOX).point(
            lambda value: 255 * (value > 110)
        )
    height = round(18 * 7 ** random.random())
    width = min(round(height * letters.width / letters.height * random.uniform(0.8, 1.2)), image.width - 10)
    letters = letters.resize((width, height), Image.Resampling.BOX).rotate(
        random.choice([0, 0, 0, random.uniform(-25, 25)]), expand=True
    )
    spot = tuple(random.randrange(max(1, room - own)) for room, own in zip(image.size, letters.size, strict=True))
    behind = np.asarray(image.crop((*spot, spot[0] + letters.width, spot[1] + letters.height))).mean()
    ink = tuple(random.randrange(150) if behind > 128 else random.randrange(170, 256) for _ in range(3))
    image.paste(ink, (*spot, spot[0] + letters.width, spot[1] + letters.height), letters)
    mask = Image.new("L", image.size)
    mask.paste(letters, spot)
    return np.asarray(mask.reduce(2)) > 30


def example(backend, number):
    random = Random(number)
    image, names = drawing(random)
    mask = np.zeros((SIDE, SIDE), bool)
    for _ in range(random.choice([0, 1, 1, 2])):
        mask |= write(image, " ".join(random.choice(names).split("-")[: random.randint(1, 2)]), random)
    shares = patch_shares([mask])[0]
    is_clear = (shares == 0) | (shares > 0.12)
    return probe_inputs(backend.images([image], 1)[0].patches)[is_clear], shares[is_clear] > 0


def main():
    backend = load_backend(EmbedderOptions())
    examples = [example(backend, number) for number in range(PICTURES)]
    (x, y), (held_x, held_y) = (
        [torch.from_numpy(np.concatenate(parts)).float() for parts in zip(*chosen, strict=True)]
        for chosen in (examples[HELD_OUT:], examples[:HELD_OUT])
    )
    probe = torch.nn.Linear(x.shape[1], 1)
    torch.nn.init.zeros_(probe.weight)
    optimiser = torch.optim.LBFGS(probe.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        value = (
            torch.nn.functional.binary_cross_entropy_with_logits(probe(x)[:, 0], y) + 2e-3 * probe.weight.square().sum()
        )
        value.backward()
        return value

    optimiser.step(loss)
    found = (probe(held_x)[:, 0] > 0).float()
    print(f"held out: finds {found[held_y == 1].mean():.1%} of the written patches")
    print(f"held out: takes {found[held_y == 0].mean():.2%} of the rest for writing")
    save_file({name: weight.numpy() for name, weight in probe.state_dict().items()}, PROBE, {"version": "1"})


if __name__ == "__main__":
    main()
