"""Rows from a task or from a user's records, in one checked form."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from limner import Config, InputError, Prompt, Sample, Task, Term
from limner.config.naming import builtin_tasks, task_name
from limner.core import Options, Split, text_of
from limner.core.errors import describe
from limner.tasks._text import GOLD_FIELDS
from limner_plugin.data.formats import IMAGE_COLUMNS, PROMPT_COLUMNS, Records, numbered, read_records
from limner_plugin.data.images import ImageStore

MARKER = "<image>"
QWEN_MARKER = "<|vision_start|><|image_pad|><|vision_end|>"
_ROLES = {"system": "system", "user": "user", "human": "user", "assistant": "assistant", "gpt": "assistant"}


class Source(Options):
    """Where rows come from, and what they leave unsaid."""

    source: str | Path | list[Any]
    """A task's name, the path of a file or image folder, or a list of records."""
    task: str | None = None
    """The task of rows that name none. By default their fields decide, or else the config."""
    prompt: str | None = None
    """The prompt of rows that have none."""
    place_images: bool = False
    """Put the images first in a prompt that has no `<image>` marker, instead of refusing it."""


@dataclass(frozen=True)
class Row:
    where: str
    messages: tuple[tuple[str, str], ...]
    """Each role and its text, with one marker for each image."""
    label: dict[str, Any]
    images: tuple[Path, ...]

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

    def is_task(self, source: Source) -> bool:
        """A task's exact name wins over a file of that name, and a file over another spelling."""
        name, tasks = source.source, (*self._config.tasks, *builtin_tasks())
        return isinstance(name, str) and task_name(name) in tasks and (name in tasks or not Path(name).exists())

    def rows(self, source: Source, split: Split) -> list[Row]:
        """A source's rows. Files have a `train` split only."""
        base = Path.cwd()
        if self.is_task(source):
            records = self._generated(str(source.source), split)
        elif split != "train":
            return []
        elif isinstance(source.source, list):
            records = numbered(source.source, "records")
        else:
            path = Path(source.source).expanduser()
            if not path.exists():
                tasks = ", ".join(sorted({*self._config.tasks, *builtin_tasks()}))
                raise InputError(f"{path}: no such file, folder or task; the tasks are {tasks}")
            base = path.absolute() if path.is_dir() else path.absolute().parent
            records = read_records(path, skip=self._store.folder)
        rows = []
        for where, record in records:
            try:
                rows.append(self._row(where, _without_nulls(record), source, base))
            except (ValueError, InputError) as error:
                raise InputError(f"{where}: {error if type(error) is ValueError else describe(error)}") from None
        if not rows and split == "train":
            name = "records" if isinstance(source.source, list) else source.source
            cause = "this task has no prompts of its own; give a file of rows" if self.is_task(source) else "no rows"
            raise InputError(f"{name}: {cause}")
        return rows

    def _task(self, name: str) -> Task:
        if name not in self._tasks:
            self._tasks[name] = self._config.build(name)
        return self._tasks[name][0]

    def _system(self, name: str) -> str:
        if name not in self._systems:
            self._systems[name] = next((prompt.system for prompt in self._task(name).prompts("train")), "")
        return self._systems[name]

    def _generated(self, name: str, split: Split) -> Records:
        for number, prompt in enumerate(self._task(name).prompts(split), 1):
            fields = {"prompt": prompt.user, "system": prompt.system, "images": list(prompt.images)}
            yield f"task {name}, {split} row {number}", fields | {"label": {**prompt.label, "task": name}}

    def _row(self, where: str, record: dict[str, Any], source: Source, base: Path) -> Row:
        column, content = _take(record, PROMPT_COLUMNS)
        image_column, given = _take(record, IMAGE_COLUMNS)
        system = record.pop("system", None)
        label = _label(record)
        content = content or source.prompt
        listed = [image for image in (given if isinstance(given, list | tuple) else [given]) if image]
        messages, sources = _messages(content, listed)
        images = tuple(self._store.add(image, base) for image in sources)

        to_copy = bool(images) and (not content or image_column == "file_name")
        by_gold = (task for field, task in GOLD_FIELDS.items() if label.get(field))
        name = task_name(label.get("task") or source.task or next(by_gold, "copy" if to_copy else self._config.task))
        task = self._task(name)
        offered: Prompt | None = task.prompt_for(str(images[0])) if len(images) == 1 else None
        label = {"task": name, **(offered.label if offered else {}), **label} | {"task": name}
        if offered and not content:
            messages = [("user", offered.user)]
        if not messages:
            columns = ", ".join(PROMPT_COLUMNS)
            raise ValueError(f"the prompt is empty; put it in one of {columns}, or give --prompt for all rows")
        if system is None and not isinstance(content, list):
            system = offered.system if offered else self._system(name)
        if system and messages[0][0] != "system":
            messages.insert(0, ("system", text_of(system)))

        # These two columns belong to formats that have no markers.
        place = source.place_images or not column or image_column in ("image_refs", "file_name")
        messages = _marked(messages, len(images), place)
        task.check(label)
        for term in self._tasks[name][1].values():
            term.check(label)
        return Row(where, tuple(messages), label, images)


def _without_nulls(value: Any) -> Any:
    """Arrow gives every row and content block the keys of all the others, as nulls."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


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


def _messages(content: object, listed: list[object]) -> tuple[list[tuple[str, str]], list[object]]:
    """Roles and texts, and the images in the order of their markers: from inside a block, else the next listed."""
    if not content:
        return [], listed
    chat = isinstance(content, list) and all(isinstance(m, dict) and ("role" in m or "from" in m) for m in content)
    waiting, images, messages = list(listed), list[object](), []
    for message in content if chat and isinstance(content, list) else [{"role": "user", "content": content}]:
        role = str(message.get("role", message.get("from"))).strip().lower()
        if role not in _ROLES:
            raise ValueError(f"unknown role {role!r}: use system, user or assistant")
        text = ""
        for piece, image in _pieces(message.get("content", message.get("value", ""))):
            text += piece
            if image:
                images.append(image)
            else:
                images += waiting[: piece.count(MARKER)]
                del waiting[: piece.count(MARKER)]
        messages.append((_ROLES[role], text))
    return messages, images + waiting


def _pieces(content: object) -> Iterator[tuple[str, object]]:
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, str):
            yield unicodedata.normalize("NFC", text_of(block)).replace(QWEN_MARKER, MARKER), None
        elif not isinstance(block, dict):
            raise ValueError(f"a prompt must be text or chat messages, not {type(block).__name__}")
        elif block.get("type") in ("image", "image_url", "input_image") or block.keys() & {"image", "image_url"}:
            yield MARKER, next((block[k] for k in ("image", "image_url", "url", "path", "bytes") if block.get(k)), None)
        elif isinstance(block.get("text"), str):
            yield from _pieces(block["text"])
        else:
            raise ValueError(f"a content block must be text or an image, not {block.get('type', sorted(block))!r}")


def _marked(messages: list[tuple[str, str]], images: int, place: bool) -> list[tuple[str, str]]:
    """The messages with exactly one marker for each image."""
    roles = [role for role, _ in messages]
    if roles[-1] != "user" or "system" in roles[1:]:
        raise ValueError("the messages must end with the user's, and only the first may be a system message")
    if any(MARKER in text for role, text in messages if role != "user"):
        raise ValueError("only the user's messages can hold images")
    if stray := re.search(r"<\|(image_pad|video_pad|vision_start|im_start)\|>", "".join(text for _, text in messages)):
        raise ValueError(f"the prompt holds the model's own token {stray[0]}; give plain text, with {MARKER} markers")
    markers = sum(text.count(MARKER) for _, text in messages)
    if place and not markers:
        first = roles.index("user")
        return [*messages[:first], ("user", MARKER * images + messages[first][1]), *messages[first + 1 :]]
    if markers != images:
        hint = "; add the placeholders, or use --place-images to put the images first" if not markers else ""
        raise ValueError(f"{images} image(s) but {markers} {MARKER} placeholder(s){hint}")
    return messages
