"""The task's prompts, and the terms that score it."""

import re
import zlib
from pathlib import Path
from typing import Literal

from limner.core import Label, Prompt, Rows, Split, Term
from limner.files.images import list_files
from limner.tasks._any_medium import AnyMediumTask

from .scenes import scene_file
from .terms import (
    AlignedColour,
    AlignedStructure,
    Detail,
    DinoResemblance,
    Likeness,
    Resemblance,
    Structure,
    reference_source,
)

SYSTEM = """\
You copy pictures by writing p5.js sketches. Reply with one ```javascript block that defines setup() and nothing else.
Begin with createCanvas(512, 512, WEBGL), brush.load() and background(colour). The origin is the centre of the canvas: \
x and y run from -256 to 256, and y grows downwards. Stretch the picture to fill the canvas.
Work from the back to the front and from large shapes to small ones. Write colours as "#rrggbb". Use only these calls:
- flat shapes: noStroke(), fill(colour), rect(x, y, w, h), ellipse(x, y, w, h), triangle(x1, y1, x2, y2, x3, y3), \
beginShape(), vertex(x, y), endShape(CLOSE)
- drawn lines: brush.set("pen", colour, weight), brush.line(x1, y1, x2, y2), brush.spline([[x, y], ...], 0.5)
Text and loaded images are not drawn."""

_ROLE = """\
You copy pictures by drawing them with code. Stretch the picture to fill the canvas. Work from large shapes to small \
ones, and match their outlines, colours and details."""


class Copy(AnyMediumTask):
    references: Path | None = None
    """A folder of pictures to copy, to which labels are then confined. The default is generated scenes."""
    likeness: Literal["embedder", "dinov2"] = "embedder"
    """The model behind the term `resemblance`."""
    system: str = SYSTEM
    """If it is not set, a medium other than p5 gets that medium's rules."""
    instruction: str = "Paint a copy of this picture."

    label_fields = ("reference", "medium")

    def terms(self) -> dict[str, Term]:
        resemblance = DinoResemblance if self.likeness == "dinov2" else Resemblance
        kinds: dict[str, tuple[type[Likeness], float]] = {
            "resemblance": (resemblance, 0.3),
            "detail": (Detail, 0.35),
            "structure": (AlignedStructure, 0.15),
            "colour": (AlignedColour, 0.15),
            "position": (Structure, 0.05),
        }
        return {name: kind(weight=weight, references=self.references) for name, (kind, weight) in kinds.items()}

    def check(self, label: Label) -> None:
        reference_source(label, self.references)
        self.medium_for(label)

    def rows(self) -> "CopyRows":
        return CopyRows(self)

    def prompts(self, split: Split) -> list[Prompt]:
        if self.references is None:
            numbers = range(32) if split == "eval" else range(32, 544)
            return [self._prompt(scene_file(number), f"scene:{number}") for number in numbers]
        folder = self.references.expanduser().resolve()
        # Held out by name, so that adding pictures never moves one between the splits.
        names = [name for name in list_files(folder) if (zlib.crc32(bytes(name)) % 10 == 0) == (split == "eval")]
        return [self.prompt_for(str(folder / name)) for name in names]

    def prompt_for(self, image: str) -> Prompt:
        if image.startswith("data:"):
            return self._prompt(image, image)
        path = Path(image).absolute()
        return self._prompt(path, str(path))

    def _prompt(self, image: Path | str, reference: str) -> Prompt:
        medium = self.medium_for({}).name
        label = {"task": "copy", "reference": reference} | ({} if medium == "p5" else {"medium": medium})
        rows = self.rows()
        return Prompt(rows.request_for(label), label, rows.system_for(label), [str(image)])


class CopyRows(Rows[Copy]):
    def system_for(self, label: Label) -> str:
        medium, system = self.task.medium_for(label), self.task.system
        return system if medium.name == "p5" or system != SYSTEM else f"{_ROLE}\n{medium.rules}"

    def request_for(self, label: Label) -> str:
        return f"<image>\n{self.task.instruction}"

    def images_for(self, label: Label) -> list[Path | bytes]:
        source = reference_source(label, self.task.references)
        return [scene_file(source) if isinstance(source, int) else source]

    def files_named(self, label: Label) -> list[str]:
        reference = str(label.get("reference") or "").strip()
        is_path = reference and not re.fullmatch(r"scene:[0-9]+|data:[\w/.+-]*;base64,.*", reference, re.S)
        return [reference] if is_path and self.task.references is None else []
