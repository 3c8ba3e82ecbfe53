"""A run's curves, alarms and reasons for rejection, as the page shows them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np

from limner.health.history import FIGURES, RECENT, Report
from limner_plugin.dashboard.index import RunIndex, rejection_tag
from limner_plugin.dashboard.table import Table

POINTS = 1000
"""A run with more steps has its curves averaged over neighbouring steps, down to this many points."""
STYLES = 12
REASONS = 12

Curve = list[tuple[int, float]]


def curves(run: RunIndex) -> dict[str, Any]:
    reports = run.reports()
    return {
        **_curves(reports, run.table(), evaluation=False),
        "evaluation": _curves(run.reports(evaluation=True), run.table(), evaluation=True),
        "recent": _recent(run.table(), reports),
        "alarms": _alarms(reports),
        "rejections": _rejections(run, reports),
    }


def _curves(reports: list[Report], table: Table, evaluation: bool) -> dict[str, Any]:
    found: dict[str, dict[str, Curve]] = {kind: defaultdict(list) for kind in ("metrics", "terms", "spreads")}
    for report in reports:
        measured = {name: report.metrics[name] for name in FIGURES if name not in report.unmeasured}
        for kind, values in ("metrics", measured), ("terms", report.terms), ("spreads", report.spreads):
            for name, value in values.items():
                found[kind][name].append((report.step, value))
    found["styles"] = _by_style(table, evaluation)
    steps = [report.step for report in reports]
    size = -(-len(steps) // POINTS)
    point_of = {step: steps[min((index // size + 1) * size, len(steps)) - 1] for index, step in enumerate(steps)}
    shown = {kind: {name: _averaged(curve, point_of) for name, curve in named.items()} for kind, named in found.items()}
    return {**shown, "averaged": size > 1}


def _by_style(table: Table, evaluation: bool) -> dict[str, Curve]:
    scored = ~np.isnan(table.reward) & table.in_curves(evaluation)
    result = {}
    for style in sorted(table.labels["style"].values[:STYLES]):
        mask = scored & table.labelled("style", style)
        steps, at = np.unique(table["step"][mask], return_inverse=True)
        means = np.bincount(at, table.reward[mask]) / np.bincount(at)
        result[style] = list(zip(steps.tolist(), means.tolist(), strict=True))
    return result


def _averaged(curve: Curve, point_of: Mapping[int, int]) -> Curve:
    """`point_of` gives the step at which each step's value is drawn."""
    points = defaultdict(list)
    for step, value in curve:
        points[point_of.get(step, step)].append(value)
    return [(step, round(fmean(values), 7)) for step, values in points.items()]


def _recent(table: Table, reports: list[Report]) -> dict[str, float | None]:
    """Figures over the latest training steps, which are those that the alarms look at."""
    held = np.cumsum([report.samples for report in reversed(reports)])
    steps = [report.step for report in reports[-1 - int((held < RECENT).sum()) :]] or [0]
    shown = table.in_curves() & (table["step"] >= steps[0])
    samples, rewards = int(shown.sum()), table.reward[shown & ~np.isnan(table.reward)]
    shares = {
        status: float((shown & table.tagged(status)).sum() / (samples or 1)) for status in ("rejected", "unscored")
    }
    reward = float(rewards.mean()) if len(rewards) else None
    return {"first": steps[0], "last": steps[-1], "samples": samples, "reward": reward, **shares}


def _alarms(reports: list[Report]) -> list[dict[str, Any]]:
    """One entry for each fault that was ever seen, with its latest message. Those that still hold come first."""
    seen: dict[tuple[str, str], dict[str, Any]] = {}
    for report in reports:
        for alarm in report.alarms:
            entry = seen.setdefault((alarm.kind, alarm.subject), {"first": report.step})
            entry.update(alarm=alarm, last=report.step, active=report is reports[-1])
    entries = (asdict(entry.pop("alarm")) | entry for entry in seen.values())
    return sorted(entries, key=lambda entry: (-entry["last"], not entry["is_harmful"], entry["kind"] != "rejected"))


def _rejections(run: RunIndex, reports: list[Report]) -> list[dict[str, Any]]:
    """The commonest reasons, with their share of the training samples in the whole run and in the latest steps."""
    whole, recent = Counter[str](), Counter[str]()
    samples = recent_samples = 0
    for report in reversed(reports):
        if samples < RECENT:
            recent.update(report.rejections)
            recent_samples += report.samples
        whole.update(report.rejections)
        samples += report.samples
    table, rows = run.table(), []
    for reason, count in whole.most_common(REASONS):
        messages = table["message"][table.tagged(rejection_tag(reason)) & table.in_curves()]
        rows.append(
            {
                "reason": reason,
                "tag": rejection_tag(reason),
                "samples": count,
                "share": count / samples,
                "recentShare": recent[reason] / recent_samples,
                "example": run.messages.values[np.bincount(messages).argmax()] if len(messages) else "",
            }
        )
    return rows
