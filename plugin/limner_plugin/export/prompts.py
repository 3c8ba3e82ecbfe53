"""A logged sample's prompt as chat messages again, with its images.

The log holds a prompt as one text and stores no prompt's image. The datasets that the run was trained on hold both, so
a prompt is looked up there first. Otherwise it is rebuilt from the text, the label and the task.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from limner import Config, InputError, Task
from limner.core import Label
from limner.runs.log import Record, read_settings
from limner.tasks._any_medium import AnyMediumTask
from limner.tasks._choice import with_verl_label
from limner.tasks.copy import Copy
from limner.tasks.draw import Draw
from limner_plugin.data.formats import read_records
from limner_plugin.data.images import ImageStore
from limner_plugin.data.messages import MARKER, read_messages
from limner_plugin.data.rows import Loader, Source, without_nulls
from limner_plugin.hosts.samples import EVALUATION_KEY

Messages = tuple[tuple[str, str], ...]

_CHATML_TURN = re.compile(r"<\|im_start\|>(system|user|assistant)\n(.*?)<\|im_end\|>", re.S)
_QWEN_IMAGE = re.compile(r"<\|vision_start\|>(?:<\|image_pad\|>)*<\|vision_end\|>")
_TEMPLATE_TOKEN = re.compile(r"<[|\uff5c]\w+|<start_of_turn>|<end_of_utterance>|\[INST\]")
_OPEN_THOUGHT = re.compile(r"\n(?:<think>|<thinking>|\[THINK\])\s*\Z")


class LostPrompt(Exception):
    """The prompt cannot be given as the policy saw it. The message completes "left out, because ..."."""


@dataclass(frozen=True)
class Chat:
    messages: Messages
    """Each role and its text, with a marker for each image."""
    images: tuple[Path, ...] = ()


class Prompts:
    """Finds the prompts of one run. Their images are copied into `store`."""

    def __init__(self, run: Path, sources: Sequence[Source], store: ImageStore) -> None:
        self._run, self._sources, self._store = run, sources, store
        self._configs: dict[str | None, Config | None] = {}
        self._tasks: dict[tuple[str | None, str], tuple[Task | None, str]] = {}
        self._rows: dict[str, dict[str, list[tuple[Messages, list[Any]]]]] | None = None
        """By label and then by text, each dataset row's messages and images."""
        self.rebuilt = 0
        """How many prompts were in no dataset."""

    def of(self, record: Record) -> Chat:
        """Raises LostPrompt."""
        messages, images = self._looked_up(record) or self._rebuilt(record)
        if sum(text.count(MARKER) for _, text in messages) != len(images):
            raise LostPrompt("their prompt's images are not in the run; name its dataset with --data")
        try:
            return Chat(messages, tuple(self._store.add(self._located(image), self._run) for image in images))
        except ValueError:
            raise LostPrompt("an image of their prompt is gone or damaged") from None

    def _looked_up(self, record: Record) -> tuple[Messages, list[Any]] | None:
        if self._rows is None:
            self._rows = {}
            for label, messages, images in self._dataset_rows(record):
                alike = self._rows.setdefault(_label_key(label), {}).setdefault(_letters(messages), [])
                alike += [] if (messages, images) in alike else [(messages, images)]
        by_text = self._rows.get(_label_key(record.sample.label), {})
        logged = _letters(_split_chatml(record.sample.prompt) or (("user", record.sample.prompt),))
        found = by_text.get(logged)
        if not found:  # Another chat template has put its own words around the messages.
            within = (text for text, rows in by_text.items() if all(_letters((m,)) in logged for m in rows[0][0]))
            found = by_text.get(max(within, key=len, default=""))
        if found and len({tuple(Path(str(image)).name for image in images) for _, images in found}) > 1:
            raise LostPrompt("several rows have their text and label, with different images")
        return found[0] if found else None

    def _dataset_rows(self, record: Record) -> Iterator[tuple[Label, Messages, list[Any]]]:
        in_run = [file for at in ("", "*/", "*/*/") for file in self._run.glob(f"{at}data/*") if _is_prepared(file)]
        for file in in_run:
            yield from _prepared_rows(file)
        loader = Loader(self._config(record) or Config(), self._store)
        for source in self._sources:
            if _is_prepared(file := Path(str(source.source))):
                yield from _prepared_rows(file)
            else:
                yield from ((row.label, row.messages, list(row.images)) for row in loader.all_rows(source))

    def _rebuilt(self, record: Record) -> tuple[Messages, list[Any]]:
        sample, (task, own_system) = record.sample, self._task(record)
        text = _OPEN_THOUGHT.sub("", sample.prompt)
        with suppress(ValueError):
            own_system = task.system_for(sample.label) if isinstance(task, AnyMediumTask) else own_system
        if not text.strip():
            messages = _with_system(own_system, _request_for(task, sample.label))
        elif not (messages := _split_chatml(text)):
            if _TEMPLATE_TOKEN.search(text):
                raise LostPrompt("their prompt is in an unknown chat template; name your own rows with --data")
            length = sample.system_length or (len(own_system) if text.startswith(f"{own_system}\n") else 0)
            messages = _with_system(text[:length], text[length:].lstrip("\n"))
        self.rebuilt += 1
        if not isinstance(task, Copy):
            return messages, []
        if not any(MARKER in text for _, text in messages):  # TRL gives images apart from the text.
            messages = (*messages[:-1], ("user", f"{MARKER}\n{messages[-1][1]}"))
        try:
            return messages, task.images_for(sample.label)
        except ValueError:
            raise LostPrompt("an image of their prompt is gone or damaged") from None

    def _located(self, image: Any) -> Any:
        """A run that was moved still has its images, under other absolute paths."""
        if isinstance(image, str | Path) and not Path(image).exists():
            return next(self._run.rglob(f"images/{Path(image).name}"), image)
        return image

    def _config(self, record: Record) -> Config | None:
        if record.settings not in self._configs:
            self._configs[record.settings] = None
            with suppress(InputError):
                settings = read_settings(self._run, record.settings)
                self._configs[record.settings] = settings.stored_config(self._run) if settings else Config()
        return self._configs[record.settings]

    def _task(self, record: Record) -> tuple[Task | None, str]:
        """The sample's task and its usual system prompt. The file of a user's own task may be gone."""
        key = record.settings, record.task
        if key not in self._tasks:
            self._tasks[key] = None, ""
            with suppress(InputError):
                if config := self._config(record):
                    task = config.build(record.task)[0]
                    prompts = () if isinstance(task, AnyMediumTask) else task.prompts("train")
                    self._tasks[key] = task, next((prompt.system for prompt in prompts), "")
        return self._tasks[key]


def opened_thought(prompt: str) -> str:
    """The tag with which the chat template began the reply, if it left a thought open."""
    found = _OPEN_THOUGHT.search(prompt[-64:])
    return f"{found[0].strip()}\n" if found else ""


def _request_for(task: Task | None, label: Label) -> str:
    """For a sample that was scored with no prompt, as `limner score` scores a file."""
    if isinstance(task, Draw):
        return task.request_for(label)
    if isinstance(task, Copy):
        return task.instruction
    if brief := label.get("brief"):
        return f"Paint {brief}."
    raise LostPrompt("they were scored without a prompt")


def _with_system(system: str, request: str) -> Messages:
    return (("system", system), ("user", request)) if system else (("user", request),)


def _split_chatml(text: str) -> Messages:
    """The messages of a prompt in the template of Qwen or SmolLM. Any other text gives none."""
    turns = tuple(_CHATML_TURN.findall(_QWEN_IMAGE.sub(MARKER, text)))
    return turns if turns and turns[-1][0] == "user" else ()


def _letters(messages: Messages) -> str:
    """What no host changes: the text without spaces and image markers."""
    return "".join("".join(text.replace(MARKER, "").split()) for _, text in messages)


def _label_key(label: Label) -> str:
    fields = {key: value for key, value in label.items() if key not in ("task", EVALUATION_KEY) and value is not None}
    return json.dumps(fields, sort_keys=True, default=str)


def _is_prepared(file: Path) -> bool:
    """Whether `limner data` or `limner train` wrote it, and not the user."""
    if file.stem not in ("train", "eval") or file.suffix not in (".jsonl", ".parquet") or not file.is_file():
        return False
    first: dict[str, Any] = next((record for _, record in read_records(file, skip=file)), {})
    return "prompt" in first and _prepared_label(first) is not None


def _prepared_label(record: dict[str, Any]) -> Label | None:
    with suppress(ValueError):
        label = json.loads(record["label"]) if isinstance(record.get("label"), str) else with_verl_label(record)
        if isinstance(label, dict) and label is not record and "task" in label:
            return label
    return None


def _prepared_rows(file: Path) -> Iterator[tuple[Label, Messages, list[Any]]]:
    for _, record in read_records(file, skip=file):
        prompt, label = record["prompt"], _prepared_label(record)
        images = [image["path"] if isinstance(image, dict) else image for image in record.get("images") or ()]
        messages = _split_chatml(prompt) if isinstance(prompt, str) else read_messages(without_nulls(prompt), [])[0]
        if messages and label:
            yield label, tuple(messages), images
