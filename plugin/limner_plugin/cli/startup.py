"""Keeping needless work out of a command's start."""

import gc
import os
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
