"""Rows of instruction-tuning datasets, such as Alpaca's and LLaVA's, as a prompt and what goes with it."""

import re
from typing import Any

from limner.files.captions import REQUEST
from limner_plugin.data.formats import IMAGE_COLUMNS

_POINTS_ELSEWHERE = re.compile(
    r"(?i)\b(the following|this|(the|given) (description|caption|prompt|input|text)|described)\b|(below\W*|:\s*)$"
)
_ENDS_UNFINISHED = re.compile(r"(?i)\b(the following( \w+)?|(description|caption|prompt|text) below)\W*$")
_SUBJECT_COLUMNS = ("caption", "description", "text", "question")


def join_instruction(record: dict[str, Any]) -> str | None:
    """Put what the row's `instruction` is about at its end. Returns that part as a caption, if it was taken out."""
    instruction = record.get("instruction")
    if not _is_text(instruction) or record.get("prompt") or record.get("messages"):
        return None
    points_elsewhere = _POINTS_ELSEWHERE.search(str(instruction))
    columns = ("input", *(_SUBJECT_COLUMNS if points_elsewhere else ()))
    column = next((name for name in columns if _is_text(record.get(name))), None)
    if column is None:
        if _ENDS_UNFINISHED.search(str(instruction)) and not any(map(record.get, IMAGE_COLUMNS)):
            raise ValueError("the instruction speaks of a text that follows, and the row's `input` is empty")
        if not str(record.get("input", "")).strip():
            record.pop("input", None)
        return None
    subject = str(record[column] if column == "caption" else record.pop(column)).strip()
    first = str(instruction).strip()
    if column == "input" or subject not in first:
        record["instruction"] = f"{first}\n{subject}"
    asks = REQUEST.match(first)
    # In "Draw a cat" with "in a red hat", both parts say what to draw.
    own_subject = first[asks.end() :].rstrip(".") if asks and not points_elsewhere else ""
    return (
        subject
        if re.fullmatch(r"(?i)(an? )?(svg|picture|image|icon|it)?( code)?", own_subject)
        else f"{own_subject} {subject}"
    )


def take_answer(record: dict[str, Any]) -> str | None:
    """Remove the assistant's last turn from the row's `conversations`. Returns it, unless it is a drawing's code."""
    turns = record.get("conversations")
    last = turns[-1] if isinstance(turns, list) and turns else None
    if not isinstance(last, dict) or str(last.get("from", last.get("role"))).lower() not in ("gpt", "assistant"):
        return None
    record["conversations"] = record["conversations"][:-1]
    answer = last.get("value", last.get("content"))
    return answer if isinstance(answer, str) and not re.search(r"<svg|```", answer) else None


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
