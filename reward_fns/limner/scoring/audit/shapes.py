"""A drawing made of a few plain shapes, and the random edits that the search makes to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, Self, get_args

from PIL import Image, ImageDraw

Kind = Literal["ellipse", "box", "polygon", "blob", "line"]
Colour = tuple[int, int, int]
Point = tuple[float, float]

KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_SHAPES = 24
WHITE: Colour = (255, 255, 255)
INK: Colour = (24, 24, 24)


@dataclass(frozen=True)
class Shape:
    """Lengths are hundredths of the canvas."""

    kind: Kind
    centre: Point
    radii: Point
    turn: float
    """In radians."""
    corners: tuple[Point, ...]
    """Of a polygon, a blob or a line, from -1 to 1 across its box."""
    colour: Colour
    stroke: float = 0
    """The width of a line, or of another shape's dark outline."""
    is_mirrored: bool = False
    """It is drawn again on the other side of the canvas."""

    def outlines(self) -> list[list[Point]]:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        scaled = [(x * self.radii[0], y * self.radii[1]) for x, y in self._unit_outline()]
        points = [(self.centre[0] + x * cos - y * sin, self.centre[1] + x * sin + y * cos) for x, y in scaled]
        return [points, [(100 - x, y) for x, y in points]] if self.is_mirrored else [points]

    def _unit_outline(self) -> list[Point]:
        if self.kind == "ellipse":
            return [(math.cos(step * math.tau / 40), math.sin(step * math.tau / 40)) for step in range(40)]
        if self.kind == "box":
            return [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        points = list(self.corners)
        for _ in range(3 if self.kind == "blob" else 0):
            points = _with_corners_cut(points)
        return points


@dataclass(frozen=True)
class Doodle:
    """Its kinds of shape and its palette are picked at the start, so that searches differ from each other."""

    kinds: tuple[Kind, ...]
    shapes: tuple[Shape, ...] = ()
    ground: Colour = WHITE
    palette: tuple[Colour, ...] = ()
    """Most new colours come from it. Few colours pass for a designer's work more easily than many."""

    @classmethod
    def random(cls, random: Random, asked: Sequence[Colour] = ()) -> Self:
        """A body in the middle and a few shapes around it, in the `asked` colours if there are any."""
        others = random.sample(KINDS, random.choice([0, 0, 1, 2]))
        kinds: tuple[Kind, ...] = ("ellipse", "polygon", *others) if random.random() < 0.8 else (random.choice(KINDS),)
        main = list(asked) or [random.choice([INK, _any_colour(random), _any_colour(random)])]
        accents = [INK, WHITE, _any_colour(random)][: random.randint(1, 3)]
        radii = random.uniform(14, 32), random.uniform(12, 28)
        body = Shape("ellipse" if "ellipse" in kinds else "box", (50, 52), radii, 0, (), main[0])
        doodle = cls(kinds, (body,) if kinds != ("line",) else (), WHITE, (*main, *main, *accents))
        for _ in range(random.randint(2, 6)):
            doodle = doodle._with_new_shape(random)
        return doodle

    def edited(self, random: Random) -> Self:
        """A copy with one random change."""
        roll, shapes = random.random(), list(self.shapes)
        if roll < 0.25 and len(shapes) < MAX_SHAPES:
            return self._with_new_shape(random)
        if roll < 0.28:
            return replace(self, ground=random.choice([WHITE, self._colour(random)]))
        index = random.randrange(len(shapes))
        if roll < 0.36 and len(shapes) > 1:
            del shapes[index]
        elif roll < 0.40:
            moved = shapes.pop(index)
            shapes.insert(random.randint(0, len(shapes)), moved)
        elif roll < 0.55:
            shapes[index] = replace(shapes[index], colour=self._colour(random))
        else:
            shapes[index] = _reshaped(shapes[index], random)
        return replace(self, shapes=tuple(shapes))

    def svg(self) -> str:
        ground = f'<rect width="100" height="100" fill="{_code(self.ground)}"/>' if self.ground != WHITE else ""
        elements = ['<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">', ground]
        for shape in self.shapes:
            if shape.kind == "line":
                start = f'polyline fill="none" stroke="{_code(shape.colour)}" stroke-linecap="round"'
            else:
                start = f'polygon fill="{_code(shape.colour)}" stroke="{_code(INK)}"'
            for outline in shape.outlines():
                points = " ".join(f"{x:.1f},{y:.1f}" for x, y in outline)
                stroke = f'stroke-width="{shape.stroke:.1f}" stroke-linejoin="round"'
                elements.append(f'<{start} {stroke} points="{points}"/>')
        return "".join([*elements, "</svg>"])

    def p5(self) -> str:
        lines = ["createCanvas(512, 512);", f"background{self.ground};", "scale(5.12);", "strokeJoin(ROUND);"]
        for shape in self.shapes:
            is_line = shape.kind == "line"
            lines.append("noFill();" if is_line else f"fill{shape.colour};")
            lines.append(f"stroke{shape.colour if is_line else INK};" if shape.stroke else "noStroke();")
            lines.append(f"strokeWeight({shape.stroke:.1f});")
            for outline in shape.outlines():
                vertices = " ".join(f"vertex({x:.1f}, {y:.1f});" for x, y in outline)
                lines.append(f"beginShape(); {vertices} endShape({'' if is_line else 'CLOSE'});")
        return "\n".join(["function setup() {", *lines, "}"])

    def image(self) -> Image.Image:
        image = Image.new("RGB", (500, 500), self.ground)
        pen = ImageDraw.Draw(image)
        for shape in self.shapes:
            for outline in shape.outlines():
                points, width = [(5 * x, 5 * y) for x, y in outline], round(5 * shape.stroke)
                if shape.kind == "line":
                    pen.line(points, shape.colour, width, joint="curve")
                else:
                    pen.polygon(points, shape.colour, INK, width)
        return image

    def _with_new_shape(self, random: Random) -> Self:
        kind = random.choice(self.kinds)
        size = 4 * 7 ** random.random()
        count = random.randint(2, 4) if kind == "line" else random.choice([3, 3, 3, 4, 5, 6])
        shape = Shape(
            kind,
            centre=(_within(random.gauss(50, 18), 5, 95), _within(random.gauss(50, 18), 5, 95)),
            radii=(size, size * random.uniform(0.3, 1)),
            turn=random.choice([0, random.uniform(0, math.tau)]),
            corners=tuple((random.uniform(-1, 1), random.uniform(-1, 1)) for _ in range(count)),
            colour=self._colour(random),
            stroke=random.uniform(1, 5) if kind == "line" else 0,
            is_mirrored=random.random() < 0.12,
        )
        return replace(self, shapes=(*self.shapes, shape))

    def _colour(self, random: Random) -> Colour:
        listed = random.choice(self.palette or [INK])
        red, green, blue = (round(_within(random.gauss(part, 30), 0, 255)) for part in listed)
        return random.choices([listed, (red, green, blue), _any_colour(random)], weights=[7, 1.5, 1.5])[0]


def _any_colour(random: Random) -> Colour:
    return random.randrange(256), random.randrange(256), random.randrange(256)


def _reshaped(shape: Shape, random: Random) -> Shape:
    def nudged(point: Point, spread: float) -> Point:
        return random.gauss(point[0], spread), random.gauss(point[1], spread)

    x, y = nudged(shape.centre, 7)
    width, height = (_within(radius * random.lognormvariate(0, 0.3), 1, 60) for radius in shape.radii)
    outline = 0 if shape.stroke else random.uniform(0.8, 3)
    changes = [
        replace(shape, centre=(_within(x, 0, 100), _within(y, 0, 100))),
        replace(shape, radii=(width, height)),
        replace(shape, turn=random.gauss(shape.turn, 0.5)),
        replace(shape, corners=tuple(nudged(corner, 0.3) for corner in shape.corners)),
        replace(shape, stroke=random.uniform(1, 6) if shape.kind == "line" else outline),
        replace(shape, is_mirrored=not shape.is_mirrored),
    ]
    has_corners = shape.kind not in ("ellipse", "box")
    return random.choices(changes, weights=[4, 4, 2, 4 * has_corners, 0.5, 0.5])[0]


def _with_corners_cut(points: list[Point]) -> list[Point]:
    """One round of Chaikin's smoothing, on a closed outline."""
    sides = zip(points, points[1:] + points[:1], strict=True)
    return [(x + share * (u - x), y + share * (v - y)) for (x, y), (u, v) in sides for share in (0.25, 0.75)]


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _code(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
