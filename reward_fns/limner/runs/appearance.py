"""A unit vector for what a sample looks like, from the best evidence at hand."""

import io
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.core import Sample, Score
from limner.replies.answer import MAX_REPLY, split_answer

Evidence = Literal["embeddings", "pixels", "code"]

_COMMENTS_AND_NUMBERS = re.compile(rb"//[^\n]*|[\s\d.]+")
_NGRAM = 12
_WIDTH = 1024


class Appearance(NamedTuple):
    evidence: Evidence
    vector: NDArray[np.float32]


class GroupLook(NamedTuple):
    """Samples of one prompt are not independent, so each group counts once."""

    fields: Mapping[str, str]
    """The short fields of its label."""
    vector: NDArray[np.float16]
    """The mean of its pictures' unit vectors."""


def appearance_of(sample: Sample, score: Score, embedding: NDArray[np.float32] | None) -> Appearance | None:
    """None for a sample that was not drawn and accepted, or that holds nothing to compare."""
    if score.status != "ok" or (embedding is None and score.engine is None and score.png is None):
        return None
    if embedding is not None:
        found = Appearance("embeddings", embedding)
    elif score.png is not None:
        found = Appearance("pixels", _pixels(score.png))
    else:
        found = Appearance("code", _code(sample.completion))
    length = float(np.linalg.norm(found.vector))
    return Appearance(found.evidence, found.vector / np.float32(length)) if length > 0 else None


def _pixels(png: bytes) -> NDArray[np.float32]:
    small = Image.open(io.BytesIO(png)).convert("RGB").resize((16, 16), Image.Resampling.BOX)
    values = np.asarray(small, np.float32).ravel()
    return values - np.float32(values.mean())


def _code(completion: str) -> NDArray[np.float32]:
    """The set of character n-grams, hashed with signs so that unrelated texts have a cosine near 0.

    Comments and numbers are left out: a collapsed policy still varies those.
    """
    answer = split_answer(completion[-MAX_REPLY:])[0][-20_000:]
    text = np.frombuffer(_COMMENTS_AND_NUMBERS.sub(b"", answer.encode()), np.uint8).astype(np.uint64)
    hashes = np.zeros(max(len(text) - _NGRAM + 1, 0), np.uint64)
    for shift in range(_NGRAM):
        hashes = (hashes + text[shift : shift + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
    top = (np.unique(hashes) >> np.uint64(48)).astype(np.int64)
    return np.bincount(top % _WIDTH, np.where(top & 0x8000, 1.0, -1.0), _WIDTH).astype(np.float32)
