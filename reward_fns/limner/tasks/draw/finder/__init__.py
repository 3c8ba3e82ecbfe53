"""Finding a caption's things in a picture. The terms that need them share one look at it."""

from limner.core import Attempt, Picture, Toolbox
from limner.core.memo import PerPicture

from ..claims import claims_of
from ..claims.types import Claims
from ..wording import drawn
from .figure import Figure, find_figure
from .scene import RIVALS, Scene, find_scene

_figures = PerPicture[Figure]()
_scenes = PerPicture[Scene]()


async def start_finder(tools: Toolbox) -> None:
    await tools.patch_texts([drawn(name) for name in RIVALS])


async def figure_of(picture: Picture, tools: Toolbox) -> Figure:
    return await _figures.get(picture, lambda: tools.on_one_core(lambda: find_figure(picture.image)))


async def scene_of(attempt: Attempt) -> Scene:
    picture, claims = attempt.require_picture(), claims_of(attempt.sample.label)
    return await _scenes.get(picture, lambda: _look(picture, claims, attempt.tools), key=claims)


async def _look(picture: Picture, claims: Claims, tools: Toolbox) -> Scene:
    names = [*RIVALS, *(thing.name for thing in claims.things)]
    vectors = dict(zip(names, await tools.patch_texts([drawn(name) for name in names]), strict=True))
    figure, pool = await figure_of(picture, tools), await tools.region_pool(picture)
    return await tools.on_one_core(lambda: find_scene(claims.things, figure, pool, vectors))
