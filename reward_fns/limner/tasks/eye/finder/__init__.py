"""Finding an eye in a picture. All the eye's terms share one look at it, and nothing heavy loads before that."""

import asyncio
from pathlib import Path

from limner.core import Picture, Toolbox
from limner.core.memo import PerPicture

from .found import FoundEye

PACKAGED = Path(__file__).with_name("model.safetensors")
"""scripts/eye_model/build.py makes it."""


class EyeFinder:
    def __init__(self, path: Path) -> None:
        from .model import EyeModel, single_core_threads

        self._model = EyeModel.load(path)
        self._threads = single_core_threads()
        self._found = PerPicture[FoundEye]()

    @classmethod
    async def shared(cls, tools: Toolbox, path: Path) -> "EyeFinder":
        await tools.start_patches()
        return await tools.shared(("eye finder", path), lambda: asyncio.to_thread(cls, path.expanduser()))

    async def find(self, tools: Toolbox, picture: Picture) -> FoundEye:
        async def look() -> FoundEye:
            patches = await tools.patches(picture)
            return await asyncio.wrap_future(self._threads.submit(self._model.read, patches, picture.image))

        return await self._found.get(picture, look)
