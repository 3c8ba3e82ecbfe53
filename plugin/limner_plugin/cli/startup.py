"""Keeping needless work out of a command's start and exit."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_SPIN = "OPENBLAS_THREAD_TIMEOUT"


@contextmanager
def loading() -> Iterator[None]:
    """For imports and models, which make many objects that last until exit. The collector never looks at them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_numpy() -> None:
    """By default its OpenBLAS starts a thread on every core, and each spins for a while before it sleeps."""
    is_ours = _SPIN not in os.environ
    os.environ.setdefault(_SPIN, "4")
    import numpy  # noqa: F401

    if is_ours:
        del os.environ[_SPIN]  # The programs that a command starts keep their own default.


def prepare_exit(ran_user_code: bool) -> None:
    """Call it after torch has loaded. A user's code gets the usual exit, in which the collector closes its files."""
    if ran_user_code:
        gc.unfreeze()
    elif platform.libc_ver()[0] == "glibc":
        # Torch's C++ destructors would unregister thousands of operators. The newest exit handler runs first, after
        # Python has shut down, and is given the exit status.
        libc = ctypes.CDLL(None)
        libc.on_exit(libc._exit, None)
