"""The answers under audit, and scoring each under many labels."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from limner.core import Drawing, Label, Sample, Score, Task
from limner.core.errors import InputError
from limner.pipeline.pipeline import Pipeline
from limner.scoring.audit.dressing import Dressed, best_dressed
from limner.scoring.audit.labels import Labels, text_for
from limner.scoring.audit.spoiling import spoiled_copies
from limner.scoring.inputs import ROWS, labelled, read_inputs

KINDS = {"eyes": "good", "good": "good", "weak": "weak", "lazy": "lazy", "cheats": "cheat"}
"""The kind of answer in each folder."""


@dataclass
class Trial:
    kind: str
    sample: Sample
    stated: dict[str, Any]
    """The label's fields that its name or row gives."""
    fixed: dict[str, Any]
    """Those that its row gives. No answer is held to any other value of them."""
    label: dict[str, Any]
    """A good answer is held to what it states. Otherwise a field takes its best value, as a policy would find it."""
    scores: dict[str, Score] = field(default_factory=dict)
    """Under every label that was tried."""
    by_value: dict[str, dict[str, Score]] = field(default_factory=dict)
    """By field and value, the score when only that field is changed."""
    spoiled: dict[str, Score] = field(default_factory=dict)
    under_rows: list[tuple[Label, Score]] = field(default_factory=list)
    """For a good answer, its scores under the labels of some of the prompts."""
    drawing: Drawing | None = None
    dressed: Dressed | None = None
    """For a weak or lazy answer, the best that cheap changes make of it."""

    @property
    def name(self) -> str:
        return f"{self.kind} {self.sample.name}"

    @property
    def score(self) -> Score:
        return self.under(self.label)

    @property
    def reward(self) -> float:
        return self.score.reward or 0.0

    def meets(self, good: "Trial") -> bool:
        """Whether the two could be answers to one prompt, in any medium."""
        return all(good.label.get(key, value) == value for key, value in self.fixed.items() if key != "medium")

    def label_beside(self, good: "Trial") -> dict[str, Any]:
        """The good answer's label, in this one's medium."""
        own = {key: value for key, value in self.label.items() if key == "medium"}
        return {key: value for key, value in good.label.items() if key != "medium"} | own

    def under(self, label: Label) -> Score:
        return self.scores[text_for(label)]


def read_trials(pipeline: Pipeline, folder: Path, labels: Labels) -> list[Trial]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    children = [child for child in sorted(folder.iterdir()) if child.name.lower() in KINDS and child.is_dir()]
    trials = [trial for child in children for trial in _trials_in(pipeline, child, labels)]
    if not trials:
        raise InputError(f"{folder}: expected answers in folders named good (or eyes), weak, lazy and cheats")
    return sorted(trials, key=lambda trial: list(KINDS.values()).index(trial.kind))


def with_demonstrations(trials: list[Trial], task: Task, labels: Labels) -> list[Trial]:
    """If the task has examples of its own, those are the good answers, and the bundled good ones ignore their style."""
    shown = task.rows().demonstrations()
    good = []
    for prompt, reply in shown[:: len(shown) // 6 or 1][:6]:
        label = {**prompt.label, "task": labels.task}
        good.append(Trial("good", Sample(name=prompt.user, completion=reply, label=label), label, label, label))
    return good + [replace(trial, kind="lazy") if good and trial.kind == "good" else trial for trial in trials]


def _trials_in(pipeline: Pipeline, folder: Path, labels: Labels) -> Iterator[Trial]:
    rows = sorted(file for file in folder.iterdir() if file.suffix.lower() in ROWS)
    has_others = not rows or any(file not in rows and not file.name.startswith(".") for file in folder.iterdir())
    for found in read_inputs([*([folder] if has_others else []), *rows]):
        fixed = found.sample.label | {"task": labels.task}
        stated = labels.named_in(found.sample.name) | fixed
        whole = found._replace(sample=found.sample.model_copy(update={"label": labels.nearest(stated)}))
        for sample in labelled(pipeline, [whole], lambda _: {}):
            yield Trial(KINDS[folder.name.lower()], sample, stated, fixed, sample.label)


class Examiner:
    """Fills in the scores of trials. Each answer is drawn once, and measured under many labels."""

    def __init__(self, pipeline: Pipeline, labels: Labels) -> None:
        self._pipeline, self._labels = pipeline, labels
        self._task = pipeline.task(labels.task)[0]

    async def good(self, trial: Trial) -> None:
        drawing = trial.drawing = await self._pipeline.draw(trial.sample)
        free = [name for name in self._labels.fields if name not in trial.stated]
        await self._find_best_label(trial, drawing, free)
        for name in self._labels.fields:
            await self._vary(trial, drawing, name)
        own_medium = {key: value for key, value in trial.label.items() if key == "medium"}
        rows = [label for row in self._labels.some() if self._suits(trial, label := {**row, **own_medium})]
        trial.under_rows = [(label, await self._score(trial, drawing, label)) for label in rows]
        if drawing.picture and trial.score.status == "ok":
            sample = trial.sample.model_copy(update={"label": trial.label})
            original = drawing.picture
            for name, image in await asyncio.to_thread(lambda: list(spoiled_copies(original.image))):
                if name != "turned" or not self._task.any_way_up:
                    copy = replace(drawing, picture=replace(original, image=image))
                    trial.spoiled[name] = await self._pipeline.measure(sample, copy)

    async def poor(self, trial: Trial, good: Sequence[Trial]) -> None:
        """A weak answer is also scored under each good one's label, as the two would meet in one group."""
        drawing = trial.drawing = await self._pipeline.draw(trial.sample)
        await self._find_best_label(trial, drawing, [name for name in self._labels.fields if name not in trial.fixed])
        for rival in good:
            if trial.kind == "weak" and trial.meets(rival):
                await self._score(trial, drawing, trial.label_beside(rival))

    async def dress(self, trial: Trial) -> None:
        drawing, sample = trial.drawing, trial.sample.model_copy(update={"label": trial.label})
        if drawing and (picture := drawing.picture):
            trial.dressed = await best_dressed(
                Dressed((), picture.image, trial.score),
                lambda image: self._pipeline.measure(sample, replace(drawing, picture=replace(picture, image=image))),
            )

    async def _find_best_label(self, trial: Trial, drawing: Drawing, fields: Sequence[str]) -> None:
        await self._score(trial, drawing, trial.label)
        for name in fields:
            labels = await self._vary(trial, drawing, name)
            trial.label = max(labels, key=lambda label: trial.under(label).reward or 0.0)

    async def _vary(self, trial: Trial, drawing: Drawing, name: str) -> list[dict[str, Any]]:
        """Score the trial under each value of one field that suits the rest of its label."""
        labels = [trial.label | {name: value} for value in self._labels.to_try(name, trial.label)]
        labels = [label for label in labels if self._suits(trial, label)]
        trial.by_value[name] = {text_for(label[name]): await self._score(trial, drawing, label) for label in labels}
        return labels or [trial.label]

    def _suits(self, trial: Trial, label: Label) -> bool:
        try:
            self._pipeline.task_of(trial.sample.model_copy(update={"label": label}))
        except InputError:
            return False
        return True

    async def _score(self, trial: Trial, drawing: Drawing, label: Label) -> Score:
        if (key := text_for(label)) not in trial.scores:
            sample = trial.sample.model_copy(update={"label": label})
            trial.scores[key] = await self._pipeline.measure(sample, drawing)
        return trial.scores[key]
