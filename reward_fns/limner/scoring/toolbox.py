"""The heavy parts that tasks and terms share."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable, Hashable
from typing import TypeVar

from limner.browser.pool import BrowserPool
from limner.config import Config
from limner.core import Picture, Vector, tools
from limner.core.once import Once
from limner.models.embedder import Embedder
from limner.models.judge import Judge

T = TypeVar("T")


class Toolbox:
    """One pipeline's renderer, embedder and judge. Each costs nothing until it is first used."""

    def __init__(
        self,
        config: Config,
        renderer: tools.Renderer | None = None,
        embedder: tools.Embedder | None = None,
        judge: tools.Judge | None = None,
    ) -> None:
        self.renderer: tools.Renderer = renderer or BrowserPool(config.render)
        self.embedder: tools.Embedder = embedder or Embedder(config.embedder)
        self.judge: tools.Judge = judge or Judge(config.judge)
        self._borrowed = (renderer, embedder, judge)
        self._once = Once()
        self._embeddings: weakref.WeakKeyDictionary[Picture, asyncio.Future[Vector]] = weakref.WeakKeyDictionary()

    async def shared(self, key: Hashable, load: Callable[[], Awaitable[T]]) -> T:
        """Load something once, such as a model or a probe. Terms keep such state here so that they stay plain data."""
        return await self._once(key, load)

    async def embedding(self, picture: Picture) -> Vector:
        pending = self._embeddings.get(picture)
        if pending is None or (pending.done() and (pending.cancelled() or pending.exception())):
            pending = self._embeddings[picture] = asyncio.ensure_future(self.embedder.image(picture.image))
        return await asyncio.shield(pending)  # One term that times out must not cancel it for the others.

    def known_embedding(self, picture: Picture) -> Vector | None:
        """The picture's embedding, if a term asked for it."""
        pending = self._embeddings.get(picture)
        if pending is None or not pending.done() or pending.cancelled() or pending.exception():
            return None
        return pending.result()

    async def close(self) -> None:
        await self._once.cancel()
        parts = (self.renderer, self.embedder, self.judge)
        await asyncio.gather(*(part.close() for part in parts if part not in self._borrowed))
