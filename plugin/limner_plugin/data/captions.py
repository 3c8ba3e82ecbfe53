"""Rows of a task that takes captions: finding their captions, and holding some out."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from limner.core import Label, Task, text_of
from limner.files.captions import REQUEST, without_request
from limner_plugin.data.formats import CAPTION_COLUMNS, SPLIT_NAMES


def read_row(
    task: Task, label: Label, prompt: str | None, instruction: str | None, columns: Sequence[str]
) -> tuple[dict[str, Any], str | None]:
    """The row's label with its caption and medium, and the user's message unless the row's own `prompt` stands."""
    column = next((name for name in CAPTION_COLUMNS if str(label.get(name, "")).strip()), None)
    if prompt and column not in ("caption", "captions"):
        column = None  # Beside a prompt, a column such as `subject` is more likely a category.
    if column is None and not prompt:
        raise ValueError(f"no caption: put it in a column named caption; this row has {', '.join(columns) or 'none'}")
    if instruction and not prompt and "{caption}" not in instruction:
        raise ValueError('--prompt must hold {caption}, as in "Draw {caption} as a sticker."')
    given = label[column] if column else prompt
    if isinstance(given, list) and given:
        given = given[0]  # Caption datasets often have several for each picture.
    if not isinstance(given, str):
        raise ValueError(f"{column}: expected text, not {type(given).__name__}")
    caption = unicodedata.normalize("NFC", " ".join(text_of(given).split()))
    asks = None if column else REQUEST.match(caption)
    caption = without_request(caption) if asks else caption
    if "split" in label and _split(label) not in SPLIT_NAMES:
        raise ValueError(f"split: expected train or eval, not {label['split']!r}")
    fields = {key: value for key, value in label.items() if key != column}
    medium = task.medium_for(label)
    fields |= {"caption": caption} | ({"medium": medium.name} if medium else {})
    is_bare_caption = not column and not asks and prompt is not None and "<image>" not in prompt
    if prompt and not is_bare_caption:
        return fields, None
    return fields, instruction.replace("{caption}", caption.rstrip(".")) if instruction else task.rows().request_for(
        fields
    )


def held_out(task: Task, labels: Sequence[Label]) -> list[bool]:
    """Whether each row is held out: by a `split` field if any row has one, and otherwise by its caption."""
    if any("split" in label for label in labels):
        return [SPLIT_NAMES[_split(label)] for label in labels]
    return task.rows().held_out(labels)


def _split(label: Label) -> str:
    return str(label.get("split") or "train").strip().lower()
