"""A reply as it is scored. Its special tokens are kept, since some models mark their thinking with them."""

import re
from typing import Any

_PLACEHOLDERS = ("image_token", "video_token", "vision_start_token")
"""What a processor calls the tokens that announce a picture."""

_END = re.compile(
    r"(?:<[|\uff5c][\w\u2581]{1,40}[|\uff5c]>|</s>|<turn\|>|<(?:eos|pad|end_of_turn|end_of_utterance)>)\s{0,8}\Z"
)


def without_end_tokens(text: str) -> str:
    """An answer without the special tokens that ended it."""
    end = len(text)
    while found := _END.search(text, max(0, end - 64), end):
        end = found.start()
    return text[:end]


def placeholders_of(processor: Any) -> list[str]:
    return [str(token) for name in _PLACEHOLDERS if (token := getattr(processor, name, None))]


def without_placeholders(reply: list[int], processor: Any) -> list[int]:
    """The reply with padding in place of each token that announces a picture.

    Any policy samples one now and then. It has no pixels, so the training pass would fail on it.
    """
    tokenizer = getattr(processor, "tokenizer", processor)
    tokens = placeholders_of(processor)
    placeholders = set(tokenizer.convert_tokens_to_ids(tokens)) if tokens else set()
    return [tokenizer.pad_token_id if token in placeholders else token for token in reply]
