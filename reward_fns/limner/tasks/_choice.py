"""Which task a row is for when it names none, and the answer columns of other trainers' datasets."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from limner.config import Config
from limner.core import Label, Task
from limner.tasks import PICTURE_TASK
from limner.tasks._pictures import PictureRows
from limner.tasks._text import GOLD_FIELDS
from limner.tasks.eye.task import STYLES
from limner.tasks.keywords import Keywords
from limner.tasks.phrase import Phrase

_ANSWERS = ("ground_truth", "answer")
"""Where verl and EasyR1 keep the right answer."""


def choose_task(config: Config, label: Label, request: str, to_copy: bool, columns: Sequence[str]) -> str:
    """Raises ValueError if the row fits no task and the config names none."""
    if gold := next((task for field, task in GOLD_FIELDS.items() if label.get(field)), None):
        return gold
    has_caption = label.get("caption") or label.get("captions")
    if to_copy:
        # Image datasets keep their captions in `caption` or `text`. Any other words are an instruction.
        is_captioned = has_caption or ("text" in columns and "<image>" not in request)
        if "task" in config.model_fields_set:
            return "draw" if config.task == "draw" and (has_caption or request) else "copy"
        return "draw" if is_captioned else "copy"
    if config.task not in ("eye", "draw"):
        return config.task  # It may read any of the columns below.
    metadata = label.get("metadata")
    states_things = label.get("include") or (
        isinstance(metadata, dict) and metadata.keys() & {"nouns", "object_counts"}
    )
    if has_caption or states_things:
        return "draw"
    if (answer := _answer(label)) is not None:
        return "keywords" if isinstance(answer, list) else "phrase"
    if "task" in config.model_fields_set:
        return config.task
    if label.get("brief") or str(label.get("style")).strip().lower() in STYLES or re.search(r"(?i)\beye\b", request):
        return "eye"
    raise ValueError(
        f"the row names no task and fits none; it has the columns {', '.join(columns) or '(none)'}. For captions of "
        "things to draw, give --task draw or name the column caption. For another task, give --task NAME or add a "
        "task column. In a recipe, write tasks: [{source: FILE, task: NAME}]"
    )


def takes_pictures(config: Config, name: str | None = None) -> bool:
    """Whether the named task, or else the config's, answers a picture."""
    return isinstance(config.build(name or config.task)[0].rows(), PictureRows)


def for_any_picture(config: Config) -> Config:
    """The config for pictures that are new to it, and so outside its folder. Another task's gives way to SVG copies."""
    name, usual = (config.task, {}) if takes_pictures(config) else (PICTURE_TASK, {"medium": "svg"})

    def unconfined(options: object) -> object:
        if not isinstance(options, dict):
            return options
        return {key: unconfined(value) for key, value in options.items() if key != "references"}

    tasks = config.tasks | {name: unconfined(usual | config.tasks.get(name, {}))}
    return config.model_copy(update={"task": name, "tasks": tasks})


def with_verl_label(label: dict[str, Any]) -> dict[str, Any]:
    """Lifts `reward_model.ground_truth` into the label. In rows that Limner wrote for verl, it is the whole label."""
    section = label.get("reward_model")
    if not isinstance(section, dict) or (truth := section.get("ground_truth")) is None:
        return label
    if isinstance(truth, str) and truth.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            truth = json.loads(truth)
    if isinstance(truth, dict) and "task" in truth:
        return truth
    return label | {"ground_truth": truth}


def with_gold_answer(task: Task, label: dict[str, Any]) -> dict[str, Any]:
    """Moves another trainer's answer into the task's gold field. A list holds answers of which any is right."""
    answer = _answer(label)
    if answer is None or not isinstance(task, Phrase | Keywords) or label.keys() & GOLD_FIELDS.keys():
        return label
    if isinstance(answer, dict):
        raise ValueError(f"the answer is an object with {', '.join(answer)}; give text, a number or a list of them")
    rest = {key: value for key, value in label.items() if key not in (*_ANSWERS, "reward_model")}
    if isinstance(task, Keywords):
        return rest | {"any_of_keywords": [_text(one) for one in (answer if isinstance(answer, list) else [answer])]}
    return rest | {"gold_phrase": answer if isinstance(answer, list) else _text(answer)}


def _answer(label: Label) -> object:
    answer = next((label[name] for name in _ANSWERS if label.get(name) not in (None, "", [])), None)
    if isinstance(answer, dict) and "target" in answer:  # verl's question-answering datasets.
        answer = answer["target"]
    return answer[0] if isinstance(answer, list) and len(answer) == 1 else answer


def _text(answer: object) -> str:
    """A table that has any fraction in a column stores 42 as 42.0. GSM8K puts its working before `####`."""
    whole = isinstance(answer, float) and answer.is_integer()
    return f"{answer:.0f}" if whole else str(answer).rpartition("####")[2].strip()
