"""The heavy parts that tasks and terms share."""

from __future__ import annotations

import asyncio
import weakref
from collections.abc import Awaitable, Callable, Hashable
from typing import TYPE_CHECKING, TypeVar

from limner.browser import Renderer
from limner.core import Picture
from limner.core.once import Once
from limner.models.embedder import Embedder
from limner.models.judge import Judge

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from limner.config import Config

T = TypeVar("T")


class Toolbox:
    """One pipeline's renderer, embedder and judge. Each costs nothing until it is first used."""

    def __init__(self, config: Config) -> None:
        self.renderer = Renderer(config.render)
        self.embedder = Embedder(config.embedder)
        self.judge = Judge(config.judge)
        self._once = Once()
        self._embeddings: weakref.WeakKeyDictionary[Picture, asyncio.Future[NDArray[np.float32]]]
        self._embeddings = weakref.WeakKeyDictionary()

    async def shared(self, key: Hashable, load: Callable[[], Awaitable[T]]) -> T:
        """Load something once, such as a model or a probe. Terms keep such state here so that they stay plain data."""
        return await self._once(key, load)

    async def embedding(self, picture: Picture) -> NDArray[np.float32]:
        pending = self._embeddings.get(picture)
        if pending is None or (pending.done() and (pending.cancelled() or pending.exception())):
            pending = self._embeddings[picture] = asyncio.ensure_future(self.embedder.image(picture.image))
        return await asyncio.shield(pending)  # One term that times out must not cancel it for the others.

    def known_embedding(self, picture: Picture) -> NDArray[np.float32] | None:
        """The picture's embedding, if a term asked for it."""
        pending = self._embeddings.get(picture)
        if pending is None or not pending.done() or pending.cancelled() or pending.exception():
            return None
        return pending.result()

    async def close(self) -> None:
        await self._once.cancel()
        await asyncio.gather(self.renderer.close(), self.embedder.close(), self.judge.close())
