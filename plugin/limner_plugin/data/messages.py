"""A row's prompt, in any of the forms that datasets hold, as roles and texts with a marker for each image."""

import re
import unicodedata
from collections.abc import Iterator

from limner.core import text_of

MARKER = "<image>"
QWEN_MARKER = "<|vision_start|><|image_pad|><|vision_end|>"
_ROLES = {"system": "system", "user": "user", "human": "user", "assistant": "assistant", "gpt": "assistant"}


def read_messages(content: object, listed: list[object]) -> tuple[list[tuple[str, str]], list[object]]:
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


def with_markers(messages: list[tuple[str, str]], images: int, place: bool) -> list[tuple[str, str]]:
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
