"""Finding the reply in OpenRLHF's query, which is the prompt and the reply decoded as one text."""

import re
import unicodedata

from limner import InputError
from limner_plugin.hosts.answers import without_end_tokens

_TOKEN = r"<[^<>\s]{1,40}+>"
_NOISE = re.compile(rf"(?:{_TOKEN}|[\s\ufffd])++")

_CERTAIN_MATCH = 16
"""This many matching characters are no coincidence."""
_CUT_REACH = 48
"""How far into a query the damage from cutting the prompt can reach."""


def reply_in(query: str, prompt: str) -> str:
    """What follows the prompt in `query`, which is a prompt and an answer that went through a tokenizer.

    The prompt may have lost its start or all of itself, had its image markers expanded, and changed its spacing and
    Unicode form. Raises InputError if it changed so much that its end cannot be found.
    """
    if query.startswith(prompt):
        return without_end_tokens(query[len(prompt) :])
    query, prompt = unicodedata.normalize("NFC", query), unicodedata.normalize("NFC", prompt)
    query = query.lstrip("\ufffd")  # A cut may fall inside a character.
    loose = _position(query, _echoed(_NOISE.sub("", query), _NOISE.sub("", prompt)))
    if (exact := _overlap(query, prompt)) >= max(loose, 1):
        return without_end_tokens(query[exact:])
    rest = query[loose:]

    # The tokens and spaces that close the prompt, such as an empty think block, are still in front.
    closing = next((run[0] for run in _NOISE.finditer(prompt) if run.end() == len(prompt)), "")
    opening = found[0] if (found := _NOISE.match(rest)) else ""
    start = 0
    for token in re.findall(_TOKEN, closing)[-32:]:
        if (at := opening.find(token, start)) >= 0:
            start = at + len(token)
    return without_end_tokens(rest[start:].removeprefix(closing.rpartition(">")[2]))


def _echoed(query: str, prompt: str) -> int:
    """How many characters at the start of `query` come from `prompt`. Neither has spaces or special tokens."""
    whole = len(prompt) >= _CERTAIN_MATCH and query.startswith(prompt[:_CERTAIN_MATCH])
    low, high = 0, min(len(prompt), len(query))
    while low < high:  # The longest end of the prompt that the query holds.
        middle = (low + high + 1) // 2
        low, high = (middle, high) if prompt[-middle:] in query else (low, middle - 1)
    at = query.find(prompt[len(prompt) - low :])
    if low >= _CERTAIN_MATCH and at <= (len(prompt) - low + _CUT_REACH if whole else _CUT_REACH):
        return at + low
    # The answer may quote more of the prompt than a cut left of it.
    overlap = _overlap(query, prompt)
    if whole and overlap < _CERTAIN_MATCH:
        raise InputError("cannot find where the prompt ends in the query; use --train.agent_func_path, which knows")
    return overlap


def _overlap(query: str, prompt: str) -> int:
    """The length of the longest start of `query` that ends `prompt`."""
    lengths = range(min(len(query), len(prompt)), 0, -1)
    return next((n for n in lengths if query[n - 1] == prompt[-1] and prompt.endswith(query[:n])), 0)


def _position(text: str, count: int) -> int:
    """The index in `text` just after `count` characters that are not noise."""
    for run in _NOISE.finditer(text):
        if run.start() >= count:
            break
        count += len(run[0])
    return count
