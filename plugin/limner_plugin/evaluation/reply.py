"""What both ways of sampling take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float
    seed: int
    batch_size: int
    """Replies generated at once."""
