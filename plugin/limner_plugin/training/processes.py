"""Child processes that do not outlive the launcher, since they hold browsers and rented GPUs."""

import ctypes
import multiprocessing
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from limner import SetupError

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
STOP_SECONDS = 60


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start a process, and end it on leaving the block. On Linux it also gets SIGTERM if this process is killed."""
    follow = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGTERM) if sys.platform == "linux" else None
    process = subprocess.Popen(command, preexec_fn=follow, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def in_own_process(work: Callable[[], T], if_it_crashes: str) -> T:
    """The models that the work loads then leave nothing on a GPU."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(work).result()
        except BrokenProcessPool:
            raise SetupError(if_it_crashes) from None
