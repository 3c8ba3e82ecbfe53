"""Paint what you see: the prompt holds a picture, and the reward is the painting's likeness to it."""

import asyncio
import functools
import re
import threading
import weakref
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, Literal

from PIL import Image
from pydantic import Field

from limner.core import Attempt, Label, Picture, Prompt, Reading, RewardVersion, Split, Term, Toolbox
from limner.files.images import list_files, read_image
from limner.models.dino import DINOV2, Dino
from limner.tasks._any_medium import AnyMediumTask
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

_ROLE = """\
You copy pictures by drawing them with code. Stretch the picture to fill the canvas. Work from large shapes to small \
ones, and match their outlines, colours and details."""

_SCENE = re.compile(r"scene:([0-9]{1,9})")
_loading = threading.Lock()
_shifts: "weakref.WeakKeyDictionary[Picture, tuple[Picture, tuple[float, float]]]" = weakref.WeakKeyDictionary()
"""For each painting, its latest reference and the move that aligns the two."""
_aligning = threading.Lock()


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


class DinoResemblance(Likeness):
    """The cosine of the two pictures in DINOv2, which sees shape and texture more than a caption model does."""

    model: str = DINOV2
    """A hub name or a folder."""
    device: str = Field(default="cpu", pattern=r"^(cpu|cuda(:\d+)?)$")

    async def start(self, tools: Toolbox) -> None:
        await self._model(tools)

    async def measure(self, attempt: Attempt) -> Reading:
        model = await self._model(attempt.tools)
        reference = await asyncio.to_thread(self.reference, attempt.sample.label)
        ours, theirs = await asyncio.gather(model.embedding(attempt.require_picture()), model.embedding(reference))
        cosine = float(ours @ theirs)
        return Reading(min(max(cosine, 0), 1), f"cosine {cosine:.3f} in {self.model}")

    async def _model(self, tools: Toolbox) -> Dino:
        key = ("dino", self.model, self.device)
        return await tools.shared(key, lambda: asyncio.to_thread(Dino, self.model, self.device))


class _Aligned(Likeness):
    """Compares the painting after moving it, by up to a tenth of each side, to where it fits the reference best."""

    compare: ClassVar[Callable[[Image.Image, Image.Image], float]]

    async def measure(self, attempt: Attempt) -> Reading:
        return await asyncio.to_thread(self._read, attempt.require_picture(), attempt.sample.label)

    def _read(self, picture: Picture, label: Label) -> Reading:
        reference = self.reference(label)
        with _aligning:
            if picture not in _shifts or _shifts[picture][0] is not reference:
                _shifts[picture] = reference, likeness.best_shift(picture.image, reference.image)
            right, down = _shifts[picture][1]
        value = type(self).compare(likeness.shifted(picture.image, right, down), reference.image)
        return Reading(value, f"after moving it {right:+.0%} across and {down:+.0%} down" if right or down else "")


class Detail(_Aligned):
    compare = likeness.detail


class AlignedStructure(_Aligned):
    compare = likeness.structure


class AlignedColour(_Aligned):
    compare = likeness.colour


class Copy(AnyMediumTask):
    reward_version: RewardVersion = 2
    references: Path | None = None
    """A folder of pictures to copy, to which labels are then confined. The default is generated scenes."""
    likeness: Literal["embedder", "dinov2"] = "embedder"
    """The model behind the term `resemblance`."""
    system: str = SYSTEM
    """If it is not set, a medium other than p5 gets that medium's rules."""
    instruction: str = "Paint a copy of this picture."

    def terms(self) -> dict[str, Term]:
        resemblance = DinoResemblance if self.likeness == "dinov2" else Resemblance
        kinds: dict[str, tuple[type[Likeness], float]] = {"resemblance": (resemblance, 0.3)}
        if self.reward_version == 1:
            kinds |= {"structure": (Structure, 0.4), "colour": (Colour, 0.3)}
        else:
            kinds |= {"detail": (Detail, 0.35), "structure": (AlignedStructure, 0.15)}
            kinds |= {"colour": (AlignedColour, 0.15), "position": (Structure, 0.05)}
        return {name: kind(weight=weight, references=self.references) for name, (kind, weight) in kinds.items()}

    def system_for(self, label: Label) -> str:
        medium = self.medium_for(label)
        return self.system if medium.name == "p5" or self.system != SYSTEM else f"{_ROLE}\n{medium.rules}"

    def check(self, label: Label) -> None:
        _source(label, self.references)
        self.medium_for(label)

    def reference_image(self, label: Label) -> Path | bytes:
        """The file of the picture that the label names, or its content. Raises ValueError."""
        source = _source(label, self.references)
        return scene_file(source) if isinstance(source, int) else source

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
        label = {"task": "copy", "reference": reference} | ({} if self.medium == "p5" else {"medium": self.medium})
        return Prompt(f"<image>\n{self.instruction}", label, self.system_for(label), [str(image)])
