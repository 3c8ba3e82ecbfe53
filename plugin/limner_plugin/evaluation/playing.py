"""Asking a policy for replies and scoring them, many at a time."""

import asyncio
import re
from collections.abc import Callable, Mapping
from concurrent.futures import wait as wait_for
from dataclasses import dataclass, field, replace
from pathlib import Path

from limner import Episode, Pipeline, Sample
from limner.config.sections import EpisodeOptions
from limner.core import text_of
from limner.core.scorer import submit
from limner.pipeline.episode import Feedback
from limner.pipeline.outage import OutageWatch
from limner_plugin.data.messages import MARKER
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.journal import Journal
from limner_plugin.evaluation.sampling import ReplySource, Sampling

GRACE_SECONDS = 15
"""After Ctrl-C or a failure, how long the replies that were already asked for have to arrive and be scored."""

_SPECIAL = re.compile(r"(<image|<\|\w+\|)>")

OnReply = Callable[[str, str], None]
"""Told the name of a sample that is over, and its last reply."""


def reply_source(model: str, url: str | None, sampling: Sampling, needs_vision: bool) -> ReplySource:
    if url:
        from limner_plugin.evaluation.remote import RemoteModel

        return RemoteModel(model, url, sampling)
    from limner_plugin.evaluation.local import LocalModel

    return LocalModel(model, sampling, needs_vision)


@dataclass
class Player:
    """Generation keeps at most two batches ahead of scoring, so that an outage stops it."""

    pipeline: Pipeline
    source: ReplySource
    sampling: Sampling
    options: EpisodeOptions
    journal: Journal
    scratch: Path
    episodes: dict[str, Episode] = field(default_factory=dict)
    """Those that are over, by name."""
    _stopping: bool = False

    def play(self, rows: Mapping[str, tuple[Row, int]], on_reply: OnReply) -> None:
        """`rows` has each sample's row and seed, by its name."""
        self._stopping = False
        playing = submit(self._play_all(rows, on_reply))
        try:
            playing.result()
        except KeyboardInterrupt:
            self._stopping = True
            wait_for([playing], GRACE_SECONDS)
            raise
        finally:
            playing.cancel()

    async def _play_all(self, rows: Mapping[str, tuple[Row, int]], on_reply: OnReply) -> None:
        failures = self.pipeline.config.failures
        outage = OutageWatch(failures.window, failures.max_unscored)
        waiting, asking = iter(rows.items()), asyncio.Semaphore(self.sampling.batch_size)

        async def work() -> None:
            for name, (row, seed) in waiting:
                if not self._stopping:
                    await self._play_one(name, row, seed, asking, outage, on_reply)

        workers = [asyncio.create_task(work()) for _ in range(2 * self.sampling.batch_size)]
        try:
            done, busy = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            self._stopping = True
            if busy:
                await asyncio.wait(busy, timeout=GRACE_SECONDS)
            for worker in done:
                worker.result()
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            await self.source.close()

    async def _play_one(
        self, name: str, row: Row, seed: int, asking: asyncio.Semaphore, outage: OutageWatch, on_reply: OnReply
    ) -> None:
        fields = {"prompt": row.chat(blocks=False), "label": row.label, "name": name, "group": name.partition("-")[0]}
        fields["prompt_images"] = [str(path) for path in row.images]
        episode = Episode(
            self.pipeline,
            Sample.model_validate({"completion": "", "step": 0, "purpose": "eval"} | fields),
            self.options,
        )
        for turn in range(self.options.turns):
            reply = self.journal.get(name, turn)
            if reply is None:
                async with asking:
                    if self._stopping:
                        return
                    reply = await self.source.reply(row, seed * self.options.turns + turn)
                reply = replace(reply, text=text_of(reply.text))
                self.journal.add(name, turn, reply)
            feedback = await episode.take(reply.text, reply.truncated)
            if feedback is None:
                self.episodes[name] = episode
                on_reply(name, reply.text)
                return
            outage.observe([episode.earlier[-1].score])  # The pipeline's own watch sees only finished episodes.
            row = _continued(row, reply.text, feedback, self.scratch / f"{name}-{turn}.png")


def _continued(row: Row, reply: str, feedback: Feedback, file: Path) -> Row:
    """The conversation so far. The policy's own text must not read as a picture's place or a special token."""
    if feedback.image:
        feedback.image.save(file, compress_level=1)
    said = ("assistant", _SPECIAL.sub(r"\1 >", reply))
    shown = ("user", (MARKER if feedback.image else "") + feedback.text)
    return replace(
        row, messages=(*row.messages, said, shown), images=(*row.images, *([file] if feedback.image else []))
    )
