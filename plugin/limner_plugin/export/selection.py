"""Which of a run's samples are worth learning from."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from limner.runs.log import Record, read_at
from limner.runs.ratings import read_ratings
from limner.runs.timeline import Timeline

NOPE, NEUTRAL, LOVE = range(3)
_RANKS = {"nope": NOPE, "love": LOVE}


@dataclass(frozen=True, slots=True)
class Candidate:
    """What ranking needs to know of a sample. Its text stays on disk, since a run can outgrow memory."""

    run: Path
    file: Path
    offset: int
    task: str
    prompt: Hashable
    group: Hashable
    answer: Hashable
    """Equal for replies that differ only in spacing, or that draw the same picture."""
    rank: int
    """From the picture's rating. It counts before the reward."""
    reward: float
    can_be_chosen: bool

    @property
    def merit(self) -> tuple[int, float]:
        return self.rank, self.reward

    def record(self) -> Record:
        return read_at(self.file, self.offset)


def read_candidates(run: Path, held_out: bool) -> Iterator[Candidate]:
    """Every scored sample that has a reply. `held_out` includes those from evaluation."""
    timeline, ratings = Timeline(run), read_ratings(run)
    for stored, place in timeline.follow():
        record, sample, score = stored.record, stored.record.sample, stored.record.score
        finished_picture = record.picture and not sample.completion
        if score.reward is None or finished_picture or (place.evaluation and not held_out):
            continue
        rank = _RANKS.get(ratings.get(record.picture or "", ""), NEUTRAL)
        sound = score.status == "ok" and score.reward > 0 and not score.partial
        prompt = hash((record.task, sample.prompt, repr(sorted(sample.label.items())), *record.prompt_images))
        yield Candidate(
            run=run,
            file=stored.file,
            offset=stored.offset,
            task=record.task,
            prompt=prompt,
            group=(run, place.group, prompt),
            answer=record.picture or hash(tuple(sample.completion.split())),
            rank=rank,
            reward=score.reward,
            can_be_chosen=not (score.truncated or sample.truncated) and (rank == LOVE or (rank == NEUTRAL and sound)),
        )


def best_samples(candidates: Sequence[Candidate], top: int, min_reward: float | None) -> Iterator[Candidate]:
    """For each prompt, every loved sample, and the best others until it has `top`.

    The default for `min_reward` is the mean reward of the sample's task.
    """
    means = {group[0].task: fmean(one.reward for one in group) for group in _grouped(candidates, "task")}
    for group in _grouped((one for one in candidates if one.can_be_chosen), "prompt"):
        taken: set[Hashable] = set()
        for one in sorted(group, key=lambda one: one.merit, reverse=True):
            enough = one.reward >= (means[one.task] - 1e-9 if min_reward is None else min_reward)
            if one.answer not in taken and (one.rank == LOVE or (enough and len(taken) < top)):
                taken.add(one.answer)
                yield one


def best_pairs(
    candidates: Sequence[Candidate], margin: float, min_reward: float
) -> Iterator[tuple[Candidate, Candidate]]:
    """Each group's best and worst samples, if their ratings differ or their rewards do by at least the margin."""
    taken: set[Hashable] = set()
    for group in _grouped(candidates, "group"):
        eligible = [one for one in group if one.can_be_chosen and (one.rank == LOVE or one.reward >= min_reward)]
        if not eligible:
            continue
        chosen = max(eligible, key=lambda one: one.merit)
        others = [one for one in group if one.answer != chosen.answer and one.rank != LOVE]
        if not others:
            continue
        rejected = min(others, key=lambda one: one.merit)
        lead, pair = chosen.reward - rejected.reward, (chosen.prompt, chosen.answer, rejected.answer)
        if (chosen.rank > rejected.rank or (lead > 0 and lead >= margin)) and pair not in taken:
            taken.add(pair)
            yield chosen, rejected


def _grouped(candidates: Iterable[Candidate], field: str) -> Iterable[list[Candidate]]:
    groups: dict[Hashable, list[Candidate]] = defaultdict(list)
    for one in candidates:
        groups[getattr(one, field)].append(one)
    return groups.values()
