"""Curves and base-model lines from run logs, where each task is a dataset."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from limner import InputError
from limner.runs.log import RunReader, read_settings
from limner.runs.timeline import Timeline
from limner_plugin.evaluation.passing import pass_at
from limner_plugin.plot.panels import Curve, Panel, Reference


class Base(NamedTuple):
    """A log of the base model's rollouts, and how to count its passes."""

    folder: Path
    threshold: float
    k: int


def from_run(timeline: Timeline, job: str, notes: list[str]) -> list[Panel]:
    """The mean reward of each step's scored samples. Evaluations make a curve of their own."""
    rows = [(s.record.task, s.record.score.reward, s.record.settings, place) for s, place in timeline.follow()]
    rewards: defaultdict[tuple[str, bool], defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    settings: defaultdict[str, set[str | None]] = defaultdict(set)
    replaced, unscored = [], 0
    for task, reward, settings_name, place in rows:
        if timeline.steps.is_replaced(place):
            replaced.append(place.step)
        elif reward is None:
            unscored += 1
        else:
            rewards[task, place.evaluation][place.step].append(reward)
            settings[task].add(settings_name)
    if replaced:
        notes.append(f"{job}: the run went back to step {min(replaced)}; left out {len(replaced):,} replaced samples")
    if unscored:
        notes.append(f"{job}: left out {unscored:,} unscored samples")
    if not rewards:
        notes.append(f"dropped {job}, which has no scored samples")
    panels = []
    for task, names in settings.items():
        training, evaluation = ({s: fmean(r) for s, r in rewards[task, kind].items()} for kind in (False, True))
        panels.append(Panel(task, [Curve(job, job, training, _versions(timeline.reader.folder, names), evaluation)]))
    return panels


def from_base(base: Base, notes: list[str]) -> list[Panel]:
    """pass@1 and pass@k, both over the same prompts: those with at least k scored attempts."""
    folder, threshold, k = base
    passes: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    settings: defaultdict[str, set[str | None]] = defaultdict(set)
    for record, _, _ in RunReader(folder).new():
        if record.score.reward is not None:
            prompt = json.dumps([record.sample.prompt, record.sample.label], sort_keys=True)
            passes[record.task][prompt].append(record.score.reward >= threshold)
            settings[record.task].add(record.settings)
    panels, model = [], folder.resolve().name
    for task, prompts in passes.items():
        complete = [attempts for attempts in prompts.values() if len(attempts) >= k]
        if short := len(prompts) - len(complete):
            notes.append(f"{task}: left out {short:,} of {model}'s {len(prompts):,} prompts, with under {k} attempts")
        version = " and ".join(sorted(_versions(folder, settings[task])))
        lines = [
            Reference(
                model, f"pass@{n} at ≥ {threshold:g}", fmean(pass_at(n, len(c), sum(c)) for c in complete), version
            )
            for n in sorted({1, k})
            if complete
        ]
        panels.append(Panel(task, references=lines))
    if not any(panel.references for panel in panels):
        most = max((len(attempts) for prompts in passes.values() for attempts in prompts.values()), default=0)
        raise InputError(f"{folder}: no prompt has {k} scored attempts (the most is {most}); lower --k")
    return panels


def _versions(folder: Path, names: Iterable[str | None]) -> set[str]:
    return {f"reward {settings.reward[:6]}" for name in names if (settings := read_settings(folder, name))}
