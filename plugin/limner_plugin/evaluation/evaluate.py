"""Sampling a policy on prompts, and scoring its replies."""

import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from limner import Config, InputError, LimnerError, Pipeline, Sample, Score
from limner.config.sections import EpisodeOptions
from limner.core.errors import describe
from limner.core.scorer import submit, wait
from limner.core.task import makes_pictures
from limner.pipeline.episode import Episode, Feedback
from limner.pipeline.outage import OutageWatch
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import MARKER, Loader, Row, Source
from limner_plugin.evaluation.passing import pass_at
from limner_plugin.evaluation.sampling import Sampler, Sampling

_SPECIAL = re.compile(r"(<image|<\|\w+\|)>")

Report = Callable[[int, int, int], None]
"""Told the turn, counted from 0, how many of its replies are done, and how many there will be."""


def evaluate(
    model: str,
    config: Config,
    sampling: Sampling,
    *,
    url: str | None = None,
    data: str | None = None,
    held_out: bool = False,
    prompts: int | None = None,
    k: int = 16,
    turns: int | None = None,
    threshold: float = 0.5,
    run: Path | None = None,
    report: Report = lambda *_: None,
) -> dict[str, Any]:
    """The policy's mean reward and pass rates. `turns` defaults to the config's, or else to 1."""
    if run and any(run.glob("samples/*")):
        raise InputError(f"{run} already holds samples, which would be counted with these; choose another --run")
    options = _episode_options(config, turns)
    config = config.model_copy(update={"episode": options if options.turns > 1 else None})
    with tempfile.TemporaryDirectory() as scratch, Pipeline(config, run) as pipeline:
        # Labels can name the stored images, so a run log keeps them.
        loader = Loader(config, ImageStore((run or Path(scratch)).resolve() / "images", None))
        source = Source(source=data or config.task)
        chosen = (loader.rows(source, "eval") if held_out or loader.is_task(source) else loader.all_rows(source))[
            :prompts
        ]
        if not chosen:
            raise InputError(f"{source.source} has no held-out prompts; give a file of rows with --data")
        _start_tasks(pipeline, chosen, options.turns)
        rows = [row for row in chosen for _ in range(k)]
        episodes = [Episode(pipeline, _sample(row, index, k), options) for index, row in enumerate(rows)]
        sampler = _sampler(model, url, sampling, needs_vision=options.turns > 1)
        outage = OutageWatch(config.failures.window, config.failures.max_unscored)
        playing = dict(enumerate(rows))
        for turn in range(options.turns):
            played = _play_turn(sampler, playing, episodes, sampling.batch_size)
            playing, total = {}, len(playing)
            for done, (index, row, feedback) in enumerate(played, 1):
                report(turn, done, total)
                if feedback:
                    last = episodes[index].earlier[-1]
                    outage.observe([last.score])  # The pipeline's own watch sees only finished episodes.
                    playing[index] = _continued(row, last.completion, feedback, Path(scratch, f"{index}-{turn}.png"))
    return _figures([episode.score for episode in episodes], k, options.turns, threshold)


def _episode_options(config: Config, turns: int | None) -> EpisodeOptions:
    options = config.episode or EpisodeOptions(turns=1)
    if turns in (None, options.turns):
        return options
    try:
        return EpisodeOptions(**dict(options) | {"turns": turns} | ({"weights": None} if turns == 1 else {}))
    except ValidationError as error:
        raise InputError(f"--turns {turns}: episode: {describe(error)}") from None


def _start_tasks(pipeline: Pipeline, rows: Sequence[Row], turns: int) -> None:
    """Only the tasks of these rows start, and they do so before any reply is paid for."""
    for row in rows:
        name = row.label["task"]
        if turns > 1 and not makes_pictures(pipeline.task(name)[0], row.label):
            raise InputError(f"{row.where}: the task {name} makes no picture to look at, so it takes only --turns 1")
    for name in {row.label["task"] for row in rows}:
        wait(pipeline.start_task(name))


def _sample(row: Row, index: int, k: int) -> Sample:
    group = str(index // k + 1)
    fields = {"prompt": row.chat(blocks=False), "label": row.label, "name": f"{group}-{index % k + 1}", "group": group}
    return Sample.model_validate({"completion": "", "step": 0} | fields)


def _sampler(model: str, url: str | None, sampling: Sampling, needs_vision: bool) -> Sampler:
    if url:
        from limner_plugin.evaluation.remote import RemoteSampler

        return RemoteSampler(model, url, sampling)
    from limner_plugin.evaluation.local import LocalSampler

    return LocalSampler(model, sampling, needs_vision)


def _play_turn(
    sampler: Sampler, rows: dict[int, Row], episodes: Sequence[Episode], batch_size: int
) -> Iterator[tuple[int, Row, Feedback | None]]:
    """Score each batch while the next is generated, and no further behind, so that an outage stops generation."""
    scoring: deque[tuple[int, Future[Feedback | None]]] = deque()
    try:
        for index, reply in zip(rows, sampler.replies(list(rows.values())), strict=True):
            scoring.append((index, submit(episodes[index].take(reply.text, reply.truncated))))
            while scoring and (len(scoring) > batch_size or scoring[0][1].done()):
                oldest, result = scoring.popleft()
                yield oldest, rows[oldest], result.result()
        for oldest, result in scoring:
            yield oldest, rows[oldest], result.result()
    finally:
        for _, result in scoring:
            result.cancel()


def _continued(row: Row, reply: str, feedback: Feedback, file: Path) -> Row:
    """The conversation so far. The policy's own text must not read as a picture's place or a special token."""
    if feedback.image:
        feedback.image.save(file, compress_level=1)
    said = ("assistant", _SPECIAL.sub(r"\1 >", reply))
    shown = ("user", (MARKER if feedback.image else "") + feedback.text)
    return replace(
        row, messages=(*row.messages, said, shown), images=(*row.images, *([file] if feedback.image else []))
    )


def _figures(scores: Sequence[Score], k: int, turns: int, threshold: float) -> dict[str, Any]:
    """Both pass rates are over the prompts whose k replies were all scored, as in `limner plot`."""
    groups = [[s.reward for s in scores[at : at + k] if s.reward is not None] for at in range(0, len(scores), k)]
    passed = [sum(reward >= threshold for reward in group) for group in groups if len(group) == k]
    if not passed:
        raise LimnerError(f"no prompt was scored in full: {next(s.reason for s in scores if s.reward is None)}")
    # An episode that ended early keeps its last reward, so that every turn's mean is over the same episodes.
    by_turn = [score.turn_rewards or [score.reward] for score in scores if score.reward is not None]
    return {
        "mean_reward": fmean(reward for group in groups for reward in group),
        "turn_rewards": [fmean(each[min(turn, len(each) - 1)] or 0.0 for each in by_turn) for turn in range(turns)],
        **{f"pass@{n}": fmean(pass_at(n, k, count) for count in passed) for n in sorted({1, k})},
        "threshold": threshold,
        "prompts": len(passed),
        "samples": len(scores),
        "unscored": sum(score.reward is None for score in scores),
    }
