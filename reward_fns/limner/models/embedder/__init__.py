"""Pictures and phrases as unit vectors in one space. Nothing heavy loads until the first use."""

from __future__ import annotations

import asyncio
import os
import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from limner.core import Options
from limner.core.errors import SetupError, describe
from limner.core.once import Once
from limner.models.embedder.features import DEFAULT_CHECKSUM, DEFAULT_MODEL, DEFAULT_REVISION, Features, checksum_of
from limner.models.embedder.phrases import Phrases

if TYPE_CHECKING:
    from limner.models.embedder.backends import Backend

__all__ = ["Embedder", "EmbedderOptions"]

Vector = NDArray[np.float32]
Precision = Literal["auto", "float32", "bfloat16", "float16", "int8"]

GPU_BATCH = 16
MAX_DEFAULT_THREADS = 16


class EmbedderOptions(Options):
    backend: Literal["transformers", "open_clip"] = "transformers"
    model: str = DEFAULT_MODEL
    """A hub name or a folder. For open_clip, also an architecture such as ViT-B-32, with `pretrained`."""
    revision: str | None = None
    """A commit, tag or branch of the hub's model. The default model is pinned to one commit."""
    pretrained: str | None = None
    """open_clip's weights: a tag or a file."""
    device: str = Field(default="cpu", pattern=r"^(cpu|auto|cuda(:\d+)?)$")
    """The default leaves the GPUs to the trainer. `auto` takes CUDA if there is any."""
    precision: Precision = "auto"
    threads: int | None = Field(default=None, ge=1)
    """Pictures embedded at once on the CPU, on one core each. The default is half the cores, from 2 to 16."""
    batch_size: int | None = Field(default=None, ge=1)
    """Pictures in one pass. The default is 16 on a GPU, and 1 on the CPU, where more are no quicker."""

    @property
    def pinned_revision(self) -> str | None:
        return self.revision or (DEFAULT_REVISION if self.model == DEFAULT_MODEL else None)


class Embedder:
    """Serves concurrent callers from worker threads. A picture's vector never depends on its batch mates."""

    def __init__(self, options: EmbedderOptions) -> None:
        self.options = options
        self._once = Once()
        self._workers: _Workers | None = None
        self._phrases: Phrases | None = None

    @property
    def name(self) -> str:
        """What a probe or a run log records, so that vectors of different models are never mixed."""
        if self.options.backend == "transformers":
            return DEFAULT_MODEL if self._is_copy_of_default else self.options.model
        return "/".join(filter(None, [f"open_clip:{self.options.model}", self.options.pretrained]))

    @cached_property
    def _is_copy_of_default(self) -> bool:
        return checksum_of(Path(self.options.model)) == DEFAULT_CHECKSUM

    async def start(self) -> None:
        """Load the image model. Raises SetupError if it cannot run."""
        await self._backend()

    async def has_patches(self) -> bool:
        """Whether `features` gives patch tokens. It loads the model."""
        return (await self._backend()).has_patches

    async def image(self, image: Image.Image) -> Vector:
        return (await self.features(image)).vector

    async def features(self, image: Image.Image) -> Features:
        backend = await self._backend()
        self._workers = self._workers or _Workers(backend, self.options)
        return await asyncio.wrap_future(self._workers.submit(image))

    async def texts(self, phrases: Sequence[str]) -> Vector:
        """One row a phrase. The text model loads only for phrases that are not in the user's cache folder yet."""
        backend = await self._backend()
        self._phrases = self._phrases or Phrases(backend, max(1, (self.options.threads or _default_threads()) // 2))
        return await self._phrases.vectors(phrases)

    async def close(self) -> None:
        await self._once.cancel()
        phrases, workers = self._phrases, self._workers
        self._phrases = self._workers = None
        if phrases:
            phrases.close()
        if workers:
            await workers.stop()

    async def _backend(self) -> Backend:
        return await self._once("backend", lambda: asyncio.to_thread(self._load))

    def _load(self) -> Backend:
        try:
            from limner.models.embedder.backends import load_backend

            return load_backend(self.options)
        except Exception as error:
            raise SetupError(f"the embedder {self.name} cannot load: {describe(error).splitlines()[0]}") from error


class _Workers:
    """Threads that take whatever pictures are waiting, a batch at a time."""

    def __init__(self, backend: Backend, options: EmbedderOptions) -> None:
        self._backend = backend
        self._batch_size = options.batch_size or (GPU_BATCH if backend.on_gpu else 1)
        self._waiting: queue.SimpleQueue[tuple[Image.Image, Future[Features]] | None] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._work, name="limner-embedder", daemon=True)
            for _ in range(1 if backend.on_gpu else options.threads or _default_threads())
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, image: Image.Image) -> Future[Features]:
        result: Future[Features] = Future()
        self._waiting.put((image, result))
        return result

    async def stop(self) -> None:
        """Let the threads finish what is waiting. It polls, because no thread can start to join them at exit."""
        self._waiting.put(None)
        while any(thread.is_alive() for thread in self._threads):
            await asyncio.sleep(0.01)

    def _work(self) -> None:
        self._backend.claim_thread()
        while (job := self._waiting.get()) is not None:
            jobs = [job]
            while len(jobs) < self._batch_size and (job := self._next()):
                jobs.append(job)
            if jobs := [job for job in jobs if job[1].set_running_or_notify_cancel()]:
                self._embed(jobs)
        self._waiting.put(None)

    def _next(self) -> tuple[Image.Image, Future[Features]] | None:
        try:
            job = self._waiting.get_nowait()
        except queue.Empty:
            return None
        if job is None:
            self._waiting.put(None)
        return job

    def _embed(self, jobs: list[tuple[Image.Image, Future[Features]]]) -> None:
        try:
            found = self._backend.images([image for image, _ in jobs], self._batch_size)
        except Exception as error:
            if len(jobs) == 1:
                jobs[0][1].set_exception(error)
                return
            for job in jobs:  # One bad picture must not fail its batch mates.
                self._embed([job])
        else:
            for (_, result), features in zip(jobs, found, strict=True):
                result.set_result(features)


def _default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, max(2, cores // 2), MAX_DEFAULT_THREADS)
