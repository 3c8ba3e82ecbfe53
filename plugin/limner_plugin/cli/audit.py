"""`limner audit`."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from limner import Config, InputError, SketchTask
from limner.scoring.audit import BUNDLED, Trial, checks, read_trials
from limner.scoring.rescore import Rescorer
from limner_plugin.cli.common import ConfigOption, SummaryOption, each, print_json, print_table


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Your sketches, in good/, weak/ and cheats/.")
    ] = None,
    config: ConfigOption = None,
    task: Annotated[str | None, typer.Option(help="The default is the config's task.")] = None,
    json: SummaryOption = False,
) -> None:
    """Try a reward on good, weak and cheating sketches. Exits with 1 if it fails a check."""
    reward = Config.load(config)
    name = task or reward.task
    built = reward.build(name)[0]
    if folder is None and not isinstance(built, SketchTask):
        raise InputError(f"the bundled sketches do not suit the task {name}; name a folder of your own replies")
    prompts = built.prompts("train")
    styles = sorted({str(prompt.label["style"]) for prompt in prompts if prompt.label.get("style")})
    trials = read_trials(folder or BUNDLED, styles)
    labels = {style: {"task": name, "style": style} for style in styles}
    labels = labels or {"": {**(prompts[0].label if prompts else {}), "task": name}}

    with Rescorer(reward) as scorer:

        async def score(trial: Trial) -> None:
            variants = [trial.sample.model_copy(update={"label": label}) for label in labels.values()]
            trial.scores = dict(zip(labels, await scorer.under_labels(variants), strict=True))

        asyncio.run(each(trials, score, lambda *_: None, json, "Scoring"))
    results = checks(trials)
    failed = [check.name for check in results if check.result == "fail"]

    if json:
        fields = {"status", "reward", "terms", "reason"}
        rows = [
            {"name": t.sample.name, "kind": t.kind, "style": t.style} | t.score.model_dump(include=fields)
            for t in trials
        ]
        print_json({"passed": not failed, "checks": [asdict(check) for check in results], "sketches": rows})
    else:
        _print_sketches(trials)
        lines = []
        for check in results:
            lines += [[check.result.upper(), check.name, check.summary], *(["", "", f"  {d}"] for d in check.details)]
        print()
        print_table(["result", "check", ""], lines)
        print(f"\nThe reward fails: {', '.join(failed)}." if failed else "\nThe reward passes.")
    if failed:
        raise typer.Exit(1)


def _print_sketches(trials: list[Trial]) -> None:
    weighted = list(dict.fromkeys(term for trial in trials for term in trial.score.weights))

    def row(trial: Trial) -> list[str]:
        score = trial.score
        numbers = (score.reward, *(score.terms.get(term) for term in weighted))
        cells = ["" if number is None else f"{number:.3f}" for number in numbers]
        return [trial.name, trial.style if score.status == "ok" else "", *cells, score.reason or ""]

    print_table(["sketch", "as", "reward", *weighted, "reason"], [row(trial) for trial in trials])
