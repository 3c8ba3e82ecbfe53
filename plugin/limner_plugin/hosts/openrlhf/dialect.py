"""How the reward server answers OpenRLHF's `--reward.remote_url`."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from limner import Sample, Score
from limner_plugin.hosts.openrlhf.text_reward import Replies, samples_of
from limner_plugin.monitored import ReportingScorer


class _Request(BaseModel):
    query: list[str]
    prompts: list[str]
    labels: list[Any] | None = None


class OpenRLHFDialect:
    batch_key = "query"
    example = 'OpenRLHF\'s {"query": [...], "prompts": [...]}'

    def __init__(self, scorer: ReportingScorer) -> None:
        self._replies = Replies(scorer)

    def samples(self, request: Mapping[str, Any]) -> list[Sample]:
        asked = _Request.model_validate(request)
        labels = [None] * len(asked.query) if asked.labels is None else asked.labels
        return samples_of(asked.query, asked.prompts, labels)

    async def reply(self, samples: Sequence[Sample], scoring: Sequence[Awaitable[Score]]) -> Mapping[str, Any]:
        return await self._replies.to(samples, scoring)

    def logs_only_urls(self, user_agent: str) -> bool:
        return "aiohttp" in user_agent
