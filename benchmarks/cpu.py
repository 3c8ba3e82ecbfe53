"""Processor time of this process and all that it starts. A busy machine changes it far less than wall time."""

import contextlib
import ctypes
import os
import subprocess
import threading
import time

import psutil

POLL_SECONDS = 0.25
PR_SET_CHILD_SUBREAPER = 36

_seen = {}


def _look(root):
    """Browsers are killed and not waited for, so their time has to be read while they live."""
    with contextlib.suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                _seen[process] = sum(process.cpu_times()[:2])


def _keep_looking():
    while True:
        _look(psutil.Process())
        _seen["looking"] = -time.thread_time()  # The cost of measuring does not count.
        time.sleep(POLL_SECONDS)


def cpu_seconds():
    """The total so far. A process that has ended counts until the last look at it."""
    if not _seen:
        threading.Thread(target=_keep_looking, daemon=True).start()
    _look(psutil.Process())
    return sum(_seen.copy().values())


def command_seconds(command, **variables):
    """A command's output, and the processor time of it and its descendants, as Linux accounts it.

    Descendants that it leaves behind become this process's children, so that they can be waited for and counted.
    """
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before = os.times()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | variables).stdout
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    after = os.times()
    return output, after.children_user + after.children_system - before.children_user - before.children_system
