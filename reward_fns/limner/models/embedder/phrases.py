"""Phrase embeddings: the latest in memory, more on disk, and new ones from a thread of their own."""

from __future__ import annotations

import asyncio
import contextlib
import sqlite3
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np
from platformdirs import user_cache_path

from limner.core import Vector

if TYPE_CHECKING:
    from limner.models.embedder.backends import Backend

IN_MEMORY = 4096
DISK_BYTES = 128 << 20
BATCH = 8
TEXT_MODEL_SECONDS = 600
"""How long the text model stays loaded after the last new phrase."""


class Phrases:
    """Use it from one event loop. A known phrase never waits for a new one."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._known: OrderedDict[str, Vector] = OrderedDict()
        self._waiting: dict[str, asyncio.Future[Vector]] = {}
        self._thread = ThreadPoolExecutor(1, "limner-text", initializer=backend.claim_thread)
        self._worker: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._disk = _open_disk() if backend.fingerprint else None

    async def vectors(self, phrases: Sequence[str]) -> Vector:
        found = {phrase: self._cached(phrase) for phrase in phrases}
        new = {phrase: self._request(phrase) for phrase, vector in found.items() if vector is None}
        if new:
            found |= zip(new, await asyncio.shield(asyncio.gather(*new.values())), strict=True)
        return np.array([found[phrase] for phrase in phrases], np.float32)

    def close(self) -> None:
        for pending in (self._worker, self._timer, *self._waiting.values()):
            if pending:
                pending.cancel()
        self._thread.shutdown(cancel_futures=True)
        if self._disk is not None:
            self._disk.close()

    def _cached(self, phrase: str) -> Vector | None:
        if phrase in self._known:
            self._known.move_to_end(phrase)
            return self._known[phrase]
        stored = None
        with contextlib.suppress(OSError, sqlite3.Error):
            stored = None if self._disk is None else self._disk.get(self._key(phrase))
        if not isinstance(stored, bytes) or len(stored) % 4:
            return None
        vector = np.frombuffer(stored, np.float32)
        return self._remember(phrase, vector) if abs(np.linalg.norm(vector) - 1) < 1e-3 else None

    def _remember(self, phrase: str, vector: Vector) -> Vector:
        self._known[phrase] = vector
        if len(self._known) > IN_MEMORY:
            self._known.popitem(last=False)
        return vector

    def _request(self, phrase: str) -> asyncio.Future[Vector]:
        if phrase not in self._waiting:
            self._waiting[phrase] = asyncio.get_running_loop().create_future()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return self._waiting[phrase]

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        while self._waiting:
            batch = list(self._waiting)[:BATCH]
            try:
                vectors = await loop.run_in_executor(self._thread, self._embed, batch)
            except Exception as error:
                for phrase in batch:
                    self._waiting.pop(phrase).set_exception(error)
            else:
                for phrase, vector in zip(batch, vectors, strict=True):
                    self._waiting.pop(phrase).set_result(self._remember(phrase, vector))
        self._timer = loop.call_later(TEXT_MODEL_SECONDS, self._backend.drop_text_model)

    def _embed(self, phrases: Sequence[str]) -> list[Vector]:
        vectors = [vector.copy() for vector in self._backend.texts(phrases)]
        if self._disk is not None:
            with contextlib.suppress(OSError, sqlite3.Error):
                for phrase, vector in zip(phrases, vectors, strict=True):
                    self._disk.set(self._key(phrase), vector.tobytes())
        return vectors

    def _key(self, phrase: str) -> str:
        return ascii((self._backend.fingerprint, phrase))


def _open_disk() -> Any:
    """A cache that cannot be opened only costs time."""
    import diskcache

    with contextlib.suppress(OSError, sqlite3.Error, diskcache.Timeout):
        folder, little_memory = user_cache_path("limner") / "phrases", {"sqlite_mmap_size": 0, "sqlite_cache_size": 256}
        return diskcache.FanoutCache(folder, shards=1, size_limit=DISK_BYTES, **little_memory)
    return None
