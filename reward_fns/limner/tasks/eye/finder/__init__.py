"""Finding an eye in a picture. All the eye's terms share one look at it, and nothing heavy loads before that."""

import asyncio
from pathlib import Path

import numpy as np

from limner.core import Picture, Toolbox
from limner.core.memo import PerPicture
from limner.terms.pixels import Pixels, pixels_of

from .found import FoundEye

PACKAGED = Path(__file__).with_name("model.safetensors")
"""scripts/eye_model/build.py makes it."""
PALE_FROM = 0.35
"""A picture is pale if its darkest ink is this bright. It then costs a second pass of the embedder."""


class EyeFinder:
    def __init__(self, path: Path) -> None:
        from .model import EyeModel

        self._model = EyeModel.load(path)
        self._found = PerPicture[FoundEye]()

    @classmethod
    async def shared(cls, tools: Toolbox, path: Path) -> "EyeFinder":
        await tools.start_patches()
        return await tools.shared(("eye finder", path), lambda: asyncio.to_thread(cls, path.expanduser()))

    async def find(self, tools: Toolbox, picture: Picture) -> FoundEye:
        async def look() -> FoundEye:
            seen = await asyncio.to_thread(_deepened, picture, await pixels_of(picture))
            patches = await tools.patches(seen)
            return await tools.on_one_core(lambda: self._model.read(patches, seen.image))

        return await self._found.get(picture, look)


def _deepened(picture: Picture, pixels: Pixels) -> Picture:
    """A pale picture with its darkest ink brought near black, as it is in most of what the model was fitted on."""
    darkest = float(np.percentile(pixels.rgb.max(axis=0), 0.5))
    if darkest < PALE_FROM:
        return picture
    black = 255 * (min(darkest, 0.7) - 0.1)
    return Picture(picture.image.point(lambda value: round(max(0.0, value - black) * 255 / (255 - black))))
