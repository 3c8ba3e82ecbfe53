"""A logged sample's prompt as chat messages, with its images. No file that the run names is imported.

A record has its messages and its images. Where it lacks them, as in an old log, the prompt is looked up in the datasets
that the run was trained on, or else rebuilt from the task.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from platformdirs import user_cache_path

from limner import Config, InputError, Task, Term
from limner.config.trust import code_named
from limner.core import Label, Split
from limner.core.text import messages_of
from limner.runs.log import Record, read_settings, stored_file
from limner_plugin.data.formats import is_prepared, prepared_label, read_records
from limner_plugin.data.images import ImageStore
from limner_plugin.data.messages import MARKER, read_messages
from limner_plugin.data.rows import Loader, Source, without_nulls
from limner_plugin.hosts.samples import EVALUATION_KEY

Messages = tuple[tuple[str, str], ...]

_TEMPLATE_TOKEN = re.compile(r"<[|\uff5c]\w+|<start_of_turn>|<end_of_utterance>|\[INST\]")
_OPEN_THOUGHT = re.compile(r"\n(?:<think>|<thinking>|\[THINK\])\s*\Z")
_NOT_IN_RUN = "their prompt's images are not in the run; name its dataset with --data"


class LostPrompt(Exception):
    """The prompt cannot be given as the policy saw it. The message completes "left out, because ..."."""


@dataclass(frozen=True)
class Conversation:
    messages: Messages
    """Each role and its text, with a marker for each image."""
    images: tuple[Path, ...] = ()


class UnknownTask(Task):
    """Stands in for a user's own task, whose code is not run."""

    def terms(self) -> dict[str, Term]:
        return {"unknown": Term(weight=1)}


class Prompts:
    """Finds the prompts of one run. Their images are copied into `store`."""

    def __init__(self, run: Path, sources: Sequence[Source], store: ImageStore) -> None:
        self._run, self._sources, self._store = run, sources, store
        self._settings = cache(partial(read_settings, run))
        self._configs: dict[str | None, Config] = {}
        self._tasks: dict[tuple[str | None, str], Task] = {}
        self._rows: dict[str, dict[str, list[tuple[Messages, list[Any]]]]] | None = None
        """By label and then by text, each dataset row's messages and images."""
        self.rebuilt = 0
        """How many prompts were in no dataset."""

    def of(self, record: Record) -> Conversation:
        """Raises LostPrompt."""
        found = None if self._is_logged_whole(record) else self._looked_up(record)
        messages, images = found or self._logged(record)
        if sum(text.count(MARKER) for _, text in messages) != len(images):
            raise LostPrompt(_NOT_IN_RUN)
        try:
            return Conversation(messages, tuple(self._store.add(self._located(image), Path()) for image in images))
        except ValueError:
            raise LostPrompt("an image of their prompt is gone or damaged") from None

    def _is_logged_whole(self, record: Record) -> bool:
        """Before 0.4 a row's images were not logged, and they still are not if the trainer gives no paths."""
        messages, settings = record.sample.messages, self._settings(record.settings)
        shows_images = any(MARKER in message["content"] for message in messages)
        is_text = bool(settings and settings.limner_version) and not shows_images and not self._sources
        return bool(messages and (record.prompt_images or is_text))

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
        in_run = [file for at in ("", "*/", "*/*/") for file in self._run.glob(f"{at}data/*.*")]
        for file in filter(is_prepared, in_run):
            yield from _prepared_rows(file)
        loader = Loader(self._config(record), self._store)
        for source in self._sources:
            file = Path(str(source.source))
            if file.stem in get_args(Split) and is_prepared(file):
                yield from _prepared_rows(file)
            else:
                yield from ((row.label, row.messages, list(row.images)) for row in loader.all_rows(source))

    def _logged(self, record: Record) -> tuple[Messages, list[Any]]:
        messages = tuple((each["role"], each["content"]) for each in record.sample.messages) or self._rebuilt(record)
        images: list[Any] = [self._run / name for name in record.prompt_images]
        try:
            images = images or list(self._task(record).rows().images_for(record.sample.label))
        except ValueError:
            raise LostPrompt("an image of their prompt is gone or damaged") from None
        if images and not any(MARKER in text for _, text in messages):  # TRL gives images apart from the text.
            messages = (*messages[:-1], ("user", f"{MARKER}\n{messages[-1][1]}"))
        return messages, images

    def _rebuilt(self, record: Record) -> Messages:
        sample, task, system = record.sample, self._task(record), ""
        text = _OPEN_THOUGHT.sub("", sample.prompt)
        if _TEMPLATE_TOKEN.search(text):
            raise LostPrompt("their prompt is in an unknown chat template; name your own rows with --data")
        with suppress(ValueError, InputError):
            system = task.rows().system_for(sample.label)
        if text.strip():
            length = sample.system_length or (len(system) if text.startswith(f"{system}\n") else 0)
            system, request = text[:length], text[length:].lstrip("\n")
        elif not (request := task.rows().request_for(sample.label) or ""):
            raise LostPrompt("they were scored without a prompt")
        self.rebuilt += 1
        return (("system", system), ("user", request)) if system else (("user", request),)

    def _located(self, image: object) -> Path | bytes:
        """An image's bytes, or its file in the run or among those that a task made in Limner's cache.

        A run that was moved still has its images, under other absolute paths.
        """
        if isinstance(image, bytes):
            return image
        moved = self._run.rglob(f"images/{Path(str(image)).name}")
        for name in chain([Path(str(image))], moved):
            if file := stored_file(self._run, name) or stored_file(user_cache_path("limner"), name):
                return file
        raise LostPrompt(_NOT_IN_RUN)

    def _config(self, record: Record) -> Config:
        """The run's config without its terms, any other code of a user's, or its browser, which draws examples."""
        if record.settings not in self._configs:
            config, settings = Config(), self._settings(record.settings)
            with suppress(InputError):
                config = settings.stored_config(self._run) if settings else config
            tasks = {name: _without_code(options) for name, options in config.tasks.items()}
            self._configs[record.settings] = config.model_copy(update={"tasks": tasks, "render": Config().render})
        return self._configs[record.settings]

    def _task(self, record: Record) -> Task:
        key = record.settings, record.task
        if key not in self._tasks:
            self._tasks[key] = UnknownTask()
            with suppress(InputError):
                self._tasks[key] = self._config(record).build(record.task)[0]
        return self._tasks[key]


def _without_code(options: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in options.items() if key != "terms"}
    return {"use": f"{__name__}:UnknownTask"} if code_named(kept) else kept


def opened_thought(prompt: str) -> str:
    """The tag with which the chat template began the reply, if it left a thought open."""
    found = _OPEN_THOUGHT.search(prompt[-64:])
    return f"{found[0].strip()}\n" if found else ""


def _split_chatml(text: str) -> Messages:
    """The messages of a prompt in the template of Qwen or SmolLM. Any other text gives none."""
    turns = tuple((each["role"], each["content"]) for each in messages_of(text))
    return turns if turns and turns[-1][0] == "user" else ()


def _letters(messages: Messages) -> str:
    """What no host changes: the text without spaces and image markers."""
    return "".join("".join(text.replace(MARKER, "").split()) for _, text in messages)


def was_thinking(record: Record) -> bool:
    """Whether the sample was made with thinking on. Limner's own launches turn it off."""
    return bool(opened_thought(record.sample.prompt)) or "</think>" in record.sample.completion


def _label_key(label: Label) -> str:
    fields = {key: value for key, value in label.items() if key not in ("task", EVALUATION_KEY) and value is not None}
    return json.dumps(fields, sort_keys=True, default=str)


def _prepared_rows(file: Path) -> Iterator[tuple[Label, Messages, list[Any]]]:
    for _, record in read_records(file, skip=file):
        prompt, label = record.get("prompt", ""), prepared_label(record)
        images = [image["path"] if isinstance(image, dict) else image for image in record.get("images") or ()]
        messages = _split_chatml(prompt) if isinstance(prompt, str) else read_messages(without_nulls(prompt), [])[0]
        if messages:
            yield label, tuple(messages), images
