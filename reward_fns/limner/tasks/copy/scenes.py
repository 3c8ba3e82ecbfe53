"""Simple numbered pictures of flat shapes, for `copy` to start on. Labels name them, so a number's scene is fixed."""

import random
from pathlib import Path

from PIL import Image, ImageDraw
from platformdirs import user_cache_path

from limner.files.atomic import replacing

SIZE = 256

_GROUNDS = ("#f7f1e3", "#dcecf5", "#fbe3d6", "#e3efd9", "#1d2440", "#33302e")
_INKS = ("#d63230", "#f28c28", "#f2c12e", "#2e9e5b", "#1f78c8", "#7b4bb7", "#e9679d", "#17a5a5")


def scene(number: int) -> Image.Image:
    chance = random.Random(number).random  # Python keeps only this method the same between versions.
    side = SIZE * 2
    image = Image.new("RGB", (side, side), _GROUNDS[int(chance() * len(_GROUNDS))])
    draw = ImageDraw.Draw(image)
    inks = sorted(_INKS, key=lambda _: chance())
    if chance() < 0.4:
        draw.rectangle((0, side * (0.6 + 0.2 * chance()), side, side), inks.pop())
    for radius in sorted((side * (0.09 + 0.15 * chance()) for _ in range(2 + int(chance() * 3))), reverse=True):
        x, y = (radius + (side - 2 * radius) * chance() for _ in range(2))
        kind = chance()
        if kind < 0.4:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), inks.pop())
        elif kind < 0.7:
            draw.rectangle((x - radius, y - radius * kind * 1.4, x + radius, y + radius * kind * 1.4), inks.pop())
        else:
            draw.polygon([(x, y - radius), (x + radius, y + radius), (x - radius, y + radius)], inks.pop())
    return image.reduce(2)


def scene_file(number: int) -> Path:
    """The scene as a PNG in the user's cache folder."""
    path = user_cache_path("limner") / "scenes-1" / f"{number}.png"
    if not path.exists():
        with replacing(path) as draft:
            scene(number).save(draft, "PNG")
    return path
