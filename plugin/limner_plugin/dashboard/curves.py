"""A run's curves and alarms, as the page draws them."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from limner.health.monitor import METRICS, Report
from limner_plugin.dashboard.index import RunIndex

POINTS = 300
"""Longer curves are averaged over neighbouring steps, down to this many points."""
STYLES = 12

Curve = list[tuple[int, float]]


def curves(run: RunIndex) -> dict[str, Any]:
    reports = run.reports()
    found: dict[str, defaultdict[str, Curve]] = {kind: defaultdict(list) for kind in ("metrics", "terms", "spreads")}
    for report in reports:
        measured = {name: report.metrics[name] for name in METRICS[: METRICS.index("alarms")]}
        measured = {name: value for name, value in measured.items() if name not in report.unmeasured}
        for kind, values in ("metrics", measured), ("terms", report.terms), ("spreads", report.spreads):
            for name, value in values.items():
                found[kind][name].append((report.step, value))
    everything = {**found, "styles": _by_style(run)}
    thinned = {kind: {name: _thinned(curve) for name, curve in named.items()} for kind, named in everything.items()}
    return {**thinned, "alarms": _episodes(reports)}


def _by_style(run: RunIndex) -> dict[str, Curve]:
    table = run.table()
    scored = ~np.isnan(table.reward) & table.current()
    result = {}
    for style in sorted(run.styles.values[:STYLES]):
        mask = scored & (table["style"] == run.styles.find(style))
        steps, at = np.unique(table["step"][mask], return_inverse=True)
        means = np.bincount(at, table.reward[mask]) / np.bincount(at)
        result[style] = list(zip(steps.tolist(), means.tolist(), strict=True))
    return result


def _thinned(curve: Curve) -> Curve:
    size = -(-len(curve) // POINTS) or 1
    parts = (curve[start : start + size] for start in range(0, len(curve), size))
    return [(part[-1][0], round(sum(value for _, value in part) / len(part), 4)) for part in parts]


def _episodes(reports: list[Report]) -> list[dict[str, Any]]:
    """One entry for each fault that was ever seen, in its latest words. Those that still hold come first."""
    seen: dict[tuple[str, str], dict[str, Any]] = {}
    for report in reports:
        for alarm in report.alarms:
            entry = seen.setdefault((alarm.kind, alarm.subject), {"first": report.step})
            entry.update(alarm=alarm, last=report.step, active=report is reports[-1])
    return sorted((asdict(entry.pop("alarm")) | entry for entry in seen.values()), key=lambda entry: -entry["last"])
