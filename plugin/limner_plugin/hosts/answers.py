"""A reply as it is scored. Its special tokens are kept, since some models mark their thinking with them."""

import re

_END = re.compile(
    r"(?:<[|\uff5c][\w\u2581]{1,40}[|\uff5c]>|</s>|<turn\|>|<(?:eos|pad|end_of_turn|end_of_utterance)>)\s{0,8}\Z"
)


def without_end_tokens(text: str) -> str:
    """An answer without the special tokens that ended it."""
    end = len(text)
    while found := _END.search(text, max(0, end - 64), end):
        end = found.start()
    return text[:end]
