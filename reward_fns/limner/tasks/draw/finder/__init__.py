"""Finding a caption's things in a picture. All of the task's terms share one look at it."""

import asyncio
import weakref

from limner.core import Attempt, Picture, Toolbox
from limner.core.memo import PerPicture

from ..claims import claims_of
from ..claims.types import Claims
from .figure import Figure, find_figure
from .scene import Scene, find_scene
from .vocabulary import FIXED, phrases_for
from .writing import writing_chances


class SceneFinder:
    def __init__(self) -> None:
        self._figures = PerPicture[Figure]()
        self._scenes: weakref.WeakKeyDictionary[Picture, tuple[Claims, asyncio.Future[Scene]]] = (
            weakref.WeakKeyDictionary()
        )
        """For each picture, its scene under the latest caption."""

    @classmethod
    async def shared(cls, tools: Toolbox) -> "SceneFinder":
        async def load() -> SceneFinder:
            await tools.patch_texts(FIXED)
            return cls()

        return await tools.shared(__name__, load)

    async def find(self, attempt: Attempt) -> Scene:
        picture, claims = attempt.require_picture(), claims_of(attempt.sample.label)
        known, job = self._scenes.get(picture, (None, None))
        if job is None or known != claims or (job.done() and (job.cancelled() or job.exception())):
            job = asyncio.ensure_future(self._look(attempt.tools, picture, claims))
            self._scenes[picture] = claims, job
        return await asyncio.shield(job)

    async def _look(self, tools: Toolbox, picture: Picture, claims: Claims) -> Scene:
        phrases = [*FIXED, *phrases_for(claims)]
        vocabulary = dict(zip(phrases, await tools.patch_texts(phrases), strict=True))
        patches, pool = await tools.patches(picture), await tools.region_pool(picture)
        figure = await self._figures.get(picture, lambda: tools.on_one_core(lambda: find_figure(picture.image)))
        return await tools.on_one_core(lambda: find_scene(claims, figure, pool, writing_chances(patches), vocabulary))
