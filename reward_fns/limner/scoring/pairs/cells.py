"""What a cell of a table of pairs holds: a caption, a reply, or a picture, each in the forms that datasets keep."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from limner.core import text_of
from limner.files.captions import without_request
from limner.files.images import SUFFIXES, image_source
from limner.media import source_suffixes

MAX_PATH = 1024
_SPEAKERS = {"human": "user", "gpt": "assistant", "model": "assistant"}
_ENCODED = re.compile(r"data:[\w+-]+/|https?://\S+$|file://|iVBORw0KGgo|/9j/|R0lGOD|UklGR", re.I)


def caption_in(cell: object) -> str:
    """Of chat messages, it is what the user asked for first. "Draw a fox." gives "a fox"."""
    cell = _parsed(cell)
    texts = _said_by("user", cell) if _is_chat(cell) else cell if isinstance(cell, list) else [cell]
    first = texts[0] if texts else None
    return without_request(" ".join(text_of(str(first) if isinstance(first, int) else first).split()))


def caption_beside(answer: object) -> str:
    """The caption inside an answer that is a whole conversation, or else nothing."""
    return caption_in(answer) if _is_chat(_parsed(answer)) else ""


def answer_in(cell: object, base: Path) -> str | bytes | Path:
    """A reply, a picture's bytes, or a file of either. Paths start from `base`. Raises ValueError."""
    cell = _parsed(cell)
    if _is_chat(cell):
        return text_of(_said_by("assistant", cell)[-1:])
    if isinstance(cell, list) and len(cell) == 1:
        return answer_in(cell[0], base)
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, str) and not _ENCODED.match(cell := cell.strip()) and not _is_path(cell, base):
        return text_of(cell)
    source = image_source(cell, base)
    if isinstance(source, Path) and not source.is_file():
        raise ValueError(f"no file at {source}")
    is_markup = isinstance(source, bytes) and source.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<")
    return source.decode(errors="replace") if isinstance(source, bytes) and is_markup else source


def field_in(cell: object) -> object:
    """A field of a label. A CSV file holds a list or an object as JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell) if isinstance(cell, str) and cell.startswith(("[", "{")) else cell
    return cell


def _is_path(text: str, base: Path) -> bool:
    """By its ending. A sentence can end in "p5.js", so a missing file of text counts only without spaces."""
    if len(text) > MAX_PATH or re.search(r"[\n<\0]", text):
        return False
    suffix = Path(text).suffix.lower()
    if suffix in (*SUFFIXES, ".svg"):
        return True
    with suppress(OSError):
        return suffix in (*source_suffixes(), ".md", ".txt", ".html") and (" " not in text or (base / text).is_file())
    return False


def _parsed(cell: object) -> object:
    """A CSV file holds a list of messages as JSON, or as Python prints it."""
    if isinstance(cell, str) and re.match(r"""\[?\s*\{\s*["'](role|content|from|value|bytes|path)["']\s*:""", cell):
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell)
    return cell


def _messages(cell: object) -> list[object]:
    return cell if isinstance(cell, list) else [cell]


def _is_chat(cell: object) -> bool:
    return all(isinstance(each, Mapping) and each.keys() & {"role", "from"} for each in _messages(cell))


def _said_by(role: str, cell: object) -> list[object]:
    messages = [message for message in _messages(cell) if isinstance(message, Mapping)]
    speakers = (str(message.get("role") or message.get("from")).lower() for message in messages)
    return [
        message.get("content") or message.get("value")
        for message, speaker in zip(messages, speakers, strict=True)
        if _SPEAKERS.get(speaker, speaker) == role
    ]
