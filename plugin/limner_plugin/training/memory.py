"""Measuring the memory that a launch takes."""

import threading
from contextlib import suppress
from typing import Self

import psutil

from limner_plugin.training.gpus import idle_gpus, memory_in_use

POLL_SECONDS = 1


class PeakMemory:
    """In bytes, of this process and its descendants, and of the fullest among the GPUs that a trainer would get."""

    def __init__(self, gpus: int) -> None:
        self.ram = self.gpu = 0
        self._gpus = idle_gpus()[:gpus]
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while True:
            self.ram, self.gpu = max(self.ram, _ram_in_use()), max(self.gpu, memory_in_use(self._gpus))
            if self._done.wait(POLL_SECONDS):
                return


def _ram_in_use() -> int:
    """A page that several processes share is divided among them. Only Linux says how; elsewhere it is left out."""
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total
