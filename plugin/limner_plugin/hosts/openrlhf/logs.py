"""A sample's `extra_logs`. OpenRLHF needs the same names from every sample, and logs each one's mean over them all."""

from collections.abc import Sequence

from limner import Sample, Score
from limner.runs.tally import Counted, StepSamples
from limner_plugin.hosts.metrics import fixed_metrics, health_metrics, means
from limner_plugin.monitored import Overview


class SampleLogs:
    """A term that was not measured gets its mean in the latest group that has it, and `measured/` tells them apart.

    Health figures are those of the sample's group, so their mean is the step's own. What a group cannot show, such as
    an alarm, is as of the last finished step. Under `limner train`, the trainer replaces them once the step is whole.
    """

    def __init__(self) -> None:
        self._latest: dict[str, float] = {}

    def of(
        self, overview: Overview, sample: Sample, score: Score, group: Sequence[tuple[Sample, Score]]
    ) -> dict[str, float]:
        task, counts = overview.task_of(sample), StepSamples()
        for member in group:
            counts.add(0, Counted(task, None, *member, None))
        health = health_metrics(overview) | {f"health/{name}": value for name, value in counts.tally().figures.items()}
        self._latest |= {f"limner/{task}/{name}": mean for name, mean in means(each.terms for _, each in group).items()}

        own = fixed_metrics(overview, sample, score)
        logs = {name: self._latest.get(name, 0.0) if value is None else value for name, value in own.items()}
        terms = [f"{each}/{name}" for each, names in overview.terms.items() for name in names]
        logs |= {f"limner/measured/{term}": float(own[f"limner/{term}"] is not None) for term in terms}
        return logs | {f"limner/{name}": value for name, value in health.items()}
