"""`limner rescore`."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from limner import InputError
from limner.scoring.compare import GroupChange
from limner.scoring.rescore import rescore
from limner_plugin.cli.common import (
    ConfigOption,
    GroupSizeOption,
    GroupsPerStepOption,
    SummaryOption,
    TrustOption,
    print_json,
    print_table,
    progress_bar,
)

SHOWN = 20


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder. It is only read.")],
    config: ConfigOption = None,
    probe: Annotated[Path | None, typer.Option(metavar="FILE", help="A taste probe from `limner fit`.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Store the result as a new run log.")] = None,
    json: SummaryOption = False,
    group_size: GroupSizeOption = None,
    groups_per_step: GroupsPerStepOption = None,
    trust_code: TrustOption = False,
) -> None:
    """Score a stored run under new weights or a new probe, and show which groups change order.

    Nothing is rendered, and only terms whose settings changed are measured again. The default config is the run's own.
    """
    sizes = {"group_size": group_size, "groups_per_step": groups_per_step}
    result = rescore(
        run, config, probe=probe, out=out, trust_code=trust_code, progress=progress_bar("Rescoring", json), **sizes
    )
    (_print_json if json else _print)(list(result.groups.values()), result.measured, result.status_changes)
    if failures := result.failures:
        raise InputError(f"{failures.total()} samples could not be scored again: {failures.most_common(1)[0][0]!r}")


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
