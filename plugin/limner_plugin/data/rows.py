"""Rows from a task or from a user's records, in one checked form."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from limner import Config, InputError, Prompt, Sample, Task, Term
from limner.config.naming import builtin_tasks, task_name
from limner.core import Options, Split, text_of
from limner.core.errors import blaming
from limner.files.images import SUFFIXES, image_source
from limner.files.records import Records, numbered
from limner.pipeline.labels import check_label
from limner.tasks._choice import choose_task, takes_pictures, with_gold_answer, with_verl_label
from limner.tasks._pictures import PictureRows, UnusablePicture, exports_among, is_held_out, leave_out
from limner_plugin.data import captions
from limner_plugin.data.formats import (
    IMAGE_COLUMNS,
    OTHER_NAMES,
    PROMPT_COLUMNS,
    SPLIT_NAMES,
    read_records,
    without_image_paths,
)
from limner_plugin.data.images import ImageStore
from limner_plugin.data.instructions import join_instruction, take_answer
from limner_plugin.data.messages import MARKER, read_messages, with_markers

FEWEST_TO_SPLIT = 20
"""A folder with fewer pictures needs them all for training."""


class Source(Options):
    """Where rows come from, and what they leave unsaid."""

    source: str | Path | list[Any]
    """A task's name, the path of a file or image folder, or a list of records."""
    task: str | None = None
    """The task of rows that name none. By default their fields decide, or else the task that the config names."""
    medium: str | None = None
    """The medium of rows that name none, if their task offers a choice."""
    prompt: str | None = None
    """The prompt of rows that have none."""
    place_images: bool = False
    """Put the images first in a prompt that has no `<image>` marker, instead of refusing it."""
    hold_out: bool = True
    """Keep some of a file's captions for evaluation. False trains on them all."""


@dataclass(frozen=True)
class Row:
    where: str
    messages: tuple[tuple[str, str], ...]
    """Each role and its text, with one marker for each image."""
    label: dict[str, Any]
    images: tuple[Path, ...]
    original: Path | None = None
    """The user's file, if the row is a picture to copy."""

    def chat(self, blocks: bool) -> list[dict[str, Any]]:
        """Chat messages whose content is plain text, or a list with an image block for each image."""
        return [{"role": role, "content": _blocks(text) if blocks else text} for role, text in self.messages]


def _blocks(text: str) -> list[dict[str, str]]:
    parts = filter(None, re.split(f"({MARKER})", text))
    return [{"type": "image"} if part == MARKER else {"type": "text", "text": part} for part in parts]


class Loader:
    def __init__(self, config: Config, store: ImageStore) -> None:
        self._config = config
        self._store = store
        self._tasks: dict[str, tuple[Task, dict[str, Term]]] = {}
        self._systems: dict[str, str] = {}
        self._files: list[tuple[Source, list[Row]]] = []

    def is_task(self, source: Source) -> bool:
        """A task's exact name wins over a file of that name, and a file over another spelling."""
        name, tasks = source.source, (*self._config.tasks, *builtin_tasks())
        return isinstance(name, str) and task_name(name) in tasks and (name in tasks or not Path(name).exists())

    def rows(self, source: Source, split: Split) -> list[Row]:
        """A source's rows in one split. Of a user's own rows, only captions and those of a folder are held out."""
        if self.is_task(source):
            rows = self._checked(self._generated(source, split), source, Path.cwd())
            if not rows and split == "train":
                raise InputError(f"{source.source}: this task has no prompts of its own; give a file of rows")
            return rows
        rows = self.all_rows(source)
        held: set[str] = set()
        for name in {row.label["task"] for row in rows}:
            task = self._task(name)
            own = [row for row in rows if row.label["task"] == name]
            if source.hold_out and task.rows().takes_captions:
                held.update(row.where for row in compress(own, captions.held_out(task, [row.label for row in own])))
            elif source.hold_out and not isinstance(source.source, list) and Path(source.source).is_dir():
                held.update(row.where for row in rows if SPLIT_NAMES.get(str(row.label.get("split"))))
                if len(own) >= FEWEST_TO_SPLIT and not any("split" in row.label for row in own):
                    to_vectorise = {row.where: row.original for row in own if row.label.get("medium") == "svg"}
                    held.update(where for where, file in to_vectorise.items() if file and is_held_out(Path(file.stem)))
        if len(held) == len(rows) and split == "train":
            raise InputError(f"{_name(source)}: the split column holds out every row, so none is left to train on")
        return [row for row in rows if (row.where in held) == (split == "eval")]

    def all_rows(self, source: Source) -> list[Row]:
        """Both splits of a source, with a file's rows in their own order."""
        if self.is_task(source):
            return self.rows(source, "train") + self.rows(source, "eval")
        if known := next((rows for read, rows in self._files if read is source), None):
            return known
        takes_svg = source.medium == "svg" or takes_pictures(self._config, source.task)
        if isinstance(source.source, list):
            rows = self._checked(numbered(source.source, "records"), source, Path.cwd())
        else:
            path = Path(source.source).expanduser()
            if not path.exists():
                tasks = ", ".join(sorted({*self._config.tasks, *builtin_tasks()}))
                raise InputError(f"{path}: no such file, folder or task; the tasks are {tasks}")
            base = path.absolute() if path.is_dir() else path.absolute().parent
            records = read_records(path, self._store.folder, (*SUFFIXES, ".svg") if takes_svg else SUFFIXES)
            rows = self._checked(records, source, base, is_folder=path.is_dir())
        if not rows:
            has_drawings = not isinstance(source.source, list) and any(Path(source.source).glob("**/*.[sS][vV][gG]"))
            hint = "; to learn from its drawings, give it as --examples, or to the recipe vectorise"
            raise InputError(f"{_name(source)}: no rows{hint if has_drawings and not takes_svg else ''}")
        self._files.append((source, rows))
        return rows

    def _checked(self, records: Records, source: Source, base: Path, is_folder: bool = False) -> list[Row]:
        rows = []
        for where, record in records:
            with blaming(where, ValueError, InputError):
                try:
                    rows.append(self._row(where, without_nulls(record), source, base))
                except UnusablePicture as error:
                    if not is_folder:
                        raise ValueError(error.cause) from None
                    leave_out(f"{where}: {error.cause}")
        exports = exports_among(row.original for row in rows if row.original and is_folder)
        return [row for row in rows if row.original not in exports]

    def _task(self, name: str) -> Task:
        if name not in self._tasks:
            self._tasks[name] = self._config.build(name)
        return self._tasks[name][0]

    def claims(self, row: Row) -> Mapping[str, bool]:
        """What the row asks for, and whether the reward checks each part."""
        task, terms = self._tasks[row.label["task"]]
        return task.claims(row.label, terms)

    def _system(self, label: dict[str, Any], offered: Prompt | None) -> str:
        name = label["task"]
        task = self._task(name)
        if task.any_medium and (label.get("medium") or not offered):
            return task.rows().system_for(label)
        if not offered and name not in self._systems:
            self._systems[name] = task.rows().system_for(label)
        return offered.system if offered else self._systems[name]

    def _generated(self, source: Source, split: Split) -> Records:
        name = task_name(source.source)
        task = self._task(name)
        if source.medium and task.any_medium:
            task = task.model_copy(update={"medium": source.medium})
        for number, prompt in enumerate(task.rows().prompts(split), 1):
            fields = {"prompt": prompt.user, "system": prompt.system, "images": list(prompt.images)}
            yield f"task {source.source}, {split} row {number}", fields | {"label": {**prompt.label, "task": name}}

    def _row(self, where: str, record: dict[str, Any], source: Source, base: Path) -> Row:
        record = {OTHER_NAMES.get(name, name): value for name, value in without_image_paths(record).items()}
        columns = list(record)
        subject, answer = join_instruction(record), take_answer(record)
        column, content = _take(record, PROMPT_COLUMNS)
        image_column, given = _take(record, IMAGE_COLUMNS)
        system = record.pop("system", None)
        label = with_verl_label(_label(record))
        listed = [image for image in (given if isinstance(given, list | tuple) else [given]) if image]
        messages, sources = read_messages(content or source.prompt, listed)
        request = "\n".join(text for role, text in messages if role == "user")

        to_copy = bool(sources) and (not messages or image_column == "file_name")
        answered = ({"answer": answer} if answer else {}) | label
        name = task_name(
            label.get("task") or source.task or choose_task(self._config, answered, request, to_copy, columns)
        )
        task = self._task(name)
        if task.rows().takes_captions and subject:
            label = label | {"caption": label.get("caption") or subject}
        label = with_gold_answer(task, label if task.rows().takes_captions else answered)
        if task.any_medium and source.medium:
            label = label | {"medium": label.get("medium") or source.medium}
        if task.rows().takes_captions:
            label, message = captions.read_row(task, label, request if content else None, source.prompt, columns)
            messages = [("user", message)] if message and not isinstance(content, list) else messages
            if MARKER not in request:
                sources = []  # A picture beside a caption is an answer, which the policy must not see.
        images, offered, original = self._pictures(task, label, sources, base)
        label = {"task": name, **(offered.label if offered else {}), **label} | {"task": name}
        if not messages and (fallback := offered.user if offered else label.get("caption")):
            messages = [("user", str(fallback))]
        if not messages:
            raise ValueError(
                f"the prompt is empty; put it in one of {', '.join(PROMPT_COLUMNS)}, or give --prompt for all rows"
            )
        if system is None and not isinstance(content, list):
            system = self._system(label, offered)
        if system and messages[0][0] != "system":
            messages.insert(0, ("system", text_of(system)))

        # These two columns belong to formats that have no markers.
        place = source.place_images or not column or image_column in ("image_refs", "file_name")
        messages = with_markers(messages, len(images), place)
        self._check(label, source.medium)
        return Row(where, tuple(messages), dict(task.rows().label_for(label)), images, original)

    def _pictures(
        self, task: Task, label: dict[str, Any], sources: list[Any], base: Path
    ) -> tuple[tuple[Path, ...], Prompt | None, Path | None]:
        """The images that the policy sees, the row that the task offers for them, and the user's file to copy."""
        rows = task.rows()
        if len(sources) == 1 and isinstance(rows, PictureRows):
            if (medium := task.medium_for(label)) and medium != task.medium_for({}):
                rows = task.model_copy(update={"medium": medium.name}).rows()
            offered = rows.prompt_for(str(self._store.add(sources[0], base, as_answer=True)))
            assert offered
            file = image_source(sources[0], base)
            return (self._store.add(offered.images[0], base),), offered, file if isinstance(file, Path) else None
        images = tuple(self._store.add(image, base) for image in sources)
        return images, rows.prompt_for(str(images[0])) if len(images) == 1 else None, None

    def _check(self, label: dict[str, Any], medium: str | None) -> None:
        task, terms = self._tasks[label["task"]]
        check_label(label["task"], task, terms, label, bool(self._config.judge.address))
        fixed = None if task.any_medium else task.medium_for(label)
        if fixed and medium and fixed.name != medium.lower():
            raise ValueError(f"the task {label['task']} is drawn only in {fixed.name}; leave out --medium")


def _name(source: Source) -> str:
    return "records" if isinstance(source.source, list) else str(source.source)


def without_nulls(value: Any) -> Any:
    """Arrow gives every row and content block the keys of all the others, as nulls."""
    if isinstance(value, Mapping):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def _take(record: dict[str, Any], columns: tuple[str, ...]) -> tuple[str | None, Any]:
    """Remove and return the first of these columns that holds something."""
    for column in columns:
        value = record.pop(column, None)
        if value.strip() if isinstance(value, str) else value:
            return column, value
    return None, None


def _label(record: dict[str, Any]) -> dict[str, Any]:
    """The `label` column laid over all the columns that are left."""
    label = record.pop("label", None)
    if isinstance(label, str) and label.lstrip().startswith("{"):
        label = Sample(completion="", label=label).label
    if not isinstance(label, dict):
        label = {} if label in (None, "") else {"label": label}
    fields = {key: value for key, value in (record | label).items() if value == value and not isinstance(value, bytes)}
    plain: dict[str, Any] = json.loads(json.dumps(fields, default=str))
    return plain
