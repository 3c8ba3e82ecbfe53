"""A taste probe: ridge regression from embeddings to love / okay / nope ratings, and to choices within pairs."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, ValidationError

from limner.core import Options
from limner.core.errors import InputError, describe
from limner.files.atomic import write_atomically
from limner.files.text import read_text

__all__ = ["RATINGS", "Probe"]

RATINGS = {"nope": 0.0, "okay": 0.5, "love": 1.0}

PENALTIES = np.geomspace(0.15, 5, 8)
"""The least of these keeps a probe from leaning on faint directions, which a little grain in the picture would move."""

MAX_DEVIATION = 2
"""Of the logits. Pairs may differ far less than their captions do, and must not push whole groups to 0 or 1."""

_LOGIT_OF_LOVE = math.log(0.85 / 0.15)


class Probe(Options):
    """A logistic of a linear score. The mean `nope` maps to 0.15 and the mean `love` to 0.85, so nothing is clipped."""

    version: Literal[1] = 1
    embedder: str
    counts: dict[str, int] = {}
    """How many pictures of each rating, and how many `pairs`, it was fitted on."""
    bias: float
    weights: tuple[float, ...] = Field(min_length=1, repr=False)

    @classmethod
    def fit(cls, embeddings: ArrayLike, ratings: Sequence[str], embedder: str, pairs: ArrayLike = ()) -> Self:
        """`pairs` holds the embeddings of a chosen and a rejected picture for each. They count as love and nope.

        Raises InputError unless there is one known rating for each embedding, and two ratings or a pair occur.
        """
        x, sides = np.asarray(embeddings, np.float64), np.asarray(pairs, np.float64)
        if unknown := sorted(set(ratings) - RATINGS.keys()):
            raise InputError(f"unknown rating {unknown[0]!r}: use love, okay or nope")
        if len(set(ratings)) < 2 and not len(sides):
            raise InputError("a probe needs pictures of at least two different ratings, or a pair of pictures")
        if (len(x) and x.ndim != 2) or len(x) != len(ratings) or not np.isfinite(x).all():
            raise InputError(f"a probe needs one finite embedding for each of the {len(ratings)} ratings")
        y = np.array([RATINGS[rating] for rating in ratings])
        # Only the difference within a pair is fitted, so what its two pictures share, such as the subject, drops out.
        rows = [(x - x.mean(axis=0), y - y.mean(), np.full(len(y), 1 / len(y)))] if len(set(ratings)) > 1 else []
        if len(sides):
            rows.append((sides[:, 0] - sides[:, 1], np.ones(len(sides)), np.zeros(len(sides))))
            x, y = np.vstack([*x, *sides[:, 0], *sides[:, 1]]), np.append(y, np.repeat([1, 0], len(sides)))
        weights = _ridge(*map(np.concatenate, zip(*rows, strict=True)))
        worst, best = (float(np.mean(x[y == end] @ weights)) for end in (y.min(), y.max()))
        if best - worst < 1e-9:
            raise InputError("the best and the worst rated pictures look the same to the embedder")
        # With only two ratings given, each keeps its place on the full scale.
        slope = 2 * _LOGIT_OF_LOVE * (y.max() - y.min()) / (best - worst)
        if len(sides):
            slope = min(slope, MAX_DEVIATION / float(np.std(x @ weights)))
        return cls(
            embedder=embedder,
            counts={name: list(ratings).count(name) for name in RATINGS}
            | ({"pairs": len(sides)} if len(sides) else {}),
            bias=round(_LOGIT_OF_LOVE * (y.min() + y.max() - 1) - slope * (best + worst) / 2, 5),
            weights=tuple((slope * weights).round(5).tolist()),
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls.model_validate_json(read_text(Path(path), 1 << 22))
        except ValidationError as error:
            raise InputError(f"{path}: not a version 1 probe ({describe(error)[:200]})") from None

    def save(self, path: str | Path) -> None:
        """Replace the file in one step, so that a worker never reads half a probe."""
        try:
            write_atomically(Path(path), json.dumps(self.model_dump()) + "\n")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def check(self, embedder: str) -> None:
        """Raise InputError if the probe was fitted on another model's embeddings."""
        if embedder != self.embedder:
            raise InputError(f"the probe was fitted on {self.embedder}, not {embedder}; fit one with `limner fit`")

    def value(self, embedding: ArrayLike) -> float:
        """How much the raters would like the picture, in (0, 1)."""
        return 0.5 + 0.5 * math.tanh((float(np.dot(embedding, self.weights)) + self.bias) / 2)


def _ridge(x: NDArray[np.float64], y: NDArray[np.float64], centring: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weights at the penalty with the least leave-one-out error. `centring` is each row's share in its own mean."""
    # In numpy because cross-validation fits hundreds of these, and one decomposition serves every penalty.
    u, s, vt = np.linalg.svd(x, full_matrices=False)
    along = u.T @ y

    def error(penalty: float) -> float:
        kept = s**2 / (s**2 + penalty)
        return float(np.mean(((y - u @ (kept * along)) / (1 - centring - u**2 @ kept)) ** 2))

    weights: NDArray[np.float64] = vt.T @ (s / (s**2 + min(PENALTIES, key=error)) * along)
    return weights
