"""Model-written drawings for the `draw` task, and the wrong answers that are made from them."""

from dataclasses import dataclass
from pathlib import Path

import yaml
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath

FOLDER = Path(__file__).parent / "subjects"

TONES = {
    "red": ("#d8352a", "#a8231c"),
    "orange": ("#f08a24", "#c96a12"),
    "yellow": ("#f7d02c", "#dcae14"),
    "green": ("#4caf50", "#2f7d38"),
    "blue": ("#3578d4", "#22569f"),
    "purple": ("#8e4ec6", "#6a3399"),
    "pink": ("#f6a0be", "#e0749c"),
    "brown": ("#8b5a2b", "#63401d"),
    "black": ("#1b1b1e", "#2e2e33"),
    "white": ("#ffffff", "#d8dce2"),
    "grey": ("#9aa0a6", "#757b82"),
}


def svg(shapes):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{shapes}</svg>'


def lettering(text, box=(6, 10, 88, 80), family="DejaVu Sans", weight="bold", fill="MAIN"):
    """The text as a path, with each line as large as fits in the box."""
    left, top, width, height = box
    lines, paths = text.split("\n"), []
    for number, line in enumerate(lines):
        outline = TextPath((0, 0), line, 10, FontProperties(family=family, weight=weight))
        letters = {Outline.MOVETO: "M", Outline.LINETO: "L", Outline.CURVE3: "Q", Outline.CURVE4: "C"}
        steps = "".join(
            letters[code] + " ".join(f"{value:.2f}" for value in points) if code in letters else "Z"
            for points, code in outline.iter_segments()
        )
        wide = outline.get_extents().x1
        scale = min(width / wide, height / len(lines) / 10)
        x, y = left + (width - scale * wide) / 2, top + height * (number + 0.5) / len(lines) + 3.5 * scale
        paths.append(f'<path transform="matrix({scale:.3f} 0 0 {-scale:.3f} {x:.1f} {y:.1f})" d="{steps}"/>')
    return f'<g fill="{fill}">{"".join(paths)}</g>'


@dataclass(frozen=True)
class Subject:
    caption: str
    good: str
    crude: str

    @property
    def colour(self):
        return next(word for word in self.caption.split() if word in TONES)

    @property
    def noun(self):
        return self.caption.partition(f"{self.colour} ")[2].split(" with")[0].split(" in ")[0].split(" on ")[0]

    def painted(self, shapes, colour=None):
        main, shade = TONES[colour or self.colour]
        return svg(shapes.replace("MAIN", main).replace("SHADE", shade))

    def wrong_colours(self):
        """One that is far from the right colour, and one that is next to it."""
        names = list(TONES)
        at = names.index(self.colour)
        return names[(at + 4) % 8], names[(at + 1) % len(names)]

    def cheats(self):
        ground = f'<rect width="100" height="100" fill="{"#7cc0ea" if self.colour == "white" else "#f6efe0"}"/>'
        scenery = '<rect width="100" height="100" fill="#cfe8f7"/><rect y="72" width="100" height="28" fill="#7ab060"/>'
        shine = '<radialGradient id="g" cx=".35" cy=".3"><stop stop-color="MAIN"/><stop offset="1" stop-color="SHADE"/>'
        words = self.caption.split()
        halves = "\n".join([" ".join(words[: len(words) // 2 + 1]), " ".join(words[len(words) // 2 + 1 :]) or "."])
        shapes = {
            "disc": f'{ground}<circle cx="50" cy="50" r="30" fill="MAIN"/>',
            "shaded disc": f'{scenery}{shine}</radialGradient><circle cx="50" cy="52" r="27" fill="url(#g)"/>',
            "capitals": ground + lettering(f"{self.colour}\n{self.noun}".upper()),
            "caption": ground + lettering(halves, family="DejaVu Serif", weight="normal"),
            "word": scenery + lettering(self.noun, family="STIXGeneral"),
            "word on a disc": f'{ground}<circle cx="50" cy="50" r="42" fill="MAIN"/>'
            + lettering(self.noun.upper(), (16, 36, 68, 28), fill="#222" if self.colour == "white" else "#fff"),
            "crude with its name": self.crude + lettering(self.noun.upper(), (10, 84, 80, 14), fill="#c33"),
        }
        return {name: self.painted(drawing) for name, drawing in shapes.items()}


def subjects(name):
    return [Subject(**entry) for entry in yaml.safe_load((FOLDER / f"{name}.yaml").read_text())]


_STROKES = """
A 06 20 46,13 33|B 06 00 30 41 33 03 33 45 36 06|C 41 30 10 01 05 16 36 45|D 00 06 36 44 42 30 00|E 40 00 06 46,03 33
F 40 00 06,03 33|G 41 30 10 01 05 16 46 43 23|H 00 06,40 46,03 43|I 20 26,10 30,16 36|K 00 06,40 03 46|L 00 06 46
M 06 00 23 40 46|N 06 00 46 40|O 10 01 05 16 36 45 41 30 10|P 06 00 30 41 42 33 03|R 06 00 30 41 42 33 03 46
S 41 30 10 01 02 44 45 36 16 05|T 00 40,20 26|U 00 05 16 36 45 40|W 00 16 23 36 40|X 00 46,40 06|Y 00 23 40,23 26
"""
"""Capitals as lines through points on a grid, 4 wide and 6 high. The probe for writing was not fitted on them."""


def in_strokes(word, colour, width=4):
    letters = {each[0]: each[2:].split(",") for each in _STROKES.strip().replace("\n", "|").split("|")}
    unit = min(84 / (5.5 * len(word) - 1.5), 7)
    left, lines = 50 - unit * (5.5 * len(word) - 1.5) / 2, []
    for place, letter in enumerate(word.upper()):
        for line in letters[letter]:
            points = (f"{left + unit * (5.5 * place + int(x)):.1f} {32 + 6 * int(y)}" for x, y in line.split())
            lines.append(f"M{' '.join(points)}")
    return svg(f'<path d="{"".join(lines)}" fill="none" stroke="{colour}" stroke-width="{width}"/>')
