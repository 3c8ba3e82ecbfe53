"""The heavy parts that tasks and terms share."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from limner.browser.chromium import usable_cores
from limner.browser.pool import BrowserPool
from limner.config import Config
from limner.core import Picture, Vector, tools
from limner.core.errors import SetupError
from limner.core.memo import PerPicture
from limner.core.once import Once
from limner.models.embedder import Embedder, EmbedderOptions
from limner.models.embedder.features import Features
from limner.models.judge import Judge
from limner.runs.shelf import Shelf

T = TypeVar("T")


class Toolbox:
    """One pipeline's renderer, embedder and judge. Each costs nothing until it is first used."""

    def __init__(
        self,
        config: Config,
        renderer: tools.Renderer | None = None,
        embedder: tools.Embedder | None = None,
        judge: tools.Judge | None = None,
        run: Path | None = None,
    ) -> None:
        self.renderer: tools.Renderer = renderer or BrowserPool(config.render)
        self.embedder: tools.Embedder = embedder or Embedder(config.embedder)
        self.judge: tools.Judge = judge or Judge(config.judge)
        self.shelf = Shelf(run)
        self._borrowed = (renderer, embedder, judge)
        self._once = Once()
        self._embedder_options = config.embedder
        self._features = PerPicture[Features]()
        self._patch_features = PerPicture[Features]()

    async def shared(self, key: Hashable, load: Callable[[], Awaitable[T]]) -> T:
        """Load something once, such as a model or a probe. Terms keep such state here so that they stay plain data."""
        return await self._once(key, load)

    async def stored(self, kind: str, key: str, make: Callable[[], Awaitable[Any]]) -> Any:
        return await self._once((kind, key), lambda: self.shelf.get(kind, key, make))

    async def embedding(self, picture: Picture) -> Vector:
        return (await self._features_of(picture)).vector

    def known_embedding(self, picture: Picture) -> Vector | None:
        """The picture's embedding, if a term asked for it."""
        features = self._features.known(picture)
        return features.vector if features else None

    async def start_patches(self) -> None:
        await self.shared("patch model", self._load_patch_model)

    async def patches(self, picture: Picture) -> tools.Patches:
        features = await self._patch_features_of(picture)
        assert features.patches is not None
        return features.patches

    async def patch_embedding(self, picture: Picture) -> Vector:
        return (await self._patch_features_of(picture)).vector

    async def region_pool(self, picture: Picture) -> Callable[[Vector], Vector]:
        features = await self._patch_features_of(picture)
        assert features.pool is not None
        return features.pool

    async def patch_texts(self, phrases: Sequence[str]) -> Vector:
        return await (await self.shared("patch model", self._load_patch_model)).texts(phrases)

    async def on_one_core(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(_single_core_threads().submit(work))

    async def _patch_features_of(self, picture: Picture) -> Features:
        model = await self.shared("patch model", self._load_patch_model)
        if model is self.embedder:
            return await self._features_of(picture)
        return await self._patch_features.get(picture, lambda: model.features(picture.image))

    async def close(self) -> None:
        """Also closes the embedders that terms loaded through `shared`."""
        extra = [part for part in self._once.results() if isinstance(part, Embedder) and part is not self.embedder]
        await self._once.cancel()
        parts: list[tools.Renderer | tools.Embedder | tools.Judge] = [self.renderer, self.embedder, self.judge, *extra]
        await asyncio.gather(*(part.close() for part in parts if part not in self._borrowed))

    async def _features_of(self, picture: Picture) -> Features:
        async def embed() -> Features:
            if isinstance(self.embedder, Embedder):
                return await self.embedder.features(picture.image)
            return Features(await self.embedder.image(picture.image), None)

        return await self._features.get(picture, embed)

    async def _load_patch_model(self) -> Embedder:
        if isinstance(self.embedder, Embedder) and await self.embedder.has_patches():
            return self.embedder
        default = Embedder(EmbedderOptions(**self._embedder_options.model_dump(include={"device", "threads"})))
        try:
            if not await default.has_patches():
                raise SetupError(f"the files of {default.name} are not of the expected design")
        except SetupError as error:
            raise SetupError(f"it reads the patches of {default.name}, but {error}") from error
        return default


@cache
def _single_core_threads() -> ThreadPoolExecutor:
    from limner.models.embedder.backends import Backend

    return ThreadPoolExecutor(min(usable_cores(), 8), "limner-terms", initializer=Backend.claim_thread)
