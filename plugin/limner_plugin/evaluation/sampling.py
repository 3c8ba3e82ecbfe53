"""What the local and the remote way of sampling have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from limner_plugin.data.rows import Row
from limner_plugin.generation import Reply


@dataclass(frozen=True)
class Sampling:
    max_tokens: int = 3072
    temperature: float = 1.0
    seed: int = 0
    batch_size: int = 32
    """Replies generated at once."""


class Sampler(Protocol):
    def replies(self, rows: Sequence[Row]) -> Iterator[Reply]:
        """A reply to each row, in order, from the model's whole distribution, as trainers sample it.

        Generation keeps at most two batches ahead of the caller.
        """
