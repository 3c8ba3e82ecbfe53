"""Text from models and callers, made safe to store and to show."""

from collections.abc import Mapping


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


def printable(text: object) -> str:
    """Text without control characters, so that a model's words cannot send commands to a terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))
