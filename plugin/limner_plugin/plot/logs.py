"""Curves and base-model lines from run logs, where each task is a dataset."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from limner import InputError
from limner.runs.log import RunReader, read_settings
from limner.runs.steps import Placer
from limner_plugin.plot.panels import Curve, Panel, Reference, pass_at


def from_run(folder: Path, job: str, placer: Placer, notes: list[str]) -> list[Panel]:
    """The mean reward of each step's scored samples."""
    rewards: defaultdict[str, dict[int, list[float]]] = defaultdict(dict)
    settings: defaultdict[str, set[str | None]] = defaultdict(set)
    lap = unscored = 0
    for record, _, _ in RunReader(folder).new():
        place = placer.place(record.sample)
        if place.lap != lap:
            lap = place.lap
            notes.append(f"{job}: the run went back to step {place.step}; what it had logged from there on is replaced")
            for task, steps in rewards.items():
                rewards[task] = {step: values for step, values in steps.items() if step < place.step}
        if record.score.reward is None:
            unscored += 1
        else:
            rewards[record.task].setdefault(place.step, []).append(record.score.reward)
            settings[record.task].add(record.settings)
    if unscored:
        notes.append(f"{job}: left out {unscored:,} unscored samples")
    if not rewards:
        notes.append(f"dropped {job}, which has no scored samples")
    return [
        Panel(task, [Curve(job, job, {s: fmean(r) for s, r in steps.items()}, _versions(folder, settings[task]))])
        for task, steps in rewards.items()
    ]


def from_base(folder: Path, threshold: float, k: int, notes: list[str]) -> list[Panel]:
    """pass@1 and pass@k, both over the same prompts: those with at least k scored attempts."""
    passes: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    settings: defaultdict[str, set[str | None]] = defaultdict(set)
    for record, _, _ in RunReader(folder).new():
        if record.score.reward is not None:
            prompt = json.dumps([record.sample.prompt, record.sample.label], sort_keys=True)
            passes[record.task][prompt].append(record.score.reward >= threshold)
            settings[record.task].add(record.settings)
    panels, model = [], folder.resolve().name
    for task, prompts in passes.items():
        cohorts = [attempts for attempts in prompts.values() if len(attempts) >= k]
        if short := len(prompts) - len(cohorts):
            notes.append(f"{task}: left out {short:,} of {model}'s {len(prompts):,} prompts, with under {k} attempts")
        version = " and ".join(sorted(_versions(folder, settings[task])))
        lines = [
            Reference(
                model, f"pass@{n} at ≥ {threshold:g}", fmean(pass_at(n, len(c), sum(c)) for c in cohorts), version
            )
            for n in sorted({1, k})
            if cohorts
        ]
        panels.append(Panel(task, references=lines))
    if not any(panel.references for panel in panels):
        most = max((len(attempts) for prompts in passes.values() for attempts in prompts.values()), default=0)
        raise InputError(f"{folder}: no prompt has {k} scored attempts (the most is {most}); lower --k")
    return panels


def _versions(folder: Path, names: Iterable[str | None]) -> set[str]:
    return {f"reward {settings.reward[:6]}" for name in names if (settings := read_settings(folder, name))}
