"""Scores as numbers for a trainer's logs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import get_args

from limner import Sample, Score
from limner.core import Status
from limner_plugin.monitored import Overview


def sample_metrics(overview: Overview, sample: Sample, score: Score) -> dict[str, float]:
    """What was measured on one sample. A term that was not measured is absent."""
    task = overview.task_of(sample)
    return {
        **{status: float(score.status == status) for status in get_args(Status)},
        "repairs": float(len(score.repairs)),
        "partial": float(score.partial),
        "seconds": score.timings.get("total", 0.0),
        **{f"{task}/{name}": value for name, value in score.terms.items()},
    }


def fixed_metrics(overview: Overview, sample: Sample, score: Score) -> dict[str, float | None]:
    """The same names in the same order for every sample of every task, with None for what was not measured."""
    measured = sample_metrics(overview, sample, score)
    result: dict[str, float | None] = {name: value for name, value in measured.items() if "/" not in name}
    for task, terms in overview.terms.items():
        result[f"share/{task}"] = float(task == overview.task_of(sample))
        result |= {f"{task}/{name}": measured.get(f"{task}/{name}") for name in terms}
    return {f"limner/{name}": value for name, value in result.items()}


def means(rows: Iterable[Mapping[str, float | None]]) -> dict[str, float]:
    """Each figure's mean over the samples that have it."""
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            if value is not None:
                columns[name].append(value)
    return {name: fmean(values) for name, values in columns.items()}


def health_metrics(overview: Overview) -> dict[str, float]:
    return {f"health/{name}": value for name, value in overview.health.items()}
