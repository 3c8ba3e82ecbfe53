"""How often a reward, or one of its parts, orders pairs as people did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from limner.core.progress import Progress, no_progress
from limner.pipeline.pipeline import Pipeline
from limner.runs.estimates import share
from limner.runs.tally import rejection_reason
from limner.scoring.pairs.measuring import Judged, Measured, judge_pairs
from limner.scoring.pairs.reading import PairReader

Value = Callable[[Measured], float | None]


class Agreement(NamedTuple):
    agreement: float
    """From 0 to 1. A tie counts as half, so chance is 0.5."""
    interval: tuple[float, float]
    """At 95%, over captions."""
    ties: int


def outcome(chosen: float | None, rejected: float | None) -> float:
    """1 if the chosen answer wins. An answer with no value loses, and the chosen one does if both have none."""
    if chosen is None or rejected is None:
        return float(chosen is not None)
    return 0.5 if chosen == rejected else float(chosen > rejected)


def reward_of(side: Measured) -> float | None:
    """None for an answer that the reward rejects."""
    return side.score.reward if side.score.status == "ok" else None


def agreement_of(outcomes: Iterable[tuple[str, float]]) -> Agreement:
    """From the caption and the outcome of at least one pair."""
    by_caption = defaultdict(list)
    for caption, value in outcomes:
        by_caption[caption].append(value)
    found = share(by_caption.values())
    assert found and found.interval
    return Agreement(found.mean, found.interval, sum(values.count(0.5) for values in by_caption.values()))


def agreement_by(value: Value, judged: Sequence[Judged]) -> Agreement:
    return agreement_of((each.pair.caption, outcome(value(each.chosen), value(each.rejected))) for each in judged)


@dataclass(frozen=True)
class PairAudit:
    judged: list[Judged]
    undecided: list[str]
    """Where the rows are in which no answer was preferred."""
    unscored: list[str]

    @property
    def reward(self) -> Agreement:
        return agreement_by(reward_of, self.judged)

    @property
    def cosine(self) -> Agreement | None:
        """None without captions."""
        has_any = any(side.cosine is not None for side in self._sides())
        return agreement_by(lambda side: side.cosine, self.judged) if has_any else None

    @property
    def terms(self) -> dict[str, Agreement]:
        """Each term that counts towards the reward, alone."""

        def alone(name: str) -> Agreement:
            return agreement_by(lambda side: side.score.terms.get(name), self.judged)

        return {name: alone(name) for name in dict.fromkeys(n for side in self._sides() for n in side.score.counted)}

    def ever_differs(self, term: str) -> bool:
        """Whether the term tells any pair apart, where it measured both answers."""
        values = ((each.chosen.score.terms.get(term), each.rejected.score.terms.get(term)) for each in self.judged)
        return any(None not in both and both[0] != both[1] for both in values)

    @property
    def rejections(self) -> Counter[str]:
        """Why the reward rejected answers, counted once for each pair that they are in."""
        return Counter(filter(None, (rejection_reason(side.score) for side in self._sides())))

    def disagreements(self) -> list[Judged]:
        """The pairs that the chosen answer does not win, the clearest loss first."""
        lost = (each for each in self.judged if outcome(reward_of(each.chosen), reward_of(each.rejected)) < 1)
        return sorted(lost, key=lambda each: (each.chosen.score.reward or 0) - (each.rejected.score.reward or 0))

    def _sides(self) -> Iterator[Measured]:
        return (side for each in self.judged for side in (each.chosen, each.rejected))


@contextmanager
def audit_pairs(pipeline: Pipeline, source: Path, progress: Progress = no_progress) -> Iterator[PairAudit]:
    """Score a table of pairs, or a run's choices. The thumbnails last until the block ends."""
    with TemporaryDirectory() as scratch:
        reader = PairReader(pipeline, Path(scratch))
        reader.read(source)
        judged, unscored = judge_pairs(pipeline, reader.pairs, Path(scratch), progress)
        yield PairAudit(judged, reader.undecided, unscored)
