"""Pairs from a table, or from the choices made in a run's viewer. Their texts and pictures wait on disk."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from limner.core import Label, Medium, Rejected, Sample, Score
from limner.core.errors import InputError, blaming
from limner.files.images import SUFFIXES
from limner.files.records import CSV_SUFFIXES, read_table
from limner.files.text import read_text
from limner.media import medium_of_suffix, source_suffixes
from limner.pipeline.formula import own_score
from limner.pipeline.pipeline import Pipeline
from limner.runs.log import Record, RunReader, is_run, stored_file
from limner.runs.ratings import read_choices
from limner.runs.table import request_of
from limner.scoring.inputs import MAX_REPLY_BYTES, Input, in_own_medium
from limner.scoring.pairs.cells import answer_in, caption_beside, caption_in, field_in
from limner.scoring.pairs.columns import CAPTIONS, KNOWN, columns_in, plain_name
from limner.scoring.rated import PATH_COLUMNS

MAX_PAIRS = 100_000
EXPECTED = "the columns caption, chosen and rejected, or caption, image_0, image_1 and label"


@dataclass(frozen=True)
class Answer:
    """One side of a pair. Equal contents are one file, so an answer that occurs again is equal."""

    reply: Path | None
    picture: Path | None
    label: str
    """As JSON."""
    prompt: str
    logged: Score | None = field(default=None, compare=False)
    """What a run knows of how the reply became the picture."""

    def sample(self) -> Sample:
        reply = self.reply.read_bytes().decode() if self.reply else ""
        return Sample(
            completion=reply, picture=None if self.reply else self.picture, label=self.label, prompt=self.prompt
        )


class Pair(NamedTuple):
    where: str
    caption: str
    chosen: Answer
    rejected: Answer


def holds_pairs(source: Path) -> bool:
    """Whether it is a run with choices, or a table that is not one of ratings."""
    if not source.is_file():
        return is_run(source) and bool(read_choices(source))
    if source.suffix.lower() not in CSV_SUFFIXES:
        return True
    _, row = next(read_table(source, (*KNOWN, *PATH_COLUMNS, "rating")), ("", {}))
    is_of_ratings = not row or row.keys() & {*PATH_COLUMNS, "rating"}
    return not is_of_ratings or columns_in(tuple(map(plain_name, row))) is not None


class PairReader:
    """Every row is read and checked before any is scored."""

    def __init__(self, pipeline: Pipeline, scratch: Path, limit: int = MAX_PAIRS) -> None:
        self.pairs: list[Pair] = []
        self.undecided: list[str] = []
        """Where the rows are in which neither answer was preferred, or both are the same."""
        self._pipeline, self._scratch, self._limit = pipeline, scratch, limit
        self._by_digest: dict[str, Path] = {}
        self._files: dict[Path, Path] = {}
        self._checked: set[str] = set()

    def read(self, source: Path) -> None:
        """Raises InputError, which names the row."""
        if not source.exists():
            raise InputError(f"{source}: no such file or folder")
        before = len(self.pairs)
        for pair in self._from_run(source) if is_run(source) else self._from_table(source):
            if pair.chosen == pair.rejected:
                self.undecided.append(pair.where)
            else:
                self.pairs.append(pair)
            if len(self.pairs) > self._limit:
                raise InputError(f"{source}: more than the limit of {self._limit:,} pairs")
        if len(self.pairs) == before:
            hint = "choose between some in the Rate tab of `limner view`" if is_run(source) else f"expected {EXPECTED}"
            raise InputError(f"{source}: no pair in which one answer is preferred; {hint}")

    def _from_run(self, run: Path) -> Iterator[Pair]:
        choices = read_choices(run)
        wanted = {id for choice in choices for id in choice}
        records = {record.id: record for record, _, _ in RunReader(run).new() if record.id in wanted}

        def answer(record: Record) -> Answer:
            if (picture := stored_file(run, record.picture)) is None:
                raise ValueError("its picture is gone")
            sample, reply = record.sample, self._saved(record.sample.completion.encode())
            label = self._checked_label(sample.label | {"task": record.task})
            return Answer(reply, picture, label, sample.prompt, own_score(record.score))

        for number, (chosen, rejected) in enumerate(choices, 1):
            with blaming(where := f"{run}, choice {number}", ValueError, InputError):
                if not {chosen, rejected} <= records.keys():
                    raise ValueError("its samples are not in the log")
                yield Pair(where, request_of(records[chosen]), answer(records[chosen]), answer(records[rejected]))

    def _from_table(self, path: Path) -> Iterator[Pair]:
        for where, record in read_table(path, KNOWN):
            with blaming(where, ValueError, InputError, OSError):
                pair = self._pair(where, {plain_name(name): cell for name, cell in record.items()}, path.parent)
            if pair:
                yield pair
            else:
                self.undecided.append(where)

    def _pair(self, where: str, row: dict[str, Any], base: Path) -> Pair | None:
        if (columns := columns_in(tuple(row))) is None:
            raise ValueError(f"expected {EXPECTED}, not {', '.join(row)[:300] or 'an empty row'}")
        if (cells := columns.in_order(row)) is None or not any(cells):
            return None
        caption = next(filter(None, (caption_in(row.get(name)) for name in CAPTIONS)), "") or caption_beside(cells[0])
        label = self._label(caption, {name: cell for name, cell in row.items() if name not in columns})
        return Pair(where, caption, *(self._answer(answer_in(cell, base), label, caption) for cell in cells))

    def _label(self, caption: str, row: Mapping[str, Any]) -> Label:
        """The columns that the task reads, and over them a `label` column that holds an object."""
        task = self._pipeline.task(self._pipeline.config.task)[0]
        fields = task.label_fields or [name for name, cell in row.items() if isinstance(cell, str | int | float)]
        label = {name: field_in(row[name]) for name in fields if row.get(name) not in (None, "") and name != "task"}
        if task.rows().takes_captions:
            label["caption"] = caption
        stated = field_in(row.get("label"))
        return label | (Sample(completion="", label=stated).label if isinstance(stated, dict) else {})

    def _answer(self, content: str | bytes | Path, label: Label, caption: str) -> Answer:
        if isinstance(content, bytes) or (isinstance(content, Path) and content.suffix.lower() in SUFFIXES):
            picture = self._saved(content) if isinstance(content, bytes) else self._first_copy(content)
            return Answer(None, picture, self._checked_label(label), caption)
        reply = content if isinstance(content, str) else read_text(content, MAX_REPLY_BYTES)
        if "medium" not in label:
            sample = Sample(completion="", label=label)
            label = in_own_medium(self._pipeline, sample, Input(sample, "", self._medium_of(reply, label))).label
        return Answer(self._saved(reply.encode()), None, self._checked_label(label), caption)

    def _medium_of(self, reply: str, label: Label) -> Medium | None:
        """The first in which the reply holds a drawing, beginning with the task's own."""
        own = self._pipeline.task(label.get("task", self._pipeline.config.task))[0].medium_for({})
        for medium in filter(None, [own, *map(medium_of_suffix, source_suffixes())]):
            with suppress(Rejected):
                medium.extract(reply)
                return medium
        return None

    def _checked_label(self, label: Label) -> str:
        if (text := json.dumps(label, sort_keys=True, default=str)) not in self._checked:
            self._pipeline.task_of(Sample(completion="", label=text))
            self._checked.add(text)
        return text

    def _saved(self, content: bytes) -> Path:
        if (digest := hashlib.sha256(content).hexdigest()) not in self._by_digest:
            self._by_digest[digest] = self._scratch / digest
            self._by_digest[digest].write_bytes(content)
        return self._by_digest[digest]

    def _first_copy(self, path: Path) -> Path:
        if path not in self._files:
            with path.open("rb") as file:
                self._files[path] = self._by_digest.setdefault(hashlib.file_digest(file, "sha256").hexdigest(), path)
        return self._files[path]
