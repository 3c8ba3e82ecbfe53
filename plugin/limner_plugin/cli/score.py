"""`limner score`."""

from typing import Annotated

import typer

from limner import Config, InputError, Pipeline, Sample, Score
from limner.core.scorer import wait
from limner.files.samples import read_located
from limner_plugin.cli.common import ConfigOption, JsonOption, PathsArgument, RunOption, each, print_json, print_table


def command(
    paths: PathsArgument,
    task: Annotated[str | None, typer.Option(help="The task of samples whose label names none.")] = None,
    style: Annotated[str | None, typer.Option(help="The style of samples whose label names none.")] = None,
    config: ConfigOption = None,
    run: RunOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score sketches or model replies."""
    defaults = {key: value for key, value in {"task": task, "style": style}.items() if value}
    located = read_located(paths)
    results: list[tuple[Sample, Score]] = []

    def show(sample: Sample, score: Score) -> None:
        results.append((sample, score))
        if as_json:
            print_json({"name": sample.name} | score.model_dump(exclude={"png", "timings"}))

    with Pipeline(Config.load(config), run) as pipeline:
        samples = []
        for where, sample in located:
            samples.append(sample.model_copy(update={"label": defaults | sample.label}))
            try:
                pipeline.task_of(samples[-1].model_copy(update={"name": ""}))
            except InputError as error:
                raise InputError(f"{where}: {error}") from None

        async def score(sample: Sample) -> Score:
            return (await pipeline.score([sample]))[0]

        wait(each(samples, score, show, as_json, "Scoring"))
    if not as_json:
        _summarise(results)
    if any(score.status == "unscored" for _, score in results):
        raise typer.Exit(1)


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
