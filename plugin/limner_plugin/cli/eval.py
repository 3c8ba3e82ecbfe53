"""`limner eval`."""

import sys
from typing import Annotated

import typer

from limner import Config
from limner_plugin.cli.common import ConfigOption, RunOption, SummaryOption, print_json
from limner_plugin.evaluation.evaluate import evaluate
from limner_plugin.evaluation.sampling import Sampling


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
    turns: Annotated[
        int | None,
        typer.Option(min=1, help="Show the policy its picture and let it draw again. Default: the config's, or 1."),
    ] = None,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Of a caption file, use only the rows that training leaves out.")
    ] = False,
) -> None:
    """Sample a policy on held-out prompts, and give its mean reward, pass@1 and pass@k."""
    figures = evaluate(
        model,
        Config.load(config),
        Sampling(max_tokens, temperature, seed, batch_size),
        url=url,
        data=data,
        held_out=held_out,
        prompts=prompts,
        k=k,
        turns=turns,
        threshold=threshold,
        run=run,
        report=_report,
    )
    if as_json:
        print_json(figures)
        return
    samples = figures["samples"]
    print(f"mean reward {figures['mean_reward']:.3f} over {samples - figures['unscored']} of {samples} samples")
    if len(figures["turn_rewards"]) > 1:
        print(f"by turn: {', '.join(f'{reward:.3f}' for reward in figures['turn_rewards'])}")
    passes = ", ".join(f"{name} {value:.3f}" for name, value in figures.items() if name.startswith("pass@"))
    print(f"{passes} on {figures['prompts']} prompts, a pass being a reward of {threshold:g} or more")
    if run:
        print(f"Draw it with: limner plot RUN --base {run} --k {k} --threshold {threshold:g} --out curves.png")


def _report(turn: int, done: int, total: int) -> None:
    line = f"{done} of {total} replies" + (f" in turn {turn + 1}" if turn else "")
    print(line, file=sys.stderr, end="\n" if done == total else "\r", flush=True)
