"""Generated eyes, from clip art to worked illustrations in each style, with the mask of every part."""

import grounds
import numpy as np
from canvas import SIDE, Canvas, box, hair, hsv, mix, oval, polar, ribbon
from grounds import colour_of, dark
from PIL import Image, ImageChops

from limner.tasks.eye.finder.network import PARTS

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
DOWN = np.array([0, 1])


class Eye:
    """One design. `effort` is the chance of each refinement, and `craft` the share of them that it got."""

    def __init__(self, c: Canvas, style: str | None, effort: float, flaw: str | None) -> None:
        self.c, self.style, self.effort, self.flaw = c, style, effort, flaw
        self.masks = {part: Image.new("L", (SIDE, SIDE)) for part in PARTS}
        self.has_a_top = False
        """Whether anything shows which way is up."""
        self._offered = self._taken = 0.0
        self._choose_shape()
        self._choose_colours()

    @property
    def craft(self) -> float:
        return self._taken / self._offered

    def paint(self) -> None:
        self._surroundings()
        lashes_first = self.c.chance(0.3)
        if lashes_first:
            self._lashes()
        if self.flaw != "no opening":
            self._white()
        if self.flaw != "no iris":
            self._iris()
        if self.flaw != "no opening":
            self._lids()
        if not lashes_first:
            self._lashes()
        self._extras()
        covered = ImageChops.lighter(self.masks["opening"], self.masks["iris"])
        self.masks["lashes"] = ImageChops.subtract(self.masks["lashes"], covered)

    def _refine(self, worth: float = 1) -> bool:
        taken = self.c.chance(self.effort)
        self._offered += worth
        self._taken += worth * taken
        return taken

    def _choose_shape(self) -> None:
        c, r = self.c, self.c.random
        self.half = w = r.uniform(150, 220)
        tall = self.style == "anime" or c.chance(0.1)
        up, down = w * r.uniform(0.36, 0.66), w * (r.uniform(0.42, 0.75) if tall else r.uniform(0.27, 0.52))
        t = np.linspace(-1, 1, 41)
        if self._refine():
            power = r.uniform(0.5, 0.8) if tall else r.uniform(0.7, 1.35)
            arcs = [(1 - (t + r.uniform(-0.22, 0.22) * (1 - t * t)) ** 2).clip(0) ** power for _ in range(2)]
            slant = r.uniform(-0.14, 0.14) * w * t
        else:
            arcs, slant = [(1 - t * t) ** r.choice([0.5, 0.5, 1, 1])] * 2, 0
            up = down = w * (r.uniform(0.8, 1) if c.chance(0.05) else r.uniform(0.36, 0.62))
        if c.chance(0.25 if self.style in ("woodcut", "collage") else 0.06):
            knots = np.linspace(-1, 1, r.choice([3, 4, 5, 6]))
            arcs = [np.interp(t, knots, np.interp(knots, t, arc)) for arc in arcs]
        middle = (up - down) / 2
        self.socket = np.stack([w * t, middle - up * arcs[0] + slant], 1)
        self.lowered = c.chance(0.28)
        lift = r.uniform(-0.15, 0.6) if self.lowered else 1
        self.top = np.stack([w * t, middle - up * lift * arcs[0] + slant], 1)
        squint = r.uniform(0.55, 1) if lift > 0.3 and self.lowered else 1
        self.bottom = np.stack([w * t, middle + down * squint * arcs[1] + slant], 1)
        if self.lowered and c.chance(0.3):  # A straight lid cuts the eye off.
            level = middle - up * lift
            self.top[:, 1] = np.minimum(np.maximum(self.socket[:, 1], level + slant * 2), self.bottom[:, 1])
        self.outline = np.concatenate([self.top, self.bottom[::-1]])
        self.rx = min(w * r.uniform(0.3, 0.54), (up + down) * r.uniform(0.42, 0.62))
        self.ry = self.rx * (r.uniform(1.05, 1.35) if self.style == "anime" else 1)
        x = r.choice([0, 0, 1, -1]) * r.uniform(0.1, 0.55) * w
        y = r.uniform(-0.65, -0.2) * up if c.chance(0.2) and not self.lowered else r.uniform(-12, 16)
        self.centre = np.array([x, y + (14 if self.lowered else 0)])
        if self.flaw == "stray iris":
            self.centre = polar((0, 0), r.uniform(0.95, 1.9), r.uniform(0, 360)) * (w * 0.8, (up + down) * 0.55)
            self.centre = self.centre.clip(-205, 205)

    def _choose_colours(self) -> None:
        c, r, style = self.c, self.c.random, self.style
        on_dark = sum(c.image.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))) < 230
        self.ink = dark(c) if self.effort > 0.2 or c.chance(0.4) else BLACK
        self.white = WHITE if c.chance(0.7 - self.effort / 2) else mix(WHITE, colour_of(c, style), r.uniform(0.05, 0.4))
        if style == "woodcut":
            self.white = mix((240, 226, 192), WHITE, r.random() / 2)
        if style in ("psych", "glitch", "graphic", "collage") and c.chance(0.15):
            self.white = dark(c) if style in ("psych", "glitch") and c.chance(0.6) else colour_of(c, style)
        if style == "nouveau":
            self.ink = mix(self.ink, (110, 76, 30), r.uniform(0.2, 0.9))
        if (style and on_dark and c.chance(0.75)) or sum(self.white) < 200:
            self.ink = self.white if style == "woodcut" else mix(colour_of(c, style), WHITE, 0.2)
        hue = r.choice([0.6, 0.56, 0.35, 0.42, 0.11, 0.07, 0.76, r.random()]) + r.uniform(-0.02, 0.02)
        self.colour = hsv(hue, r.uniform(0, 0.15) if c.chance(0.15) else r.uniform(0.4, 0.95), r.uniform(0.35, 0.95))
        if style == "woodcut" and c.chance(0.3):
            self.colour = r.choice([self.white, (24, 20, 16)])
        self.wet = style not in ("glitch", "graphic") and c.chance(
            0.45 if style is None and self.effort > 0.2 else 0.15
        )
        self.weight, self.spiky = r.uniform(1.5, 9), c.chance(0.4)

    def _fill(self, points, colour: tuple) -> None:
        c = self.c
        if self.style == "collage":
            c.fill(c.rough(points, 3) + np.array([3, 5]), BLACK, 60)
            c.fill(c.rough(points, 6), (250, 246, 236))
            c.fill(c.rough(points, 3.5), colour)
        elif self.wet:
            c.wash(points, colour, c.random.randint(190, 400), c.random.uniform(2, 8))
        else:
            c.fill(c.rough(points, 1.8) if self.style == "woodcut" else points, colour)

    def _line(self, points, colour: tuple, weight: float) -> None:
        (self.c.pencil if self.wet else self.c.line)(points, colour, weight)

    def _echo(self, edge: np.ndarray, gap: float) -> np.ndarray:
        """An edge moved up by `gap`, or down if that is negative, and a little wider."""
        return edge * (1 + abs(gap) / 420, 1) - np.outer(
            0.35 + 0.65 * np.sin(np.linspace(0, np.pi, len(edge))), (0, gap)
        )

    def _around(self, gap: float) -> np.ndarray:
        return np.concatenate([self._echo(self.socket, gap), self._echo(self.bottom, -gap)[::-1]])

    def _surroundings(self) -> None:
        c, r, style = self.c, self.c.random, self.style
        if not self._refine(1.5):
            return
        if style == "psych":
            step, wobble = r.randint(9, 22), r.choice([0, 5]) * np.sin(np.arange(82) * 1.1)[:, None]
            for gap in range(step * r.randint(3, 9), 0, -step):
                c.fill(self._around(gap) + wobble, colour_of(c, style))
        elif style in ("woodcut", "nouveau"):
            paper = self.white if sum(self.ink) < 400 else (22, 18, 14)
            c.fill(self._around(r.uniform(30, 75)), paper if style == "woodcut" else colour_of(c, style))
            for gap in range(18, r.randint(40, 85), r.randint(9, 16)):
                for edge in (self._echo(self.socket, gap), self._echo(self.bottom, -gap)):
                    part = edge[r.randint(0, 8) : r.randint(32, 41)]
                    c.fill(c.rough(ribbon(part, [0.4, 3.2 if style == "woodcut" else 1.4, 0.4]), 0.8), self.ink)
        elif style in ("collage", "graphic"):
            for gap in (r.uniform(45, 80), r.uniform(16, 36))[r.randint(0, 1) :]:
                lid = np.concatenate([self._echo(self.socket, gap), self.top[::-1]])
                self._fill(lid if c.chance(0.5) else self._around(gap), colour_of(c, style))
        else:
            shade = mix(colour_of(c, style), (150, 80, 80), 0.4)
            for gap in (r.uniform(50, 90), r.uniform(20, 45)):
                c.wash(self._around(gap) - (0, gap / 3), shade, r.randint(50, 130), r.choice([1, 10]))

    def _white(self) -> None:
        c, r = self.c, self.c.random
        opening = self.masks["opening"] = c.mask(self.outline)
        if self.lowered and c.chance(0.65):
            lid = np.concatenate([self.socket, self.top[::-1]])
            self._fill(lid, r.choice([colour_of(c, self.style), hsv(0.06, r.uniform(0.2, 0.5), r.uniform(0.6, 0.95))]))
            if c.chance(0.7):
                self._line(self.socket, self.ink, self.weight * r.uniform(0.4, 1))
        self.hollow = c.chance(0.07)
        if not self.hollow:
            self._fill(self.outline, self.white)
        if not self._refine():
            return
        with c.inside(opening):
            if self.style == "woodcut":
                for point in self.top[1:-1]:
                    c.fill(ribbon(hair(point, 90 + point[0] / 8, r.uniform(14, 44), steps=3), [2.2, 0]), self.ink)
            elif self.style == "collage" and c.chance(0.6):
                grounds.dots(c, (r.uniform(-230, 0), -90), 240, 200, colour_of(c, "collage"), r.uniform(8, 13), 170)
            elif self.style == "collage":
                for y in range(-100, 110, 10):
                    for x in range(-220, 220, 44):
                        c.line([(x, y), (x + r.uniform(20, 40), y)], (70, 66, 60), 2.5, 110)
            elif self.style == "psych":
                for scale in np.arange(2.6, 1, -r.uniform(0.15, 0.4)):
                    c.line(oval(self.centre, self.rx * scale), colour_of(c, "psych"), 6, r.randint(90, 255))
            else:
                shade = mix(self.white, hsv(r.uniform(0.6, 1.1), 0.5, 0.5), 0.7)
                for depth in (36,) if self.style in ("anime", "graphic") else (14, 26, 40, 56):
                    c.fill(np.concatenate([self.top, self.top[::-1] + depth * DOWN]), shade, r.randint(35, 80))
                if self.style != "graphic":
                    c.wash(oval(self.top[0] + (14, 0), 26, 18), (214, 110, 110), 170, 4)

    def _iris(self) -> None:
        c, r, style, at = self.c, self.c.random, self.style, self.centre
        disc = oval(at, self.rx, self.ry)
        is_free = self.flaw in ("stray iris", "no opening")
        clipped = (self._refine(0.5) or c.chance(0.9 if self.lowered else 0.25)) and not is_free
        clip = self.masks["opening"] if clipped else None
        size = r.uniform(0.28, 0.56)
        pupil = oval(at, self.rx * size * (0.4 if c.chance(0.04) else 1), self.ry * size)
        deep, glow = (
            mix(self.colour, BLACK, r.uniform(0.4, 0.75)),
            mix(self.colour, (255, 250, 220), r.uniform(0.3, 0.6)),
        )
        with c.inside(clip):
            self._fill(disc, self.colour)
            with c.inside(c.mask(disc)):
                if self._refine(1.5):
                    self._iris_tones(deep, glow)
                if self._refine(1.5):
                    self._iris_marks(deep, glow, size)
            outlined = self.effort < 0.2 and c.chance(0.5)
            if self._refine(0.3) or outlined or self.colour == self.white:
                self._line(disc, self.ink if outlined or style == "woodcut" else deep, self.weight)
            if self.flaw != "no pupil":
                if sum(self.colour) < 120:
                    c.line(pupil, self.white, 7)
                self._fill(pupil, dark(c) if self.effort > 0.2 else BLACK)
                c.mark(self.masks["pupil"], pupil)
            side, shine = r.choice([-1, 1]), self.rx * r.uniform(0.1, 0.22) * (1.5 if style == "anime" else 1)
            if c.chance(0.85):
                spot = at + np.array([side * self.rx, -self.ry]) * r.uniform(0.2, 0.42)
                c.fill(oval(spot, shine, corners=r.choice([4, 20, 20, 20])), WHITE)
            if self._refine(0.3):
                c.fill(oval(at + np.array([-side * self.rx, self.ry]) * 0.4, shine * 0.45), WHITE, 220)
        c.mark(self.masks["iris"], disc)
        for part in ("iris", "pupil") if clip else ():
            self.masks[part] = ImageChops.darker(self.masks[part], clip)

    def _iris_tones(self, deep: tuple, glow: tuple) -> None:
        c, r, at = self.c, self.c.random, self.centre
        if self.style == "collage":
            for angle in range(0, 360, r.choice([30, 45, 72])):
                wedge = np.vstack([at, polar(at, self.rx * 1.1, np.linspace(angle, angle + 60, 5))])
                c.fill(c.rough(wedge, 5), mix(deep, glow, r.random()))
        elif self.style == "anime" or (self.style in (None, "graphic") and c.chance(0.4)):
            steps = 2 if self.style == "graphic" else r.choice([3, 5, 14])
            for t in np.linspace(0, 1, steps):
                c.fill(
                    oval(at + t * self.ry * 0.7 * DOWN, self.rx * (1 - 0.35 * t), self.ry * (1 - 0.6 * t)),
                    mix(deep, glow, t),
                )
        else:
            rings = np.linspace(0, 1, r.randint(2, 4) if self.style in ("graphic", "woodcut") else r.randint(4, 10))
            for i, t in enumerate(rings):
                colour = mix(deep, glow, i % 2 if self.style in ("psych", "woodcut") else t)
                if self.style == "psych" and c.chance(0.5):
                    colour = colour_of(c, "psych")
                (self._fill if self.wet else c.fill)(
                    oval(at, self.rx * (1 - 0.45 * t), self.ry * (1 - 0.45 * t)), colour
                )

    def _iris_marks(self, deep: tuple, glow: tuple, pupil: float) -> None:
        c, r, at = self.c, self.c.random, self.centre
        if self.style == "collage":
            grounds.dots(c, at - self.rx, 2 * self.rx, 2 * self.rx, r.choice([deep, glow]), r.uniform(8, 13))
            return
        bold = self.style in ("woodcut", "graphic", "psych", "nouveau") and c.chance(0.75)
        bend, colour = (50 if self.style == "psych" else 0), r.choice([deep, glow, self.ink])
        for angle in np.arange(0, 360, r.choice([10, 15, 22.5]) if bold else r.uniform(3, 9)):
            reach = self.rx * (1 - pupil) * (1.1 if bold else r.uniform(0.5, 1.1))
            path = hair(polar(at, self.rx * pupil, angle), angle, reach, bend, steps=5)
            if bold:
                c.fill(ribbon(path, [0, 5, 0] if self.style == "nouveau" else [3, 0.5]), colour)
            else:
                c.line(path, r.choice([deep, glow]), r.uniform(0.8, 2), r.randint(110, 240))

    def _lids(self) -> None:
        c, r = self.c, self.c.random
        if self._refine(1.5):
            thick = r.uniform(9, 30)
            swell = np.interp(
                np.linspace(0, 1, 41), [0, r.uniform(0.3, 0.8), 1], [r.uniform(0, 0.5), 1, r.uniform(0.1, 0.9)]
            )
            wing = [self.top[-1] + (r.uniform(0, 42), -r.uniform(5, 40))]
            band = np.concatenate([self.top - np.outer(swell * thick, (0, 1)), wing, self.top[::-1] + 2 * DOWN])
            self._fill(band, self.ink)
            c.mark(self.masks["lashes"], band)
            lower = self.bottom[r.randint(6, 14) : r.randint(28, 38)] if self.style == "anime" else self.bottom
            if c.chance(0.85):
                self._line(
                    lower, self.ink, r.uniform(6, 14) if self.style in ("graphic", "woodcut") else r.uniform(1.5, 5)
                )
            self.has_a_top = True
        elif self.hollow or c.chance(0.85):
            heavier = r.choice([1, 1, 1, 2])
            self._line(self.bottom, self.ink, self.weight)
            self._line(self.top, self.ink, self.weight * heavier)
            c.mark(self.masks["lashes"], ribbon(self.top, [self.weight * heavier / 2] * 2))
        if self._refine(0.7):
            crease = self._echo(self.socket, r.uniform(28, 55))[r.randint(2, 9) : r.randint(32, 40)]
            c.fill(ribbon(crease, [0.3, r.uniform(1.2, 4), 0.3]), self.ink, r.randint(130, 255))

    def _lashes(self) -> None:
        c, r, style = self.c, self.c.random, self.style
        shaped = self._refine(2)
        if self.flaw == "no opening" or (not shaped and c.chance(0.22)):
            return
        self.has_a_top = True
        count = r.randint(5, 12) if not shaped or style in ("anime", "graphic", "collage") else r.randint(9, 34)
        length, spread = r.uniform(35, 95), r.uniform(0 if not shaped else 25, 65)
        sweep = r.choice([0, 0, r.uniform(10, 35)]) if shaped else 0
        rows = [(self.top, -1, count, length)]
        if self._refine(0.5) or c.chance(0.08):
            rows.append((self.bottom, 1, max(3, int(count * 0.6)), length * r.uniform(0.3, 0.65)))
        width, first = r.uniform(5, 11) * (8 / max(count, 8)) ** 0.8, r.randint(2, 7)
        for edge, way, number, reach in rows:
            for index in np.linspace(first, 40 - first, number):
                t, root = index / 20 - 1, edge[round(index)]
                angle = way * (90 - spread * t - sweep)
                if not shaped:
                    path = hair(root, angle, reach * 1.2, steps=4)
                    self._line(path, self.ink, self.weight)
                    outline = ribbon(path, [self.weight / 2] * 2)
                else:
                    outline = self._lash(root, angle, reach * r.uniform(0.85, 1.25), -way * (t + sweep / 30), width)
                c.mark(self.masks["lashes"], outline)

    def _lash(self, root: np.ndarray, angle: float, length: float, lean: float, width: float) -> np.ndarray:
        c, style = self.c, self.style
        if style in ("graphic", "collage", "psych", "woodcut") and self.spiky:
            outline = ribbon(hair(root, angle, length * 1.1, 12 * lean, steps=5), [width * 1.5, 0])
        elif style == "nouveau":
            outline = ribbon(hair(root, angle, length * 1.8, 20 * lean, 520 * np.sign(lean + 0.01)), [width / 2, 0.8])
        elif style in ("graphic", "collage"):
            outline = ribbon(hair(root, angle, length * 1.2, steps=4), [width * 1.3, width * (int(self.half) % 2)])
        elif style == "psych":
            path = hair(root, angle, length * 1.3, steps=14)
            outline = ribbon(path + np.outer(np.sin(np.arange(14) * 0.8), (5, 0)), [width, width * 1.2, 0])
        else:
            outline = ribbon(hair(root, angle, length * 1.15, 42 * lean), [width * (1.3 if style else 0.6), 0.2])
        colour = colour_of(c, style) if style in ("psych", "glitch") and self.half > 185 else self.ink
        (self._fill if style == "collage" else c.fill)(outline, colour)
        return outline

    def _extras(self) -> None:
        c, r = self.c, self.c.random
        if self._refine(0.5) or c.chance(0.1):
            brow = self.socket[3:-3] * (1.1, r.uniform(0.2, 0.6)) - (0, r.uniform(115, 175))
            brow[:, 1] += brow[:, 0] * r.uniform(-0.22, 0.22)
            if self.effort < 0.2:
                self._line(brow, self.ink, self.weight * 1.5)
            elif self.style is None and c.chance(0.6):
                for point in c.rough(np.repeat(brow, 3, axis=0), 9):
                    c.line(hair(point, -25 + point[0] / 6, 34, 20, steps=4), self.ink, 1.3, 190)
            else:
                self._fill(ribbon(brow, [r.uniform(2, 14), r.uniform(7, 16), r.uniform(0, 9)]), self.ink)
        if c.chance(0.1):
            tip = self.bottom[r.randint(8, 32)]
            tear = np.vstack([tip, polar(tip + 56 * DOWN, r.uniform(14, 26), np.linspace(-25, 205, 12))])
            c.fill(tear, mix((110, 190, 245), WHITE, r.random() * 0.7), 230)
            c.line(np.vstack([tear, tip]), self.ink, 2, r.choice([0, 200]))
        if self.style == "glitch":
            with c.inside(c.mask(self._around(110)) if c.chance(0.5) else None):
                if c.chance(0.25):
                    side = r.randint(48, 90)
                    c.image = c.image.resize((side, side), Image.Resampling.BOX).resize(
                        (SIDE, SIDE), Image.Resampling.NEAREST
                    )
                for _ in range(r.randint(0, 14)):
                    c.fill(
                        box(*grounds.anywhere(c, 190), r.uniform(20, 130), r.uniform(2, 9)), colour_of(c, "glitch"), 190
                    )
                grounds.split_channels(c)
                grounds.scanlines(c)
