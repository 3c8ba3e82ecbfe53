"""The tally of each step of a run. None depends on the order in which the samples come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from limner.runs.steps import Place
from limner.runs.tally import Counted, StepSamples, Tally, pooled

RECENT = 256
"""A run's latest figures are those of the fewest last steps that hold this many samples."""


def window(tallies: Iterable[Tally], samples: int) -> list[Tally]:
    """The first of the tallies, until they hold enough samples."""
    taken = []
    for tally in tallies:
        taken.append(tally)
        samples -= tally.samples
        if samples <= 0:
            break
    return taken


class StepTallies:
    """Leaves out what a resume has replaced. Not safe across threads."""

    def __init__(self) -> None:
        self._samples: defaultdict[int, defaultdict[int, StepSamples]] = defaultdict(lambda: defaultdict(StepSamples))
        """By step, then by resume count."""
        self._replaced_from: Sequence[float] = ()
        self._tallies: dict[int, Tally] = {}

    def add(self, place: Place, counted: Counted) -> None:
        self._samples[place.step][place.resume_count].add(place.group, counted)
        self._tallies.pop(place.step, None)

    def leave_out(self, replaced_from: Sequence[float]) -> list[int]:
        """Take the limits that `StepAssigner.replaced_from` gives. Returns the steps that this changes."""
        if replaced_from == self._replaced_from:
            return []
        before = {step: self._current(step) for step in self._samples}
        self._replaced_from = replaced_from
        changed = [step for step, samples in before.items() if samples != self._current(step)]
        for step in changed:
            self._tallies.pop(step, None)
        return changed

    def in_order(self) -> list[Tally]:
        """A step that has not changed since the last call gives the same object."""
        for step in self._samples.keys() - self._tallies.keys():
            launches = self._current(step)
            tally = self._tallies[step] = pooled(samples.tally() for samples in launches)
            tally.step, tally.looks = step, [look for samples in launches for look in samples.looks()]
        return [tally for _, tally in sorted(self._tallies.items()) if tally.samples]

    def forget(self, steps: Iterable[int]) -> None:
        for step in steps:
            del self._samples[step], self._tallies[step]

    def _current(self, step: int) -> list[StepSamples]:
        limits = self._replaced_from
        return [
            samples for count, samples in self._samples[step].items() if count >= len(limits) or step < limits[count]
        ]
