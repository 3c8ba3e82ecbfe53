"""Curves and base-model lines from run logs, where each task is a dataset."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa
from pyarrow.compute import field

from limner import InputError
from limner.runs.estimates import pass_at
from limner.runs.results import Results
from limner.runs.run import Run
from limner_plugin.plot.panels import Curve, Panel, Reference


class Base(NamedTuple):
    """A log of the base model's rollouts, and how to count its passes."""

    folder: Path
    threshold: float
    k: int


def from_run(run: Run, notes: list[str]) -> list[Panel]:
    """The mean reward of each step's scored samples. Evaluations make a curve of their own."""
    job, replaced = run.name, run.table.filter(field("replaced"))["step"].to_pylist()
    if replaced:
        notes.append(f"{job}: the run went back to step {min(replaced)}; left out {len(replaced):,} replaced samples")
    kept = run.table.filter(~field("replaced"))
    if unscored := kept["reward"].null_count:
        notes.append(f"{job}: left out {unscored:,} unscored samples")
    panels = []
    for task, rows in _scored_by_task(kept).items():
        training, evaluation = (
            {tally.step: tally.by_task[task].value for tally in tallies if task in tally.by_task}
            for tallies in (run.training, run.evaluation)
        )
        panels.append(Panel(task, [Curve(job, job, training, _versions(run, rows), evaluation)]))
    if not panels:
        notes.append(f"dropped {job}, which has no scored samples")
    return panels


def from_base(base: Base, notes: list[str]) -> list[Panel]:
    """pass@1 and pass@k, both over the same prompts: those with at least k scored attempts."""
    folder, threshold, k = base
    run, model = Run.read(folder), folder.resolve().name
    panels, most = [], 0
    for task, rows in _scored_by_task(run.table).items():
        prompts = [[row["reward"] >= threshold for row in each] for each in Results(rows).by_prompt.values()]
        complete, most = [passes for passes in prompts if len(passes) >= k], max(most, *map(len, prompts))
        if short := len(prompts) - len(complete):
            notes.append(f"{task}: left out {short:,} of {model}'s {len(prompts):,} prompts, with under {k} attempts")
        version = " and ".join(sorted(_versions(run, rows)))
        panels.append(Panel(task))
        for n in sorted({1, k}) if complete else ():
            rate = fmean(pass_at(n, len(passes), sum(passes)) for passes in complete)
            panels[-1].references.append(Reference(model, f"pass@{n} at ≥ {threshold:g}", rate, version))
    if most < k:
        raise InputError(f"{folder}: no prompt has {k} scored attempts (the most is {most}); lower --k")
    return panels


def _scored_by_task(rows: pa.Table) -> dict[str, pa.Table]:
    scored = rows.filter(field("reward").is_valid())
    return {task: scored.filter(field("task") == task) for task in scored["task"].unique().to_pylist()}


def _versions(run: Run, rows: pa.Table) -> set[str]:
    return {f"reward {digest[:6]}" for digest in run.reward_digests(rows)}
