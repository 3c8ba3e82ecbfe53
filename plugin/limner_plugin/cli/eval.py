"""`limner eval`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from limner.core.text import counted
from limner.runs.estimates import MIN_SPREAD, PASS
from limner_plugin.cli.common import (
    ConfigOption,
    ExamplesOption,
    RunOption,
    SummaryOption,
    TrustOption,
    load_config,
    print_json,
)
from limner_plugin.cli.sampling import (
    BatchSizeOption,
    MaxTokensOption,
    ModelArgument,
    SeedOption,
    TemperatureOption,
    TurnsOption,
    UrlOption,
)
from limner_plugin.evaluation.evaluate import evaluate
from limner_plugin.training.trained import find_trained


def command(
    model: ModelArgument,
    url: UrlOption = None,
    data: Annotated[
        str | None,
        typer.Option(
            metavar="TASK|FILE", help="The default is the held-out prompts of the run, or of the config's task."
        ),
    ] = None,
    prompts: Annotated[int | None, typer.Option(min=1, help="Use only the first few.")] = None,
    k: Annotated[int, typer.Option("--k", min=1, help="Replies to each prompt.")] = 16,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least reward that is a pass.")] = PASS,
    max_tokens: MaxTokensOption = None,
    temperature: TemperatureOption = None,
    seed: SeedOption = 0,
    batch_size: BatchSizeOption = 32,
    config: ConfigOption = None,
    run: RunOption = None,
    as_json: SummaryOption = False,
    turns: TurnsOption = None,
    examples: ExamplesOption = None,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Of a caption file, use only the rows that training leaves out.")
    ] = False,
    trust_code: TrustOption = False,
    useful: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the prompts that teach, in the form that they came in.")
    ] = None,
) -> None:
    """Sample a policy on held-out prompts, and give its mean reward, pass@1, pass@k and the prompts that teach."""
    trained = find_trained(model, config, is_served=bool(url), trust_code=trust_code)
    own_data = None if data or config or examples else trained.sources
    figures = evaluate(
        trained.model,
        load_config(trained.config, examples),
        trained.sampled_with(max_tokens=max_tokens, temperature=temperature, seed=seed, batch_size=batch_size),
        url=url,
        data=own_data or data,
        held_out=held_out or bool(own_data),
        prompts=prompts,
        k=k,
        turns=turns,
        threshold=threshold,
        run=run,
        trained_on=trained.captions,
        report=_report,
        useful=useful,
    )
    if as_json:
        print_json(figures)
        return
    samples = figures["samples"]
    print(
        f"mean reward {figures['mean_reward']:.3f} over {samples - figures['unscored']} of {counted(samples, 'sample')}"
    )
    if figures["interval"]:
        print("95% interval {:.3f} to {:.3f}, over the prompts".format(*figures["interval"]))
    if len(figures["turn_rewards"]) > 1:
        print(f"by turn: {', '.join(f'{reward:.3f}' for reward in figures['turn_rewards'])}")
    passes = ", ".join(f"{name} {value:.3f}" for name, value in figures.items() if name.startswith("pass@"))
    print(f"{passes} on {counted(figures['prompts'], 'prompt')}, a pass being a reward of {threshold:g} or more")
    if k > 1:
        print(
            "prompts: {useful} useful, {too_hard} too hard, {too_easy} too easy. ".format_map(figures)
            + f"A prompt teaches only if its rewards differ, with a standard deviation of {MIN_SPREAD} or more"
        )
    if useful:
        print(f"Wrote {counted(figures['useful'], 'useful prompt')} to {useful}")
    if run:
        print(f"Compare it with another: limner report OTHER {shlex.quote(str(run))} --out page.html")


def _report(done: int, total: int) -> None:
    """A log file gets a line for every tenth."""
    if sys.stderr.isatty():
        print(f"{done} of {total} replies", file=sys.stderr, end="\n" if done == total else "\r", flush=True)
    elif done == total or done % max(1, total // 10) == 0:
        print(f"{done} of {total} replies", file=sys.stderr, flush=True)
