"""Wallpapers to go behind an eye, and textures and clutter to go over one."""

import numpy as np
from canvas import SIDE, Canvas, box, hair, hsv, mix, oval, polar, rgb, ribbon
from PIL import Image, ImageFilter

from limner.tasks.eye.finder.found import STYLES

_PALETTES = {
    "glitch": "#ff0044 #00ffff #3355ff #ff3ca8 #30ff80 #b060ff #e8f0ff",
    "anime": "#ffd9e6 #fde6d4 #f6c3ae #f7a0a8 #d8e8ff #e6d4fa #fff4ec",
    "nouveau": "#c9a548 #7d8f5a #e9dcb8 #b9765a #4f6f66 #d8b8a0 #8a6a2a #2f4a44",
    "collage": "#d95f4b #2a7f86 #e8c36a #f6f0e2 #c8a878 #e8a0a8 #30405a #b8b4a8",
    "woodcut": "#f0e2c0 #ece0c4 #f4efe2 #e0cfa4 #f0e2c0 #c8402a #27456e",
    "graphic": "#e63322 #123a7a #f7c600 #f4ead2 #12857c #f26a4f #f2a0b0 #1b1a1f #f08a1c",
}
WHOLE = box(-256, -256, 512, 512)


def colour_of(c: Canvas, style: str | None) -> tuple:
    r = c.random
    if style == "psych":
        return hsv(r.random(), r.uniform(0.7, 1), r.uniform(0.85, 1))
    anything = hsv(r.random(), r.uniform(0, 0.8), r.uniform(0.3, 1))
    return mix(rgb(r.choice(_PALETTES[style].split())), anything, r.uniform(0, 0.12)) if style else anything


def dark(c: Canvas) -> tuple:
    return hsv(c.random.random(), c.random.uniform(0, 0.7), c.random.uniform(0.03, 0.2))


def anywhere(c: Canvas, reach: float = 256) -> np.ndarray:
    return c.noise.uniform(-reach, reach, 2)


def dots(c: Canvas, corner, width: float, height: float, colour: tuple, step: float, alpha: int = 255) -> None:
    dot = oval((0, 0), step * c.random.uniform(0.15, 0.36), corners=8)
    for row, y in enumerate(np.arange(0, height, step)):
        for x in np.arange(row % 2 * step / 2, width, step):
            c.fill(dot + corner + (x, y), colour, alpha)


def _plain(c, style):
    pass


def _washes(c, style):
    for _ in range(c.random.randint(2, 7)):
        c.wash(oval(anywhere(c), *c.noise.uniform(60, 260, 2)), colour_of(c, style), c.random.randint(60, 200), 16)


def _gradient(c, style):
    top, bottom = colour_of(c, style), colour_of(c, style)
    for y in range(0, 512, 8):
        c.fill(box(-256, y - 256, 512, 9), mix(top, bottom, y / 512))


def _bars(c, style):
    thick = c.random.choice([2, 3, 8, 20])
    for y in range(-256, 256, c.random.randint(4, 12) + thick // 2):
        bar = box(c.random.uniform(-400, 200), y, c.random.uniform(20, 400), thick)
        c.fill(bar, colour_of(c, style), c.random.choice([90, 255]))


def _sparkles(c, style):
    for _ in range(c.random.randint(8, 45)):
        at, size = anywhere(c), c.random.uniform(6, 28)
        star = polar(at, np.tile([size, size / 5], 4), np.arange(8) * 45)
        c.fill(star if c.chance(0.7) else oval(at, size), (255, 255, 255), c.random.randint(120, 255))


def _tendrils(c, style):
    r, colour, weight = c.random, colour_of(c, style), c.random.uniform(1.5, 6)
    for _ in range(r.randint(10, 40)):
        path = hair(anywhere(c), r.uniform(0, 360), r.uniform(120, 380), r.uniform(-90, 90), r.choice([-700, 700]))
        c.line(path, colour, weight)
        if c.chance(0.5):
            c.fill(ribbon(hair(path[8], r.uniform(0, 360), 60, 30), [0, 12, 9, 0]), colour_of(c, style))


def _frame(c, style):
    colour = colour_of(c, style)
    for size in c.noise.uniform(205, 250, c.random.randint(1, 3)):
        edge = oval((0, 0), size) if c.chance(0.5) else box(-size, -size, 2 * size, 2 * size)[[0, 1, 2, 3, 0]]
        c.line(edge, colour, c.random.uniform(2, 12))


def _scraps(c, style):
    for _ in range(c.random.randint(8, 30)):
        edge = c.rough(oval(anywhere(c), *c.noise.uniform(35, 130, 2), c.random.choice([4, 5, 24])), 9)
        if c.chance(0.5):
            c.fill(c.rough(edge, 5) + 4, c.random.choice([(250, 246, 236), (60, 50, 40)]), 170)
        c.fill(edge, colour_of(c, style))
    dots(c, anywhere(c) - 80, 220, 130, dark(c), c.random.uniform(9, 15))


def _rings(c, style):
    r, angles = c.random, np.linspace(0, 360, 145)
    waves, depth, squash, hue = r.randint(5, 16), r.choice([0, 0.04, 0.1]), r.choice([1, 1, 0.7]), r.random()
    turn = r.uniform(0.04, 0.2)
    for i, radius in enumerate(range(520, 10, -r.randint(10, 34))):
        colour = hsv(hue + i * turn, 0.9, 1) if style == "psych" else colour_of(c, style)
        c.fill(polar((0, 0), radius * (1 + depth * np.sin(np.radians(angles * waves))), angles) * (1, squash), colour)


def _rays(c, style):
    step, bend = c.random.choice([4, 6, 10, 15, 20]), c.random.choice([0, 0, 70])
    for angle in range(0, 360, step):
        colour = (20, 16, 12) if style == "woodcut" else colour_of(c, style)
        c.fill(ribbon(hair((0, 0), angle, 460, bend), [0, step * 1.8]), colour)


def _cuts(c, style):
    r = c.random
    ink = dark(c) if sum(c.image.getpixel((3, 3))) > 300 else (238, 226, 196)
    angle, swirl, length, tapered = r.uniform(0, 180), r.uniform(0, 0.3), r.uniform(25, 90), c.chance(0.5)
    for _ in range(r.randint(120, 450)):
        at, weight = anywhere(c, 280), r.uniform(1, 5)
        half = polar((0, 0), length / 2, angle + swirl * at[0])
        if tapered:
            across = half[::-1] * (1, -1) * 2 * weight / length
            c.fill([at - half, at + across, at + half, at - across], ink)
        else:
            c.line([at - half, at + half], ink, weight)


def _waves(c, style):
    x, depth, period = np.linspace(-260, 260, 50), c.random.uniform(0, 22), c.random.uniform(15, 70)
    step, one = c.random.randint(8, 30), dark(c) if style == "woodcut" else None
    for y in range(-280, 280, step):
        c.line(np.stack([x, y + depth * np.sin(x / period + y / 60)], 1), one or colour_of(c, style), step * 0.45)


def _blocks(c, style):
    for _ in range(c.random.randint(2, 7)):
        size = c.noise.uniform(90, 330, 2)
        rounded = oval(anywhere(c), size[0] * 0.6, corners=c.random.choice([3, 48, 48]))
        c.fill(rounded if c.chance(0.5) else box(*np.round(anywhere(c) / 128) * 128 - 128, *size), colour_of(c, style))


_PATTERNS = {
    "glitch": (_bars, _bars, _plain),
    "anime": (_sparkles, _washes, _gradient, _plain),
    "nouveau": (_tendrils, _tendrils, _frame, _washes),
    "collage": (_scraps,),
    "psych": (_rings, _rings, _rays, _waves),
    "woodcut": (_cuts, _cuts, _rays, _waves),
    "graphic": (_blocks, _blocks, _blocks, _rays, _plain),
    None: (_plain, _plain, _washes, _gradient),
}


def wallpaper(c: Canvas, style: str | None) -> None:
    c.place()
    is_dark = c.chance({"glitch": 0.95, "woodcut": 0.3, "psych": 0.3}.get(style, 0.07))
    base = colour_of(c, style) if style else mix(colour_of(c, None), (255, 250, 240), c.random.uniform(0.3, 1))
    c.fill(WHOLE, dark(c) if is_dark else base)
    for pattern in dict.fromkeys(c.random.choices(_PATTERNS[style], k=2)):
        pattern(c, style)


def scanlines(c: Canvas) -> None:
    step, alpha = c.random.randint(3, 9), c.random.randint(50, 170)
    for y in range(-256, 256, step):
        c.line([(-256, y), (256, y)], (0, 0, 0), step * 0.4, alpha)


def split_channels(c: Canvas) -> None:
    pixels, shift = np.array(c.image), c.random.randint(3, 11)
    pixels[..., 0], pixels[..., 2] = np.roll(pixels[..., 0], shift, 1), np.roll(pixels[..., 2], -shift, 1)
    for _ in range(c.random.randint(0, 9)):
        top = c.random.randrange(SIDE)
        rows = slice(top, top + c.random.randint(3, 18))
        pixels[rows] = np.roll(pixels[rows], c.random.randint(-28, 28), 1)
    c.image = Image.fromarray(pixels)


def grain(c: Canvas, strength: float | None = None) -> None:
    side = c.random.choice([112, 224, 224])
    noise = c.noise.integers(0, 256, (side, side, 3) if c.chance(0.3) else (side, side), np.uint8)
    layer = Image.fromarray(noise).convert("RGB").resize((SIDE, SIDE), Image.Resampling.NEAREST)
    c.image = Image.blend(c.image, layer, strength or c.random.uniform(0.1, 0.35))


def _specks(c):
    colour, size, alpha = (
        c.random.choice([dark(c), (255, 255, 255), None]),
        c.random.uniform(1, 4),
        c.random.randint(90, 255),
    )
    speck = oval((0, 0), size, corners=6)
    for at in c.noise.uniform(-256, 256, (c.random.randint(300, 1500), 2)):
        c.fill(speck + at, colour or colour_of(c, None), alpha)


def _hatching(c):
    colour, step, alpha = (
        c.random.choice([dark(c), colour_of(c, None)]),
        c.random.randint(6, 16),
        c.random.randint(70, 230),
    )
    for angle in c.noise.uniform(0, 180, c.random.randint(1, 2)):
        for offset in range(-360, 360, step):
            c.line(polar(polar((0, 0), offset, angle + 90), np.array([-370, 370]), angle), colour, step / 6, alpha)


def _scribbles(c):
    r = c.random
    style, one, length, weight = r.choice(STYLES), r.choice([dark(c), None]), r.uniform(20, 200), r.uniform(0.8, 3)
    bend = r.choice([0, 60, 300])
    for _ in range(int(r.uniform(4000, 14000) / length)):
        path = hair(anywhere(c), r.uniform(0, 360), length, r.uniform(-bend, bend))
        c.line(path, one or colour_of(c, style), weight, r.randint(90, 255))


def _confetti(c):
    r = c.random
    style, size, alpha = r.choice(STYLES), r.uniform(6, 24), r.choice([70, 140, 255])
    for _ in range(int(r.uniform(500, 2000) / size)):
        c.fill(
            c.rough(oval(anywhere(c), size * r.uniform(0.4, 1), corners=r.choice([3, 4, 14])), 2),
            colour_of(c, style),
            alpha,
        )


def _halftone(c):
    dots(c, (-256, -256), 512, 512, dark(c), c.random.uniform(11, 18), c.random.randint(60, 200))


def _stains(c):
    for _ in range(c.random.randint(3, 12)):
        c.wash(oval(anywhere(c, 200), *c.noise.uniform(40, 200, 2)), colour_of(c, None), c.random.randint(25, 70), 14)


def _pattern(c):
    before, style = c.image.copy(), c.random.choice(STYLES)
    c.random.choice(_PATTERNS[style])(c, style)
    c.image = Image.blend(before, c.image, c.random.uniform(0.2, 0.5))


def overlay(c: Canvas, within: Image.Image | None = None) -> None:
    """One or two textures that take no notice of what lies under them."""
    c.place()
    kinds = [scanlines, split_channels, grain, _specks, _hatching, _scribbles, _scribbles, _confetti, _halftone]
    with c.inside(within):
        for kind in c.random.sample([*kinds, _stains, _stains, _pattern], c.random.choice([1, 1, 2])):
            kind(c)


def blur(c: Canvas, radius: float) -> None:
    c.image = c.image.filter(ImageFilter.GaussianBlur(radius))
