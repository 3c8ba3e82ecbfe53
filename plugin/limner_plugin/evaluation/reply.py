"""What both ways of sampling take and give."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float
    seed: int
    batch_size: int
    """Replies generated at once."""


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool
