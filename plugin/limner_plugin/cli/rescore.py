"""`limner rescore`."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from pydantic import ValidationError
from rich.console import Console
from rich.progress import track

from limner import Config, InputError
from limner.config import merged
from limner.core.errors import describe
from limner.health.tally import style_of
from limner.models.embedder import Embedder
from limner.models.probe import Probe
from limner.runs.log import RunReader, RunWriter, read_settings
from limner.runs.steps import GROUP_SIZE, GROUPS_PER_STEP, Placer
from limner.scoring.compare import GroupChange
from limner.scoring.rescore import Rescorer
from limner_plugin.cli.common import (
    ConfigOption,
    GroupSizeOption,
    GroupsPerStepOption,
    SummaryOption,
    print_json,
    print_table,
)

SHOWN = 20


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder. It is only read.")],
    config: ConfigOption = None,
    probe: Annotated[Path | None, typer.Option(metavar="FILE", help="A taste probe from `limner fit`.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Store the result as a new run log.")] = None,
    json: SummaryOption = False,
    group_size: GroupSizeOption = GROUP_SIZE,
    groups_per_step: GroupsPerStepOption = GROUPS_PER_STEP,
) -> None:
    """Score a stored run under new weights or a new probe, and show which groups change order.

    Nothing is rendered, and only terms whose settings changed are measured again. The default config is the run's own.
    """
    RunReader(run)
    reward = Config.load(config) if config else _stored_config(run)
    reward = _with_probe(reward, probe) if probe else reward
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not empty; name a new folder with --out")
    writer = RunWriter(out, reward) if out else None
    placer = Placer(group_size, groups_per_step)
    groups: dict[int, GroupChange] = {}
    moves, failures = Counter[str](), Counter[str]()
    console = Console(stderr=True)
    with Rescorer(reward) as rescorer:
        quiet = json or not console.is_terminal
        for record, score in track(rescorer.run(run), "Rescoring", console=console, transient=True, disable=quiet):
            sample, place = record.sample, placer.place(record.sample)
            group = groups.setdefault(place.group, GroupChange(place.step, style_of(sample) or record.task))
            group.add(sample.name or record.id, record.score.reward, score.reward)
            if score.status != record.score.status:
                moves[f"{record.score.status} -> {score.status}"] += 1
            if score.status == "unscored" and score is not record.score:
                failures[score.reason or ""] += 1
            if writer:
                picture = run / record.picture if record.picture else None
                writer.write(record.task, sample, score, picture, record.vector(), record.embedder)
    if not groups:
        raise InputError(f"{run} holds no samples yet")
    (_print_json if json else _print)(list(groups.values()), rescorer.measured, moves)
    if failures:
        raise InputError(f"{failures.total()} samples could not be scored again: {failures.most_common(1)[0][0]!r}")


def _stored_config(run: Path) -> Config:
    files = sorted((run / "settings").glob("*.json"), key=lambda file: file.stat().st_mtime)
    settings = read_settings(run, f"settings/{files[-1].name}") if files else None
    if settings is None:
        raise InputError(f"{run} does not record its config; give one with --config")
    try:
        return Config.model_validate(settings.config)
    except ValidationError as error:
        raise InputError(f"{files[-1]}: {describe(error)}") from None


def _with_probe(config: Config, path: Path) -> Config:
    Probe.load(path).check(Embedder(config.embedder).name)
    tasks = config.tasks
    for name in config.task_names():
        for key, term in config.build(name)[1].items():
            if "probe" in type(term).model_fields:
                tasks = merged(tasks, {name: {"terms": {key: {"probe": str(path.resolve())}}}})
    if tasks is config.tasks:
        raise InputError("--probe has no effect: this config has no term that takes a probe")
    return config.model_copy(update={"tasks": tasks})


def _print_json(groups: list[GroupChange], measured: Counter[str], moves: Counter[str]) -> None:
    rows = [
        {"step": g.step, "names": g.names, "before": g.before, "after": g.after, "swaps": g.pairs()[0]} for g in groups
    ]
    print_json({"measured": measured, "status_changes": moves, "groups": rows})


def _print(groups: list[GroupChange], measured: Counter[str], moves: Counter[str]) -> None:
    def mean(rewards: list[float | None]) -> str:
        scored = [reward for reward in rewards if reward is not None]
        return f"{fmean(scored):.3f}" if scored else "none"

    def row(group: GroupChange) -> list[str]:
        was, now = group.ranking(group.before), group.ranking(group.after)
        order = " ".join(str(was.index(sample) + 1) if sample in was else "new" for sample in now)
        return [str(group.step), group.about, "{} of {}".format(*group.pairs()), order]

    changed = sorted((group for group in groups if group.pairs()[0]), key=lambda group: -group.pairs()[0])
    new_best = sum(g.after[g.ranking(g.before)[0]] != g.after[g.ranking(g.after)[0]] for g in changed)
    before, after = [r for g in groups for r in g.before], [r for g in groups for r in g.after]
    print(f"{len(before):,} samples. Mean reward {mean(before)} -> {mean(after)}.")
    print(f"Measured again: {', '.join(f'{name} ({count:,})' for name, count in measured.items()) or 'nothing'}.")
    for move, count in moves.items():
        print(f"{count:,} went from {move.replace('->', 'to')}.")
    print(f"{len(changed):,} of {len(groups):,} groups change order; {new_best:,} have a new best sample.")
    if changed:
        print()
        print_table(["step", "group", "pairs swapped", "new order, by old rank"], [row(g) for g in changed[:SHOWN]])
    if len(changed) > SHOWN:
        print(f"These are the {SHOWN} that change most; --json lists all.")
