"""Child processes that do not outlive the launcher, since they hold browsers and rented GPUs."""

import ctypes
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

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
