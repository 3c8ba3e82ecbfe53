"""Text from models and callers, made safe to store and to show."""

import re
from collections.abc import Mapping

from typing_extensions import TypedDict

IMAGE_MARKER = "<image>"

_CHATML_TURN = re.compile(
    r"<\|im_start\|>(system|user|assistant)\n((?:(?!<\|im_(?:start|end)\|>).)*+)<\|im_end\|>", re.S
)
_QWEN_IMAGE = re.compile(r"<\|vision_start\|>(?:<\|image_pad\|>)*+<\|vision_end\|>")


class Message(TypedDict):
    role: str
    content: str


def storable(value: object) -> object:
    """The value without lone surrogates. A cut in the middle of an emoji leaves one, and UTF-8 cannot encode it."""
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [storable(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def text_of(content: object, role: str | None = None) -> str:
    """The text of a string, a message, or a list of messages or content blocks. `role` keeps one speaker's."""
    if content is None:
        return ""
    if isinstance(content, str):
        return str(storable(content))
    if isinstance(content, Mapping):
        if role and content.get("role") not in (None, role):
            return ""
        return text_of(content.get("content") or content.get("text"))
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, (text_of(part, role) for part in content)))
    raise ValueError(f"expected text or chat messages, not {type(content).__name__}")


def messages_of(prompt: object) -> list[Message]:
    """The messages of a prompt that is a list of them, or text in the ChatML template of Qwen and SmolLM."""
    if isinstance(prompt, str):
        turns = _CHATML_TURN.findall(_QWEN_IMAGE.sub(IMAGE_MARKER, text_of(prompt)))
        return [Message(role=role, content=text) for role, text in turns]
    if isinstance(prompt, list | tuple) and all(isinstance(each, Mapping) and "role" in each for each in prompt):
        return [Message(role=str(each["role"]), content=_with_markers(each.get("content"))) for each in prompt]
    return []


def _with_markers(content: object) -> str:
    if isinstance(content, list | tuple):
        return "".join(map(_with_markers, content))
    is_image = isinstance(content, Mapping) and str(content.get("type")).startswith("image")
    return IMAGE_MARKER if is_image else text_of(content)


def counted(number: int, noun: str) -> str:
    """Such as "1 prompt" or "1,024 samples"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: object) -> str:
    """Text without control characters, so that a model's words cannot send commands to a terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))
