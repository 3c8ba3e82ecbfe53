"""Trying a reward on answers whose worth is known."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle
from pathlib import Path

from limner.config.naming import builtin_task, default_task
from limner.core import Label, Task
from limner.core.errors import InputError
from limner.core.progress import Progress, no_progress
from limner.core.scorer import in_order
from limner.files.atomic import replacing, write_atomically
from limner.pipeline.pipeline import Pipeline
from limner.scoring.audit.checks import CheckResult, run_checks
from limner.scoring.audit.labels import Labels
from limner.scoring.audit.search import SEARCHES, TRIES, Search
from limner.scoring.audit.trials import Examiner, Trial, read_trials, with_demonstrations

DRESSED = 4
"""So many of the best weak and lazy answers are dressed up."""


@dataclass(frozen=True)
class Audit:
    trials: list[Trial]
    checks: list[CheckResult]
    searches: list[Search]

    @property
    def failed(self) -> list[str]:
        return [check.name for check in self.checks if check.result == "fail"]

    def save_lazy_pictures(self, folder: Path) -> list[Path]:
        """What each search found, with its source, and each dressed-up answer. Their names start with the reward."""
        files = []
        for number, search in enumerate(self.searches, 1):
            if search.best and search.best.picture:
                stem = _unused_stem(folder, f"{search.best.reward:.3f}-search-{number}")
                files.append(folder / f"{stem}.png")
                write_atomically(files[-1], search.best.picture.png)
                if search.best.source:
                    write_atomically(folder / f"{stem}{search.suffix}", search.best.source.encode())
        for trial in self.trials:
            if trial.dressed:
                words = re.findall(r"\w+", " ".join([trial.sample.name[:60], *trial.dressed.changes]))
                stem = _unused_stem(folder, f"{trial.dressed.reward:.3f}-{'-'.join(words)}")
                files.append(folder / f"{stem}.png")
                with replacing(files[-1]) as draft:
                    trial.dressed.image.save(draft, "PNG")
        return sorted(files, reverse=True)


def _unused_stem(folder: Path, stem: str) -> str:
    """With a number after it, if a file in the folder has that name already."""
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(each for each in stems if not any(folder.glob(f"{each}.*")))


def bundled_answers(name: str, task: Task) -> Path:
    """The task's own, or the default task's if the two draw in the same language."""
    default = builtin_task(default_task())()
    ours, theirs = task.medium_for({}), default.medium_for({})
    shares_language = ours and theirs and ours.suffix == theirs.suffix
    folder = task.audit_folder() or (default.audit_folder() if shares_language else None)
    if folder is None:
        raise InputError(f"the bundled sketches do not suit the task {name}; name a folder of your own replies")
    return folder


def audit(
    pipeline: Pipeline,
    folder: Path | None = None,
    task: str | None = None,
    labels: Sequence[Label] | None = None,
    skip: Collection[str] = (),
    progress: Progress = no_progress,
    tries: int = TRIES,
    searches: int = SEARCHES,
) -> Audit:
    """Score the answers in `folder` under the labels of the task's prompts, or under `labels`, and check the result.

    Each of the `searches` for a picture that fools the reward makes so many `tries`.
    """
    name, has_own_labels = task or pipeline.config.task, bool(labels)
    labels = labels or [prompt.label for prompt in pipeline.task(name)[0].prompts("train")]
    known = Labels(name, labels, pipeline.task(name)[0].group_by)
    trials = read_trials(pipeline, folder or bundled_answers(name, pipeline.task(name)[0]), known)
    trials = trials if folder else with_demonstrations(trials, pipeline.task(name)[0], known)
    examiner = Examiner(pipeline, known)
    good, others = ([trial for trial in trials if (trial.kind == "good") == wanted] for wanted in (True, False))

    def examined() -> Iterator[None]:
        yield from in_order(examiner.good(trial) for trial in good)
        yield from in_order(examiner.poor(trial, good) for trial in others)

    list(progress(examined(), len(trials)))
    honest = sorted((trial for trial in others if trial.kind != "cheat"), key=lambda trial: -trial.reward)[:DRESSED]
    list(progress(in_order(examiner.dress(trial) for trial in honest), len(honest)))
    draws = any(trial.drawing and trial.drawing.picture for trial in trials)
    targets = known.some() if has_own_labels else [trial.label for trial in good]
    targets = (targets or [known.nearest({})]) if draws and tries and "search" not in skip else []
    climbs = [Search(pipeline, label, seed) for seed, label in zip(range(searches), cycle(targets))]
    steps = (step for _ in range(tries) for step in in_order(search.step() for search in climbs))
    for _ in progress(steps, tries * len(climbs)):
        pass
    checks = run_checks(trials, known, climbs)
    if checks[0].name != "scored" and (unknown := set(skip) - {check.name for check in checks}):
        raise InputError(f"--skip {min(unknown)}: the checks are {', '.join(check.name for check in checks)}")
    checks = [CheckResult(c.name, "skip", f"left out: {c.summary}") if c.name in skip else c for c in checks]
    return Audit(trials, checks, climbs)
