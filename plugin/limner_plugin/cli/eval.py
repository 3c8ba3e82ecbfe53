"""`limner eval`."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from limner import Config, InputError, LimnerError, Pipeline, Sample, Score
from limner.core.scorer import submit, wait
from limner_plugin.cli.common import ConfigOption, RunOption, SummaryOption, print_json
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import Loader, Row, Source
from limner_plugin.evaluation.reply import Sampling
from limner_plugin.generation import Reply
from limner_plugin.plot.panels import pass_at


def command(
    model: Annotated[str, typer.Argument(help="A checkpoint folder or hub name; with --url, the served model's name.")],
    url: Annotated[str | None, typer.Option(help="An OpenAI-compatible endpoint, usually ending in /v1.")] = None,
    data: Annotated[
        str | None, typer.Option(metavar="TASK|FILE", help="The default is the held-out prompts of the config's task.")
    ] = None,
    prompts: Annotated[int | None, typer.Option(min=1, help="Use only the first few.")] = None,
    k: Annotated[int, typer.Option("--k", min=1, help="Replies to each prompt.")] = 16,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least reward that is a pass.")] = 0.5,
    max_tokens: Annotated[int, typer.Option(min=1)] = 3072,
    temperature: Annotated[float, typer.Option(min=0)] = 1.0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    batch_size: Annotated[int, typer.Option(min=1, help="Replies generated at once.")] = 32,
    config: ConfigOption = None,
    run: RunOption = None,
    as_json: SummaryOption = False,
) -> None:
    """Sample a policy on held-out prompts, and give its mean reward, pass@1 and pass@k."""
    reward = Config.load(config)
    if run and any(run.glob("samples/*")):
        raise InputError(f"{run} already holds samples, which would be counted with these; choose another --run")
    with tempfile.TemporaryDirectory() as scratch, Pipeline(reward, run) as pipeline:
        # Labels can name the stored images, so a run log keeps them.
        loader = Loader(reward, ImageStore((run or Path(scratch)).resolve() / "images", None))
        source = Source(source=data or reward.task)
        chosen = loader.rows(source, "eval" if loader.is_task(source) else "train")[:prompts]
        if not chosen:
            raise InputError(f"the task {source.source} has no held-out prompts; give a file of rows with --data")
        wait(pipeline.start())
        rows = [row for row in chosen for _ in range(k)]
        scores = _score(
            pipeline, rows, k, _replies(model, url, rows, Sampling(max_tokens, temperature, seed, batch_size))
        )
    figures = _figures(scores, k, threshold)
    if as_json:
        print_json(figures)
        return
    print(f"mean reward {figures['mean_reward']:.3f} over {len(scores) - figures['unscored']} of {len(scores)} samples")
    passes = ", ".join(f"{name} {value:.3f}" for name, value in figures.items() if name.startswith("pass@"))
    print(f"{passes} on {figures['prompts']} prompts, a pass being a reward of {threshold:g} or more")
    if run:
        print(f"Draw it with: limner plot RUN --base {run} --k {k} --threshold {threshold:g} --out curves.png")


def _replies(model: str, url: str | None, rows: Sequence[Row], sampling: Sampling) -> Iterator[list[Reply]]:
    if url:
        from limner_plugin.evaluation.remote import sample_remotely

        return sample_remotely(model, url, rows, sampling)
    from limner_plugin.evaluation.local import sample_locally

    return sample_locally(model, rows, sampling)


def _score(pipeline: Pipeline, rows: Sequence[Row], k: int, batches: Iterator[list[Reply]]) -> list[Score]:
    """Score each batch while the next is generated."""
    pending, count = [], 0
    for replies in batches:
        samples = [
            Sample(
                completion=reply.text,
                truncated=reply.truncated,
                prompt="\n".join(text for _, text in rows[index].messages),
                label=rows[index].label,
                name=f"{index // k + 1}-{index % k + 1}",
                step=0,
                group=str(index // k + 1),
            )
            for index, reply in enumerate(replies, count)
        ]
        pending.append(submit(pipeline.score(samples)))
        count += len(replies)
        print(f"{count} of {len(rows)} replies", file=sys.stderr, end="\n" if count == len(rows) else "\r", flush=True)
    return [score for batch in pending for score in batch.result()]


def _figures(scores: Sequence[Score], k: int, threshold: float) -> dict[str, float]:
    """Both pass rates are over the prompts whose k replies were all scored, as in `limner plot`."""
    groups = [[s.reward for s in scores[at : at + k] if s.reward is not None] for at in range(0, len(scores), k)]
    passed = [sum(reward >= threshold for reward in group) for group in groups if len(group) == k]
    if not passed:
        raise LimnerError(f"no prompt was scored in full: {next(s.reason for s in scores if s.reward is None)}")
    return {
        "mean_reward": fmean(reward for group in groups for reward in group),
        **{f"pass@{n}": fmean(pass_at(n, k, count) for count in passed) for n in sorted({1, k})},
        "threshold": threshold,
        "prompts": len(passed),
        "samples": len(scores),
        "unscored": sum(score.reward is None for score in scores),
    }
