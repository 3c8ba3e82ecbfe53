"""What a caption states outright, as a list of claims. The parser reads English, and claims nothing of the rest."""

import re
import unicodedata
from functools import lru_cache

from limner.core import Label

from .parser import parse
from .stated import stated_claims
from .types import Claims

MAX_CAPTION = 1000
"""Characters."""


def caption_of(label: Label) -> str:
    """The caption with its emoji spelled out. Raises ValueError if the label has no usable one."""
    text = label.get("caption")
    if not isinstance(text, str) or not any(unicodedata.category(sign)[0] in "LN" or _is_emoji(sign) for sign in text):
        raise ValueError('caption: expected words that say what to draw, such as "a red teapot"')
    if len(text) > MAX_CAPTION:
        raise ValueError(f"caption: longer than the limit of {MAX_CAPTION:,} characters")
    return _spelled_out(text)


@lru_cache(4096)
def _spelled_out(text: str) -> str:
    named = "".join(f" {unicodedata.name(sign).lower()} " if _is_emoji(sign) else sign for sign in text)
    plain = re.sub("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]", "", unicodedata.normalize("NFC", named))
    return " ".join(plain.split())


def claims_of(label: Label) -> Claims:
    """The row's own claims, or else the caption's. Raises ValueError if the label is wrong in either."""
    caption, stated = caption_of(label), stated_claims(label)
    if stated is None or stated.caption in (None, label["caption"]):
        return stated or parse(caption)
    is_as_read = stated.model_copy(update={"caption": None}) == parse(caption_of({"caption": stated.caption}))
    if not is_as_read:
        raise ValueError("claims: they were corrected for another caption; delete them, or update their `caption`")
    return parse(caption)


def _is_emoji(sign: str) -> bool:
    return unicodedata.category(sign) == "So" and ord(sign) >= 0x2300
