"""Phrase embeddings: the latest in memory, more on disk, and new ones from threads of their own."""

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
TEXT_MODEL_SECONDS = 600
"""How long the text model stays loaded after the last new phrase."""


class Phrases:
    """Use it from one event loop. A known phrase never waits for a new one."""

    def __init__(self, backend: Backend, threads: int) -> None:
        self._backend = backend
        self._known: OrderedDict[str, Vector] = OrderedDict()
        self._waiting: dict[str, asyncio.Future[Vector]] = {}
        self._threads = ThreadPoolExecutor(threads, "limner-text", initializer=backend.claim_thread)
        self._timer: asyncio.TimerHandle | None = None
        self._disk = _open_disk() if backend.fingerprint else None

    async def vectors(self, phrases: Sequence[str]) -> Vector:
        found = {phrase: self._cached(phrase) for phrase in phrases}
        new = {phrase: self._request(phrase) for phrase, vector in found.items() if vector is None}
        if new:
            found |= zip(new, await asyncio.shield(asyncio.gather(*new.values())), strict=True)
        return np.array([found[phrase] for phrase in phrases], np.float32)

    def close(self) -> None:
        for pending in (self._timer, *self._waiting.values()):
            if pending:
                pending.cancel()
        self._threads.shutdown(cancel_futures=True)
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
            self._waiting[phrase] = asyncio.ensure_future(self._new(phrase))
        return self._waiting[phrase]

    async def _new(self, phrase: str) -> Vector:
        loop = asyncio.get_running_loop()
        try:
            return self._remember(phrase, await loop.run_in_executor(self._threads, self._embed, phrase))
        finally:
            del self._waiting[phrase]
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(TEXT_MODEL_SECONDS, self._backend.drop_text_model)

    def _embed(self, phrase: str) -> Vector:
        vector = self._backend.text(phrase)
        if self._disk is not None:
            with contextlib.suppress(OSError, sqlite3.Error):
                self._disk.set(self._key(phrase), vector.tobytes())
        return vector

    def _key(self, phrase: str) -> str:
        return ascii((self._backend.fingerprint, self._backend.text_precision, phrase))


def _open_disk() -> Any:
    """A cache that cannot be opened only costs time."""
    import diskcache

    with contextlib.suppress(OSError, sqlite3.Error, diskcache.Timeout):
        folder, little_memory = user_cache_path("limner") / "phrases", {"sqlite_mmap_size": 0, "sqlite_cache_size": 256}
        return diskcache.FanoutCache(folder, shards=1, size_limit=DISK_BYTES, **little_memory)
    return None
