"""The task's rows: its pictures, and what the policy is told."""

import io
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr, ValidationInfo, model_validator

from limner.core import BrowserOptions, Label, Medium, Picture, Prompt, Split
from limner.files.images import SUFFIXES, list_files
from limner.media.svg.clear import ClearSvg, Cutout
from limner.media.svg.medium import SIZE, Svg, SvgOptions
from limner.tasks._any_medium import AnyMediumTask
from limner.tasks._pictures import PictureRows, UnusablePicture, exports_among, is_held_out, is_svg, leave_out

from .reference import Reference, cached_file, load_now, reference_source, svg_source
from .scenes import scene_file

_P5 = """\
You copy pictures by writing p5.js sketches. Reply with one ```javascript block that defines setup() and nothing else.
Begin with createCanvas({width}, {height}, WEBGL), brush.load() and background(colour). The origin is the centre of \
the canvas: x runs from -{right} to {right}, y from -{bottom} to {bottom}, and y grows downwards.
Work from the back to the front and from large shapes to small ones. Write colours as "#rrggbb". Use only these calls:
- flat shapes: noStroke(), fill(colour), rect(x, y, w, h), ellipse(x, y, w, h), triangle(x1, y1, x2, y2, x3, y3), \
beginShape(), vertex(x, y), endShape(CLOSE)
- drawn lines: brush.set("pen", colour, weight), brush.line(x1, y1, x2, y2), brush.spline([[x, y], ...], 0.5)
Text and loaded images are not drawn."""

_ROLE = """\
You copy pictures by drawing them with code. Work from large shapes to small ones, and match their outlines, colours \
and details."""

_NARROWEST = 32
"""The least side of a canvas that is scored."""
_OLD_SYSTEM = 0x1B341104
"""The checksum of the default `system` in 0.3."""


class Copying(AnyMediumTask):
    """The options of `Copy` that say what the policy is asked."""

    references: Path | None = None
    """A folder of pictures to copy, to which labels are then confined. The default is generated scenes."""
    system: str | None = None
    """The default gives the medium's rules and the picture's proportions."""
    instruction: str = "Paint a copy of this picture."

    _browser: BrowserOptions = PrivateAttr(default_factory=SvgOptions)
    """The config's `render` section, to draw SVG references with."""

    @model_validator(mode="before")
    @classmethod
    def _without_old_defaults(cls, options: Any) -> Any:
        """Runs of 0.3 stored a prompt that said to stretch the picture, and a limit that refuses a wide canvas."""
        if not isinstance(options, dict) or zlib.crc32(repr(options.get("system")).encode()) != _OLD_SYSTEM:
            return options
        return {key: value for key, value in options.items() if key != "system" and (key, value) != ("max_aspect", 3)}

    @model_validator(mode="after")
    def _with_browser(self, info: ValidationInfo) -> Self:
        self._browser = info.context or self._browser
        return self

    def medium_for(self, label: Label) -> Medium:
        """With no caption to spell out, text is no cheat."""
        medium = super().medium_for(label)
        return ClearSvg() if isinstance(medium, Svg) else medium

    def reference_of(self, label: Label) -> Reference:
        return load_now(reference_source(label, self.references), self._browser)

    def rows(self) -> "CopyRows":
        return CopyRows(self)

    def prompts(self, split: Split) -> list[Prompt]:
        if self.references is None:
            numbers = range(32) if split == "eval" else range(32, 544)
            return [self._prompt(f"scene:{number}") for number in numbers]
        folder = self.references.expanduser().resolve()
        prompts = {}
        for name in list_files(folder, (*SUFFIXES, ".svg")):
            try:
                prompts[name] = self.prompt_for(str(folder / name))
            except UnusablePicture as error:
                leave_out(str(error))
        names = sorted(prompts.keys() - exports_among(prompts))
        return [prompts[name] for name in names if is_held_out(name) == (split == "eval")]

    def prompt_for(self, image: str) -> Prompt:
        unconfined = self.model_copy(update={"references": None})  # Only a label has to lie in the folder.
        return unconfined._prompt(image if image.startswith("data:") else str(Path(image).absolute()))

    def _prompt(self, reference: str) -> Prompt:
        medium = self.medium_for({}).name
        label = {"task": "copy", "reference": reference} | ({} if medium == "p5" else {"medium": medium})
        rows = self.rows()
        images = [str(image) if isinstance(image, Path) else reference for image in rows.images_for(label)]
        return Prompt(rows.request_for(label), label, rows.system_for(label), images)


class CopyRows(PictureRows[Copying]):
    def system_for(self, label: Label) -> str:
        if self.task.system is not None:
            return self.task.system
        medium, reference = self.task.medium_for(label), self._reference(label)
        width, height = reference.size if reference else (SIZE, SIZE)
        if medium.name == "p5":
            width, height = max(width, _NARROWEST), max(height, _NARROWEST)
            return _P5.format(width=width, height=height, right=width // 2, bottom=height // 2)
        if not isinstance(medium, Svg):
            return f"{_ROLE} {self._canvas(label)}\n{medium.rules}"
        rules = medium.rules_for(f"0 0 {width} {height}", gradients=True)
        return f"{_ROLE} Keep the file short.\n{rules}\n{self._canvas(label)} Any viewBox of these proportions will do."

    def request_for(self, label: Label) -> str:
        """A system prompt of the user's own cannot describe the canvas."""
        canvas = "" if self.task.system is None else f" {self._canvas(label)}"
        return f"<image>\n{self.task.instruction}{canvas}"

    def images_for(self, label: Label) -> list[Path | bytes]:
        source = reference_source(label, self.task.references)
        if isinstance(source, int):
            return [scene_file(source)]
        reference = self.task.reference_of(label)
        if self.task.medium_for(label).name == "svg":
            return [cached_file(reference.picture)]
        return [cached_file(reference.painting) if reference.is_transparent or is_svg(source) else source]

    def files_named(self, label: Label) -> list[str]:
        reference = str(label.get("reference") or "").strip()
        is_path = reference and not re.fullmatch(r"scene:[0-9]+|data:[\w/.+-]*;base64,.*", reference, re.S)
        return [reference] if is_path and self.task.references is None else []

    def reply_for(self, label: Label) -> str | None:
        source = reference_source(label, self.task.references)
        if isinstance(source, int) or not is_svg(source) or self.task.medium_for(label).name != "svg":
            return None
        return f"```svg\n{svg_source(source)}\n```"

    def has_replies(self, folders: Sequence[Path]) -> bool:
        folders = [*folders, *([self.task.references.expanduser()] if self.task.references else [])]
        files = (file for folder in folders for file in list_files(folder, None))
        return self.task.medium_for({}).name == "svg" and any(map(is_svg, files))

    def files_for(self, label: Label, source: str) -> list[str]:
        medium, reference = self.task.medium_for(label), self.task.reference_of(label)
        if not isinstance(medium, ClearSvg):
            return [source]
        sources = [source, medium.without_backdrop(source)] if reference.is_transparent else [source]
        return [medium.reframed(each, reference.size) for each in sources]

    def png_of(self, picture: Picture) -> bytes:
        if not isinstance(picture.details, Cutout):
            return picture.png
        picture.details.image.save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    def _reference(self, label: Label) -> Reference | None:
        """None for a scene, which is square and opaque."""
        is_file = label.get("reference") and not str(label["reference"]).startswith("scene:")
        return self.task.reference_of(label) if is_file else None

    def _canvas(self, label: Label) -> str:
        reference = self._reference(label)
        words = "The picture is {} wide and {} high.".format(*(reference.size if reference else (SIZE, SIZE)))
        if reference and reference.is_transparent and self.task.medium_for(label).name == "svg":
            return f"{words} What looks {reference.ground} is transparent, so leave that unpainted."
        return words
