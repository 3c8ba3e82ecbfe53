"""The figures of some of a run's samples, with intervals, and their differences from another run's."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

import pyarrow as pa

from limner.runs.estimates import Estimate, Lesson, estimate, lesson, share

Row = dict[str, Any]
"""A row of a run's table."""
Measure = Callable[[Row], float | None]


class Results:
    def __init__(self, rows: pa.Table) -> None:
        self.rows: list[Row] = rows.to_pylist()
        self.by_prompt: defaultdict[int, list[Row]] = defaultdict(list)
        """In the order of their names, which says nothing of their rewards."""
        for row in sorted(self.rows, key=lambda row: (len(row["name"]), row["name"])):
            self.by_prompt[row["prompt"]].append(row)

    def mean(self, measure: Measure) -> Estimate | None:
        return estimate(self._values(measure).values())

    def share(self, measure: Measure) -> Estimate | None:
        return share(self._values(measure).values())

    def lessons(self) -> dict[int, Lesson]:
        return {prompt: lesson(row["reward"] for row in rows) for prompt, rows in self.by_prompt.items()}

    def lead_over(self, baseline: "Results", measure: Measure) -> Estimate | None:
        """Paired by prompt. None if they share none."""
        ours, theirs = self._values(measure), baseline._values(measure)
        return estimate([fmean(ours[prompt]) - fmean(theirs[prompt])] for prompt in ours if prompt in theirs)

    def _values(self, measure: Measure) -> dict[int, list[float]]:
        values = defaultdict(list)
        for row in self.rows:
            if (value := measure(row)) is not None:
                values[row["prompt"]].append(value)
        return values
