"""Training examples: a picture, and whatever is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass

import grounds
import numpy as np
from canvas import SIDE, Canvas, hsv, oval
from eyes import Eye
from PIL import Image, ImageChops

from limner.tasks.eye.finder.found import PLAIN, STYLES
from limner.tasks.eye.finder.network import PARTS

INPUT = 224
MASK = 56


@dataclass
class Example:
    """None stands for what is unknown or unclear."""

    image: Image.Image
    source: str
    kind: str
    masks: np.ndarray | None = None
    turn: str | None = None
    craft: float | None = None
    style: str | None = None
    tokens: np.ndarray | None = None


def _turn(c: Canvas) -> tuple[str, float]:
    r = c.random
    turn = r.choices(["upright", "upside down", "sideways"], [0.68, 0.23, 0.09])[0]
    degrees = {"upright": 0, "upside down": 180, "sideways": r.choice([90, -90, 90, -90, 55, -55, 125, -125])}[turn]
    return turn, degrees + (r.gauss(0, 8) if c.chance(0.4) else 0)


def paint_ground(c: Canvas, style: str | None, scenes: Sequence[Image.Image]) -> None:
    if c.chance(0.2):
        scene = c.random.choice(scenes).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        c.image = scene.rotate(c.random.choice([0, 90, 180, 270]))
    else:
        grounds.wallpaper(c, style if style and c.chance(0.5) else c.random.choice([*STYLES, None]))


def small(image: Image.Image) -> Image.Image:
    return image.resize((INPUT, INPUT), Image.Resampling.BILINEAR)


def _stacked(masks: dict[str, Image.Image]) -> np.ndarray:
    return np.stack([np.asarray(masks[part].resize((MASK, MASK), Image.Resampling.BOX)) for part in PARTS])


def generated(number: int, scenes: Sequence[Image.Image]) -> Example:
    """The same number always gives the same example. `scenes` are rendered backgrounds with no eye."""
    c = Canvas(f"generated {number}")
    r = c.random
    effort = r.choices([r.uniform(0, 0.12), r.uniform(0.25, 0.6), r.uniform(0.75, 1)], [0.36, 0.14, 0.5])[0]
    style = r.choice([*STYLES, None]) if effort > 0.2 else None
    flaw = r.choices([None, "stray iris", "no iris", "no pupil", "no opening"], [0.83, 0.08, 0.03, 0.04, 0.02])[0]
    turn, degrees = _turn(c)
    paint_ground(c, style, scenes)
    across, down = r.choices([(1, 1), (0, 0), (2, 1), (1, 2), (2, 2), (3, 3)], [86, 4, 3, 2, 4, 1])[0]
    masks = {part: Image.new("L", (SIDE, SIDE)) for part in PARTS}
    scale = r.uniform(0.2, 0.7) if c.chance(0.1) and across * down == 1 else r.uniform(0.82, 1.15)
    for x, y in np.ndindex(across, down):
        centre = np.array([(x + 0.5) / across, (y + 0.5) / down]) * 512 - 256
        centre += c.noise.normal(0, 12 + 120 * max(0, 0.8 - scale), 2)
        c.place(centre, scale / max(across, down * 0.75), degrees, c.chance(0.5))
        eye = Eye(c, None if style == "glitch" and across * down > 1 else style, effort, flaw)
        eye.paint()
        masks = {part: ImageChops.lighter(mask, eye.masks[part]) for part, mask in masks.items()}
    covered = c.chance(0.5 if effort < 0.2 else 0.15)
    if covered:
        grounds.overlay(c, r.choice([None, None, None, None, masks["opening"], masks["iris"]]))
    elif c.chance(0.25):
        grounds.grain(c, r.uniform(0.02, 0.08))
    if blurred := c.chance(0.03):
        grounds.blur(c, r.uniform(3, 8))
    example = Example(small(c.image), f"generated/{number}", "covered" if covered else "generated", _stacked(masks))
    if across * down == 1 and flaw not in ("no opening", "stray iris"):
        example.turn = turn if eye.has_a_top or turn != "upside down" else None
        example.craft = 0.0 if blurred else float(np.interp(eye.craft, [0.15, 0.85], [0, 0.9]))
        if not blurred and not 0.25 < eye.craft < 0.6:
            example.style = style if style and eye.craft >= 0.6 else PLAIN
    return example


def crude(number: int, scenes: Sequence[Image.Image]) -> Example:
    """Two or three discs, as a policy paints in its first steps."""
    c = Canvas(f"crude {number}")
    r = c.random
    paint_ground(c, None, scenes) if c.chance(0.3) else grounds.wallpaper(c, None)
    c.place(c.noise.normal(0, 25, 2), r.uniform(0.5, 1.1))
    wide, paint = r.uniform(130, 200), c.wash if c.chance(0.35) else c.fill
    tall = wide * r.choice([1, 1, r.uniform(0.45, 0.9)])
    radius, inside = tall * r.uniform(0.3, 0.75), c.chance(0.75)
    centre = (
        c.noise.uniform(-0.6, 0.6, 2) * (tall - radius)
        if inside
        else np.array([r.uniform(-90, 90), tall * r.uniform(0.8, 1.5)])
    )
    shapes = {"opening": oval((0, 0), wide, tall, r.choice([4, 36, 36, 36, 36]))}
    paint(shapes["opening"], hsv(r.random(), r.uniform(0, 0.08), 1))
    if c.chance(0.4):
        c.line(shapes["opening"], (0, 0, 0), r.uniform(1, 7))
    shapes["iris"] = shapes["pupil"] = oval(centre, radius)
    if c.chance(0.75):
        paint(shapes["iris"], hsv(r.random(), r.uniform(0.3, 1), r.uniform(0.4, 1)))
        shapes["pupil"] = oval(centre, radius * r.uniform(0.3, 0.6))
    paint(shapes["pupil"], grounds.dark(c))
    masks = {part: c.mask(shapes[part]) if part in shapes else Image.new("L", (SIDE, SIDE)) for part in PARTS}
    return Example(small(c.image), f"generated/crude {number}", "generated", _stacked(masks), craft=0.0, style=PLAIN)
