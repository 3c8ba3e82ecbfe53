"""Phrase embeddings kept on disk, so that the text model loads once for each user and not once for each process."""

import contextlib
import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from limner.files.atomic import replacing


class PhraseCache:
    """One file a phrase. A cache that cannot be read or written only costs time."""

    def __init__(self, fingerprint: str | None) -> None:
        """`fingerprint` changes whenever the weights do. None turns the cache off."""
        self._fingerprint = fingerprint
        self._folder = user_cache_path("limner") / "phrases-v1"

    def get(self, phrase: str) -> NDArray[np.float32] | None:
        if self._fingerprint:
            with contextlib.suppress(OSError, ValueError, EOFError):
                vector: NDArray[np.float32] = np.load(self._path(phrase))
                if vector.ndim == 1 and abs(np.linalg.norm(vector) - 1) < 1e-3:
                    return vector
        return None

    def put(self, phrase: str, vector: NDArray[np.float32]) -> None:
        if self._fingerprint:
            with contextlib.suppress(OSError), replacing(self._path(phrase)) as draft, draft.open("wb") as file:
                np.save(file, vector)

    def _path(self, phrase: str) -> Path:
        return self._folder / f"{hashlib.sha256(ascii((self._fingerprint, phrase)).encode()).hexdigest()[:32]}.npy"
