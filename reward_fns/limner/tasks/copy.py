"""Paint what you see: the prompt holds a picture, and the reward is the painting's likeness to it."""

import asyncio
import functools
import re
import threading
import zlib
from pathlib import Path

from limner.core import Attempt, Label, Picture, Prompt, Reading, Split, Term, Toolbox
from limner.files.images import list_files, read_image
from limner.media.p5.task import SketchTask
from limner.tasks._pictures import locate
from limner.tasks._scenes import scene, scene_file
from limner.terms import likeness

SYSTEM = """\
You copy pictures by writing p5.js sketches. Reply with one ```javascript block that defines setup() and nothing else.
Begin with createCanvas(512, 512, WEBGL), brush.load() and background(colour). The origin is the centre of the canvas: \
x and y run from -256 to 256, and y grows downwards. Stretch the picture to fill the canvas.
Work from the back to the front and from large shapes to small ones. Write colours as "#rrggbb". Use only these calls:
- flat shapes: noStroke(), fill(colour), rect(x, y, w, h), ellipse(x, y, w, h), triangle(x1, y1, x2, y2, x3, y3), \
beginShape(), vertex(x, y), endShape(CLOSE)
- drawn lines: brush.set("pen", colour, weight), brush.line(x1, y1, x2, y2), brush.spline([[x, y], ...], 0.5)
Text and loaded images are not drawn."""

_SCENE = re.compile(r"scene:([0-9]{1,9})")
_loading = threading.Lock()


def _source(label: Label, folder: Path | None) -> int | Path | bytes:
    reference = label.get("reference")
    try:
        return int(number[1]) if (number := _SCENE.fullmatch(str(reference))) else locate(reference, folder)
    except ValueError as error:
        raise ValueError(f"reference: {error}") from None


@functools.lru_cache(maxsize=64)
def _load(source: int | Path | bytes, _modified: int) -> Picture:
    return Picture(scene(source) if isinstance(source, int) else read_image(source, 512))


class Likeness(Term):
    references: Path | None = None

    def reference(self, label: Label) -> Picture:
        """A group's samples get one and the same object, so it is decoded and embedded once."""
        source = _source(label, self.references)
        with _loading:
            return _load(source, source.stat().st_mtime_ns if isinstance(source, Path) else 0)


class Resemblance(Likeness):
    """The cosine of the two embeddings, to the fourth power because unrelated pictures already reach about 0.6."""

    async def start(self, tools: Toolbox) -> None:
        await tools.embedder.start()

    async def measure(self, attempt: Attempt) -> Reading:
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        ours, theirs = await asyncio.gather(attempt.embedding(), attempt.tools.embedding(reference))
        cosine = float(ours @ theirs)
        return Reading(min(max(cosine, 0), 1) ** 4, f"cosine {cosine:.3f}")


class Structure(Likeness):
    async def measure(self, attempt: Attempt) -> Reading:
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        return Reading(await asyncio.to_thread(likeness.structure, attempt.image, reference.image))


class Colour(Likeness):
    async def measure(self, attempt: Attempt) -> Reading:
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        return Reading(await asyncio.to_thread(likeness.colour, attempt.image, reference.image))


class Copy(SketchTask):
    references: Path | None = None
    """A folder of pictures to copy, to which labels are then confined. The default is generated scenes."""
    system: str = SYSTEM
    instruction: str = "Paint a copy of this picture."

    def terms(self) -> dict[str, Term]:
        return {
            "resemblance": Resemblance(weight=0.3, references=self.references),
            "structure": Structure(weight=0.4, references=self.references),
            "colour": Colour(weight=0.3, references=self.references),
        }

    def check(self, label: Label) -> None:
        _source(label, self.references)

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
        label = {"task": "copy", "reference": reference}
        return Prompt(f"<image>\n{self.instruction}", label, self.system, [str(image)])
