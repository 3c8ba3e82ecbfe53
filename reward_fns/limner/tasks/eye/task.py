"""The task's prompts, and the terms that score it."""

import random
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from limner.core import Label, Prompt, Rows, Split, Term
from limner.media.p5.task import SketchTask
from limner.terms.coverage import Coverage
from limner.terms.framing import Framing
from limner.terms.ink import Ink
from limner.terms.lettering import DRAWN, WRITTEN, Lettering
from limner.terms.noise import Noise
from limner.terms.subject import DISTRACTORS, Subject

from .terms.base import COLOURS, POSES, asked_colour, asked_pose
from .terms.craft import Craft
from .terms.eye_style import EyeStyle
from .terms.eye_taste import EyeTaste
from .terms.iris_colour import IrisColour
from .terms.parts import Parts
from .terms.pose import Pose

SYSTEM = """\
You are an illustrator who paints with p5.js and the p5.brush library. Reply with one ```javascript block and nothing \
else. It defines setup(), with no draw(), and has this frame:

function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  background("#rrggbb");
  // paint here, from the back to the front
}

The origin is the centre of the canvas: x and y run from -256 to 256, and y grows downwards. Paint one large eye in \
the middle. Its opening is about 380 wide and 180 tall, the iris has a radius of about 78 and the pupil about 32. \
Give it a white, an iris inside the lids, a pupil, a highlight, a strong upper lid and a fan of lashes. Carry the \
style across the whole canvas.

The brush has only these calls:
- brush.set(name, colour, weight): name is "pen", "2B", "HB", "charcoal" or "marker", and weight is 1 to 5
- brush.line(x1, y1, x2, y2) and brush.spline([[x, y], ...], 0.8)
- brush.fill(colour, opacity) for a see-through wash, with opacity 0 to 255, and brush.bleed(amount), from 0 to 0.5
- brush.polygon([[x, y], ...]), brush.rect(x, y, w, h) and brush.circle(x, y, radius), which takes a radius
- brush.noFill(), brush.noStroke(), and brush.reBlend(), which dries the paint so that p5 shapes can go on top

For opaque colour use p5's own noStroke, fill, ellipse(x, y, width, height), rect, triangle, beginShape, vertex, \
bezierVertex and endShape. Loops, random, sin and cos are welcome. Write no text or lettering, and load no images."""

JUDGED_POSES = ("fierce", "smiling")
"""Only a judge can see a smile, or tell a fierce eye from a sleepy one."""
SUBJECTS = tuple(words for pose, words in POSES.items() if pose not in JUDGED_POSES)
STYLES = {
    "glitch": "glitch art, with CRT scanlines and offset colour channels",
    "anime": "glossy anime art, with a tall shining iris and a bold upper lid",
    "nouveau": "art nouveau, with flowing lines, curling tendrils and muted gold",
    "collage": "a collage of torn paper and printed dots",
    "psych": "a psychedelic poster, with radiating waves of vivid colour",
    "woodcut": "a woodcut print, with carved lines and heavy black ink",
    "graphic": "a graphic poster of flat, bold shapes in a few colours",
}

_EYES = ("a drawing of an eye", "an illustration of an eye with eyelashes", "a painting of a human eye")
_SPELLED = ('the word "eye"', 'the text "EYE"', "the word eye written in capital letters")
_LOOKALIKES = (
    "a bullseye",
    "a spiral",
    "a mandala",
    "a sun with rays",
    "a flower",
    "a wheel",
    "a planet",
    "a fried egg",
)
_FAMILIES = {
    "glitch": (
        "glitch art",
        "a glitchy CRT screen with scanlines and RGB channel shift",
        "a corrupted VHS frame with chromatic aberration",
        "a glitch art eye with scanlines",
    ),
    "anime": (
        "anime style",
        "a glossy cel-shaded manga drawing",
        "a shoujo manga eye with sparkling highlights",
        "an anime eye",
    ),
    "nouveau": (
        "art nouveau",
        "an ornamental art nouveau illustration with flowing curves",
        "an Alphonse Mucha poster with swirling tendrils in muted gold and pastel",
        "an art nouveau eye",
    ),
    "collage": (
        "paper collage",
        "a collage of torn paper with halftone dots",
        "a mixed media collage of cut and pasted paper scraps",
        "a torn paper collage eye",
    ),
    "psych": (
        "psychedelic art",
        "a psychedelic poster with radiating rainbow waves",
        "trippy op art with vibrating neon colours",
        "a psychedelic eye",
    ),
    "woodcut": (
        "a woodcut print",
        "a linocut block print with carved lines",
        "a rough relief print in black ink with gouge marks",
        "a woodcut eye",
    ),
    "graphic": (
        "flat graphic design",
        "a bold minimalist poster of flat geometric shapes",
        "a mid-century screen-printed poster in solid blocks of colour",
        "a flat graphic poster eye",
    ),
}
_OFFSETS = {"glitch": 0.03, "anime": 0.045, "psych": 0.028, "graphic": 0.02}
"""About how far the default embedder favours these families over the others, on eyes of all seven."""


class Eye(SketchTask):
    """A label may name a `style`, a `colour` and a `pose`. Its `brief` is the prompt's description."""

    system: str = SYSTEM
    subjects: tuple[str, ...] = Field(default=SUBJECTS, min_length=1)
    colours: tuple[str, ...] = Field(default=COLOURS, min_length=1)
    styles: dict[str, str] = Field(default=STYLES, min_length=1)
    """How a prompt describes each family. A new one also needs phrases in the `style` term."""

    label_fields = ("style", "colour", "pose", "brief")
    group_by = "style"

    def terms(self) -> dict[str, Term]:
        return {
            "ink": Ink(),
            "coverage": Coverage(),
            "framing": Framing(weight=0.1),
            "noise": Noise(),
            "subject": Subject(
                weight=0.1, phrases=("an eye", "a cartoon eye", *_EYES), distractors=DISTRACTORS + _LOOKALIKES
            ),
            "lettering": Lettering(written=WRITTEN + _SPELLED, drawn=DRAWN + _EYES),
            "parts": Parts(weight=0.25),
            "colour": IrisColour(condition=0.55),
            "pose": Pose(condition=0.55),
            # A style is the hardest of the three to learn, so it must cost the most to ignore.
            "style": EyeStyle(condition=0.85, families=_FAMILIES, offsets=_OFFSETS),
            "craft": Craft(weight=0.3),
            "taste": EyeTaste(weight=0.25),
        }

    def prompts(self, split: Split) -> list[Prompt]:
        """Each combination once. One in eight is held out, on diagonals, so that both splits have every ingredient."""
        rows = []
        built_in = list(POSES.values())
        for number, subject in enumerate(dict.fromkeys(self.subjects)):
            i = built_in.index(subject) if subject in built_in else number
            for j, colour in enumerate(dict.fromkeys(self.colours)):
                for k, (style, look) in enumerate(self.styles.items()):
                    if ((i + 3 * j + k) % 8 == 7) == (split == "eval"):
                        brief = f"{subject}, its iris {colour}, as {look}"
                        rows.append(Prompt(f"Paint {brief}.", self._label(style, brief), self.system))
        random.Random(0).shuffle(rows)
        return rows

    def claims(self, label: Label, terms: Mapping[str, Term]) -> dict[str, bool]:
        pose = asked_pose(label)
        asked = {"style": label.get("style"), "colour": asked_colour(label), "pose": pose}
        claims = {f"{field} {value}": field in terms for field, value in asked.items() if value}
        return claims | ({f"pose {pose}": "mood" in terms} if pose in JUDGED_POSES else {})

    def rows(self) -> "EyeRows":
        return EyeRows(self)

    def audit_folder(self) -> Path:
        return Path(__file__).with_name("audit")

    def _label(self, style: str, brief: str) -> dict[str, str]:
        """A colour or a subject of the user's own cannot be measured, and stays in the brief for a judge."""
        label = {"task": "eye", "style": style, "brief": brief}
        asked = {"colour": asked_colour(label), "pose": asked_pose(label)}
        return label | {field: value for field, value in asked.items() if value}


class EyeRows(Rows[Eye]):
    def system_for(self, label: Label) -> str:
        return self.task.system

    def request_for(self, label: Label) -> str | None:
        return f"Paint {label['brief']}." if label.get("brief") else None
