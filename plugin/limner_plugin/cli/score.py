"""`limner score`."""

import gc
from itertools import chain, islice
from typing import Annotated

import typer

from limner import InputError, Pipeline, Sample, Score
from limner.config.trust import code_named
from limner.core import Label
from limner.core.scorer import in_order
from limner.scoring.inputs import labelled, read_inputs
from limner.tasks import CAPTION_TASK
from limner_plugin.cli.common import (
    ConfigOption,
    ExamplesOption,
    JsonOption,
    PathsArgument,
    RunOption,
    load_config,
    print_claims,
    print_json,
    print_table,
    progress_bar,
)
from limner_plugin.cli.startup import loading


def command(
    paths: PathsArgument,
    task: Annotated[str | None, typer.Option(help="The task of samples whose label names none.")] = None,
    style: Annotated[str | None, typer.Option(help="The style of samples whose label names none.")] = None,
    caption: Annotated[str | None, typer.Option(help="What the picture should show. The task is then draw.")] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Any other field of the label. Repeat it for more.")
    ] = None,
    config: ConfigOption = None,
    examples: ExamplesOption = None,
    run: RunOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score drawings, model replies or finished pictures."""
    named = {"task": task, "style": style, "caption": caption}
    defaults = dict(map(_field, label or ())) | {key: value for key, value in named.items() if value}
    inputs = read_inputs(paths)
    results: list[tuple[Sample, Score]] = []
    with Pipeline(load_config(config, examples), run) as pipeline:
        samples = list(labelled(pipeline, inputs, lambda own: _implied_task({**defaults, **own}, pipeline) | defaults))
        _print_claims(pipeline, samples)
        jobs = in_order(pipeline.score([each]) for each in samples)
        scores = iter(progress_bar("Scoring", as_json)(jobs, len(samples)))
        with loading():  # The models load for the first sample.
            first = list(islice(scores, 1))
        if code_named(pipeline.config.model_dump(mode="json")):
            gc.unfreeze()  # A user's code gets the usual, slower exit, in which the collector closes its files.
        for (score,), sample in zip(chain(first, scores), samples, strict=True):
            results.append((sample, score))
            if as_json:
                print_json({"name": sample.name} | score.model_dump(exclude={"png", "timings", "outlines", "receipt"}))
    if not as_json:
        _summarise(results)
    if any(score.status == "unscored" for _, score in results):
        raise typer.Exit(1)


def _implied_task(label: Label, pipeline: Pipeline) -> dict[str, str]:
    """A caption means the task that takes captions, unless the config or the label's category points to another."""
    config = pipeline.config
    is_named = "task" in config.model_fields_set or pipeline.task(config.task)[0].group_by in label
    return {"task": CAPTION_TASK} if "caption" in label and not is_named else {}


def _print_claims(pipeline: Pipeline, samples: list[Sample]) -> None:
    claims = []
    for sample in {repr(sample.label): sample for sample in samples}.values():
        task, terms = pipeline.task(pipeline.task_of(sample))
        claims.append(task.claims(sample.label, terms))
    print_claims(claims)


def _field(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise InputError(f"--label {text}: expected FIELD=VALUE, such as colour=amber")
    return name.strip(), value.strip()


def _summarise(results: list[tuple[Sample, Score]]) -> None:
    rows = [
        [
            sample.name,
            score.status,
            "" if score.reward is None else f"{score.reward:.3f}",
            ", ".join(f"{name} {value:.2f}" for name, value in score.terms.items()),
            "; ".join(filter(None, [score.reason, *score.repairs])),
        ]
        for sample, score in results
    ]
    print_table(["name", "status", "reward", "terms", "notes"], rows)
    rewards = [score.reward for _, score in results if score.reward is not None]
    if rewards:
        print(f"mean reward {sum(rewards) / len(rewards):.3f} over {len(rewards)} of {len(results)} samples")
