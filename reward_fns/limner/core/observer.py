"""What follows the pipeline's work: the run log, the health monitor and the outage watch."""

import uuid
from dataclasses import dataclass, field
from typing import Protocol

from limner.core.sample import Sample
from limner.core.score import Score
from limner.core.tools import Vector


@dataclass(frozen=True)
class Scored:
    """A sample with its score, whose `png` is filled in."""

    task: str
    sample: Sample
    score: Score
    embedding: Vector | None = None
    """The picture's embedding, if a term asked for it."""
    embedder: str | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:20])
    """Names its record in the run log."""


class Observer(Protocol):
    async def observe(self, scored: Scored) -> None:
        """Called once for each sample that is not a preview. An exception reaches the caller of `score`."""
