"""How the server answers a trainer that has an HTTP protocol of its own."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import Any, Protocol

from limner import Sample, Score


class Dialect(Protocol):
    @property
    def batch_key(self) -> str:
        """The key of a request's list of samples. It tells this dialect's requests from all others."""

    @property
    def example(self) -> str:
        """A request in outline, for error messages."""

    def samples(self, request: Mapping[str, Any]) -> list[Sample]:
        """Raises ValidationError or InputError."""

    async def reply(self, samples: Sequence[Sample], scoring: Sequence[Awaitable[Score]]) -> Mapping[str, Any]: ...

    def logs_only_urls(self, user_agent: str) -> bool:
        """Whether this caller logs a failed request's URL and never its body, so that the cause must be in the URL."""
