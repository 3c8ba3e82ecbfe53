"""What the local and the remote way of sampling have in common."""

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


class ReplySource(Protocol):
    async def reply(self, row: Row, seed: int) -> Reply:
        """From the model's whole distribution, as trainers sample it. Raises SetupError if none can be had."""

    async def close(self) -> None: ...
