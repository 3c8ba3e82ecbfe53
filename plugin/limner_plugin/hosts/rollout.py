"""An episode as one growing list of token ids. Each host's adapter generates the replies and hands them in."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from PIL import Image

from limner import Episode, InputError, Sample
from limner.pipeline.episode import Feedback
from limner_plugin.hosts.chat import ChatTemplate
from limner_plugin.hosts.samples import at_full_length, sample_of
from limner_plugin.monitored import ReportingScorer


@dataclass(frozen=True)
class Limits:
    reply: int
    """Tokens in each reply."""
    context: int
    """Tokens in the whole episode, with its prompt."""


@dataclass(frozen=True)
class Segment:
    """A reply, or the feedback that follows one."""

    ids: list[int]
    logprobs: list[float] | None = None
    truncated: bool = False
    sampled: bool = True


class Rollout:
    """Give `take` a reply to `ids` and `images`, of at most `reply_limit` tokens, until `last_turn` is set.

    Earlier turns are scored here. The last is left to the host's reward adapter, which knows the step and the group.
    """

    def __init__(
        self,
        episode: Episode,
        chat: ChatTemplate,
        prompt_ids: Sequence[int],
        images: Sequence[Image.Image],
        limits: Limits,
    ) -> None:
        self._episode, self._chat, self._limits = episode, chat, limits
        self.prompt_ids = list(prompt_ids)
        self.images = list(images)
        """The prompt's pictures, then those that the policy was shown."""
        self.segments: list[Segment] = []
        self.last_turn: dict[str, Any] | None = None
        """Once the episode is over, the fields that make a host's `Sample` stand for it."""
        if self._room < 1:
            raise InputError(f"a prompt of {len(prompt_ids)} tokens fills the episode's context of {limits.context}")

    @classmethod
    async def start(
        cls,
        scorer: ReportingScorer,
        prompt: str,
        label: object,
        chat: ChatTemplate,
        prompt_ids: Sequence[int],
        images: Sequence[Image.Image] | None,
        limits: Limits,
    ) -> Self:
        """An episode by the settings of the scorer's config."""
        if not scorer.overview.terms:  # A client learns the settings from the server's first answer.
            await scorer.start()
        sample = sample_of({"completion": "", "prompt": prompt, "label": label})
        return cls(Episode(scorer, sample, scorer.overview.episode), chat, prompt_ids, images or (), limits)

    @property
    def response_ids(self) -> list[int]:
        return [token for segment in self.segments for token in segment.ids]

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + self.response_ids

    @property
    def mask(self) -> list[int]:
        """For each of `response_ids`, 1 if the policy sampled it."""
        return [int(segment.sampled) for segment in self.segments for _ in segment.ids]

    @property
    def logprobs(self) -> list[float] | None:
        """For each of `response_ids`, with 0 for feedback. None if the engine gave none."""
        if any(segment.sampled and segment.logprobs is None for segment in self.segments):
            return None
        return [value for segment in self.segments for value in segment.logprobs or [0.0] * len(segment.ids)]

    @property
    def reply_limit(self) -> int:
        return min(self._limits.reply, self._room)

    @property
    def _room(self) -> int:
        return self._limits.context - len(self.prompt_ids) - sum(len(segment.ids) for segment in self.segments)

    async def play(self, generate: Callable[[Self], Awaitable[Segment]]) -> dict[str, Any]:
        """Take all the turns, and return `last_turn`."""
        while self.last_turn is None:
            await self.take(await generate(self))
        return self.last_turn

    async def take(self, reply: Segment) -> None:
        reply = self._usable(reply)
        self.segments.append(reply)
        text = self._chat.text_of(reply.ids)
        reserve = self._chat.feedback_tokens(self._episode.options)
        # In a smoke test every reply is cut, and the later turns must be tried too.
        if self._episode.ends_with(reply.truncated and not at_full_length()) or self._room <= reserve:
            self.last_turn = self._episode.turn_fields(text, reply.truncated)
            if not self.response_ids:  # No host takes an empty response.
                self.segments.append(Segment([self._chat.tokenizer.eos_token_id], sampled=False))
            return
        feedback = await self._episode.take(text)
        assert feedback
        ids = self._encode_within(feedback, max(reserve, self._room - self._limits.reply))
        # The feedback starts with the token that ends a turn, which the policy has usually sampled itself.
        self.segments.append(Segment(ids[1:] if reply.ids[-1:] == ids[:1] else ids, sampled=False))
        self.images += [feedback.image] if feedback.image else []

    def _usable(self, reply: Segment) -> Segment:
        """A reply counts as cut at its limit, and before a token that announces a picture."""
        end = self._chat.usable_length(reply.ids[: self.reply_limit])
        if end == len(reply.ids):
            return reply
        return Segment(reply.ids[:end], reply.logprobs and reply.logprobs[:end], truncated=True)

    def _encode_within(self, feedback: Feedback, limit: int) -> list[int]:
        """A long error message gives way to the next reply. The picture and the last line, the request, stay whole."""
        report, _, request = feedback.text.rpartition("\n")
        while len(ids := self._chat.encode(replace(feedback, text=f"{report}\n{request}"))) > limit and report:
            report = report[: len(report) * 3 // 4]
        return ids


def pack_turn(last_turn: dict[str, Any]) -> str:
    """`Rollout.last_turn` as text, for a host that copies it between processes or saves it."""
    return Sample(**last_turn).model_dump_json(include=set(last_turn))


def unpack_turn(packed: str) -> dict[str, Any]:
    sample = Sample.model_validate_json(packed)
    return {name: getattr(sample, name) for name in sample.model_fields_set}
