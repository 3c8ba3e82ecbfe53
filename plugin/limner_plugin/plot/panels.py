"""Curves and base-model lines by dataset, and the choice of the runs to show."""

from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean


class Rank(StrEnum):
    smoothed = "smoothed"
    peak = "peak"
    final = "final"


@dataclass
class Curve:
    job: str
    label: str
    points: dict[int, float] = field(default_factory=dict)
    versions: set[str] = field(default_factory=set)
    """The rewards that it was scored with, as far as that is known."""
    evaluation: dict[int, float] = field(default_factory=dict)
    """The mean reward of the trainer's evaluations, by step. It plays no part in the ranking."""

    @property
    def steps(self) -> list[int]:
        return sorted(self.points)

    @property
    def values(self) -> list[float]:
        return [self.points[step] for step in self.steps]

    @property
    def peak(self) -> tuple[int, float]:
        """The first of the highest points."""
        step = max(self.steps, key=self.points.__getitem__)
        return step, self.points[step]

    def ranking_value(self, rank: Rank, window: int) -> float:
        """What the run is ranked by. Only full windows count, so one lucky first step is no smoothed peak."""
        values = self.values
        window = 1 if rank is Rank.peak else min(window, len(values))
        means = [fmean(values[start : start + window]) for start in range(len(values) - window + 1)]
        return means[-1] if rank is Rank.final else max(means)


@dataclass(frozen=True)
class Reference:
    """A base model's level, such as its pass@16."""

    model: str
    label: str
    value: float
    version: str = ""


@dataclass
class Panel:
    dataset: str
    curves: list[Curve] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)


@dataclass(frozen=True)
class Selection:
    rank: Rank = Rank.smoothed
    window: int = 5
    top: int = 3
    min_steps: int = 5

    @property
    def measure(self) -> str:
        return {
            Rank.peak: "highest reward at one step",
            Rank.smoothed: f"highest mean over {self.window} steps in a row",
            Rank.final: f"mean over the last {self.window} steps",
        }[self.rank]

    def rule(self) -> str:
        return f"Top {self.top} per dataset by {self.measure}, among runs with at least {self.min_steps} steps"

    def apply(self, panels: list[Panel], notes: list[str]) -> list[Panel]:
        """The best runs of each dataset in rank order, with a note for all that is dropped or may mislead."""
        chosen = []
        for panel in sorted(panels, key=lambda panel: panel.dataset):
            long = [curve for curve in panel.curves if len(curve.points) >= self.min_steps]
            long.sort(key=lambda curve: (-round(self._value(curve), 9), curve.job))
            notes += (
                f"{panel.dataset}: dropped {curve.job}, with too few steps ({len(curve.points)})"
                for curve in panel.curves
                if len(curve.points) < self.min_steps
            )
            notes += (
                f"{panel.dataset}: dropped {curve.job}, ranked {place} with {self._value(curve):.3f}"
                for place, curve in enumerate(long[self.top :], self.top + 1)
            )
            if long:
                chosen.append(Panel(panel.dataset, long[: self.top], panel.references))
                notes += _mismatches(chosen[-1])
            else:
                notes.append(f"{panel.dataset}: no run is left, so it has no panel")
        return chosen

    def _value(self, curve: Curve) -> float:
        return curve.ranking_value(self.rank, self.window)


def _mismatches(panel: Panel) -> list[str]:
    versions = {version for curve in panel.curves for version in curve.versions}
    named = ", ".join(sorted(versions))
    notes = [f"the runs were scored with different rewards ({named})"] if len(versions) > 1 else []
    for version in dict.fromkeys(reference.version for reference in panel.references):
        if not (version and versions):
            notes.append("cannot tell whether the base model was scored with the same reward as the runs")
        elif {version} != versions:
            notes.append(f"mismatch: the base model was scored with {version}, and the runs with {named}")
    return [f"{panel.dataset}: {note}" for note in dict.fromkeys(notes)]
