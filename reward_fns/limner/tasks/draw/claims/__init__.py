"""What a caption asks for, as a list of claims. The parser reads English; any other caption is one thing."""

import re
import unicodedata

from limner.core import Label

from .parser import parse
from .stated import with_stated_things
from .types import Claims

MAX_CAPTION = 1000
"""Characters."""


def claims_of(label: Label) -> Claims:
    """Raises ValueError if the label has no usable caption, or states its claims wrongly."""
    text = label.get("caption")
    if not isinstance(text, str) or not any(unicodedata.category(sign)[0] in "LN" or _is_emoji(sign) for sign in text):
        raise ValueError('caption: expected words that say what to draw, such as "a red teapot"')
    if len(text) > MAX_CAPTION:
        raise ValueError(f"caption: longer than the limit of {MAX_CAPTION:,} characters")
    named = "".join(f" {unicodedata.name(sign).lower()} " if _is_emoji(sign) else sign for sign in text)
    plain = re.sub("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]", "", unicodedata.normalize("NFC", named))
    return with_stated_things(parse(" ".join(plain.split())), label)


def _is_emoji(sign: str) -> bool:
    return unicodedata.category(sign) == "So" and ord(sign) >= 0x2300
