"""Sampling a policy on prompts, and scoring its replies."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from limner import Config, InputError, LimnerError, Pipeline, Score, read_run
from limner.config.sections import EpisodeOptions
from limner.core.errors import blaming
from limner.core.scorer import wait
from limner.pipeline.digests import settings_of
from limner.runs.estimates import PASS, count_verdicts, estimate, lesson, pass_at
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import Loader, Row, Source
from limner_plugin.evaluation.journal import Journal
from limner_plugin.evaluation.playing import Player, reply_source
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.evaluation.useful import UsefulFile

logger = logging.getLogger("limner")

OnProgress = Callable[[int, int], None]
"""Told how many samples are done, and how many there will be."""


def evaluate(
    model: str,
    config: Config,
    sampling: Sampling,
    *,
    url: str | None = None,
    data: str | Sequence[Source] | None = None,
    held_out: bool = False,
    prompts: int | None = None,
    k: int = 16,
    turns: int | None = None,
    threshold: float = PASS,
    run: Path | None = None,
    trained_on: Collection[str] | None = None,
    report: OnProgress = lambda *_: None,
    useful: Path | None = None,
) -> dict[str, Any]:
    """The policy's mean reward and pass rates. `turns` defaults to the config's, or else to 1.

    Rows whose caption is in `trained_on` are left out. An evaluation that `run` holds in part is continued.
    The prompts that teach are written to `useful`.
    """
    if useful and k < 2:
        raise InputError("--useful compares the replies to each prompt, so it needs --k 2 or more")
    options = episode_options(config, turns)
    config = config.model_copy(update={"episode": options if options.turns > 1 else None})
    with tempfile.TemporaryDirectory() as scratch, Pipeline(config, run) as pipeline:
        # Labels can name the stored images, so a run log keeps them.
        loader = Loader(config, ImageStore((run or Path(scratch)).resolve() / "images", None))
        sources = [Source(source=data or config.task)] if data is None or isinstance(data, str) else data
        chosen = [row for source in sources for row in _rows(loader, source, held_out, trained_on)][:prompts]
        if not chosen:
            raise InputError(f"{sources[0].source} has no held-out prompts; give a file of rows with --data")
        useful_file = UsefulFile(useful, chosen) if useful else None
        settings = {"the model": model, "--k": k, "--turns": options.turns, "--max-tokens": sampling.max_tokens}
        settings |= {"--temperature": sampling.temperature, "--seed": sampling.seed} | _digests(config, chosen)
        journal = Journal(run, settings)
        start_tasks(pipeline, chosen, options.turns)
        names = [f"{group}-{number}" for group in range(1, len(chosen) + 1) for number in range(1, k + 1)]
        logged = {
            record.sample.name: record.score
            for record in (read_run(run) if run else ())
            if record.score.reward is not None
        }
        missing = {
            name: (chosen[at // k], sampling.seed * len(names) + at)
            for at, name in enumerate(names)
            if name not in logged
        }
        player = Player(
            pipeline, reply_source(model, url, sampling, options.turns > 1), sampling, options, journal, Path(scratch)
        )
        report(len(logged), len(names))
        player.play(missing, lambda *_: report(len(logged) + len(player.episodes), len(names)))
        scores = [logged.get(name) or player.episodes[name].score for name in names]
        figures = {"model": model} | _figures(scores, k, options.turns, threshold)
        lessons = [lesson((each.reward for each in scores[at : at + k]), threshold) for at in range(0, len(scores), k)]
        if useful_file:
            useful_file.write([row for row, each in zip(chosen, lessons, strict=True) if each.verdict == "useful"])
    by_prompt = [
        {"prompt": row.label.get("caption") or row.messages[-1][1], "where": row.where, **each._asdict()}
        for row, each in zip(chosen, lessons, strict=True)
    ]
    counts = {verdict.replace(" ", "_"): count for verdict, count in count_verdicts(lessons).items()}
    return figures | counts | {"by_prompt": by_prompt}


def _rows(loader: Loader, source: Source, held_out: bool, trained_on: Collection[str] | None) -> list[Row]:
    if held_out or loader.is_task(source):
        return loader.rows(source, "eval")
    rows = loader.all_rows(source)
    captions = [row for row in rows if "caption" in row.label]
    if trained_on is not None:
        unseen = [row for row in rows if row.label.get("caption") not in trained_on]
        if len(unseen) < len(rows):
            logger.warning(
                "%s: left out %d captions that the model was trained on", source.source, len(rows) - len(unseen)
            )
        return unseen
    for_training = len(captions) - len(loader.rows(source, "eval"))
    if for_training > 0:
        message = "%s: %d of these %d captions are ones that training on this file uses. --held-out leaves them out"
        logger.warning(message, source.source, for_training, len(captions))
    return rows


def _digests(config: Config, rows: Sequence[Row]) -> dict[str, str]:
    asked = json.dumps([(row.messages, row.label) for row in rows], sort_keys=True)
    rewards = [settings_of(config, name).reward[:8] for name in sorted({row.label["task"] for row in rows})]
    prompts = f"{len(rows)} prompts ({hashlib.sha256(asked.encode()).hexdigest()[:8]})"
    return {"--data or --prompts": prompts, "the reward (--config)": " ".join(rewards)}


def episode_options(config: Config, turns: int | None) -> EpisodeOptions:
    options = config.episode or EpisodeOptions(turns=1)
    if turns in (None, options.turns):
        return options
    with blaming(f"--turns {turns}: episode", ValidationError):
        return EpisodeOptions(**dict(options) | {"turns": turns} | ({"weights": None} if turns == 1 else {}))


def start_tasks(pipeline: Pipeline, rows: Sequence[Row], turns: int) -> None:
    """Only the tasks of these rows start, and they do so before any reply is paid for."""
    for name, row in {row.label["task"]: row for row in reversed(rows)}.items():
        if turns > 1 and not wait(pipeline.makes_pictures(row.label)):
            raise InputError(f"{row.where}: the task {name} makes no picture to look at, so it takes only --turns 1")
    for name in {row.label["task"] for row in rows}:
        wait(pipeline.start_task(name))


def _figures(scores: Sequence[Score], k: int, turns: int, threshold: float) -> dict[str, Any]:
    """Both pass rates are over the prompts whose k replies were all scored, as in `limner plot`."""
    groups = [[s.reward for s in scores[at : at + k] if s.reward is not None] for at in range(0, len(scores), k)]
    passed = [sum(reward >= threshold for reward in group) for group in groups if len(group) == k]
    reward = estimate(groups)
    if not (passed and reward):
        raise LimnerError(f"no prompt was scored in full: {next(s.reason for s in scores if s.reward is None)}")
    # An episode that ended early keeps its last reward, so that every turn's mean is over the same episodes.
    by_turn = [score.turn_rewards or [score.reward] for score in scores if score.reward is not None]
    return {
        "mean_reward": reward.mean,
        "interval": _within_0_and_1(reward.interval),
        "turn_rewards": [fmean(each[min(turn, len(each) - 1)] or 0.0 for each in by_turn) for turn in range(turns)],
        **{f"pass@{n}": fmean(pass_at(n, k, count) for count in passed) for n in sorted({1, k})},
        "threshold": threshold,
        "prompts": len(passed),
        "samples": len(scores),
        "unscored": sum(score.reward is None for score in scores),
    }


def _within_0_and_1(limits: tuple[float, float] | None) -> list[float] | None:
    return [min(max(limit, 0.0), 1.0) for limit in limits] if limits else None
