"""The answer in a chat completion, and a judge's verdict in that."""

import math
import re
from collections.abc import Sequence

from pydantic import BaseModel, field_validator

from limner.replies.answer import answer_in_place

MIN_MASS = 0.5
"""The probability that the choices must hold between them for log-probabilities to stand as a verdict."""

_BOOLEANS = {"true": "yes", "false": "no"}
_MARKUP = r"""[\s*_`"'(\[]{0,8}"""


class _Candidate(BaseModel):
    token: str = ""
    logprob: float | None = None


class _Token(_Candidate):
    top_logprobs: list[_Candidate] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None

    @field_validator("content", mode="before")
    @classmethod
    def _text_blocks(cls, content: object) -> object:
        """Some servers send a list of blocks, of which the thinking ones are no part of the answer."""
        if not isinstance(content, list):
            return content
        return "".join(block["text"] for block in content if isinstance(block, dict) and block.get("type") == "text")


class Choice(BaseModel):
    """One entry of a chat completion's `choices`."""

    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def finished(self) -> bool:
        return self.finish_reason != "length"

    @property
    def text(self) -> str:
        """The answer. Some servers put it in the reasoning field, which counts only if generation finished."""
        reasoning = self.message.reasoning_content or self.message.reasoning or ""
        return (self.message.content or "").strip() or (reasoning if self.finished else "")

    def choice(self, choices: Sequence[str]) -> str | None:
        """The choice that the text states, if it states one."""
        found = _find(self.text, choices, self.finished)
        return found[0] if found else None

    def shares(self, choices: Sequence[str]) -> dict[str, float] | None:
        """Each choice's probability at the token where the verdict begins, if the server gave enough to tell."""
        token = self._verdict_token(choices)
        if token is None or not token.top_logprobs:
            return None
        mass = dict.fromkeys(choices, 0.0)
        for candidate in token.top_logprobs:
            word = candidate.token.strip(" \t\n*\"'.▁Ġ").lower()
            word = _BOOLEANS.get(word, word)
            meant = [choice for choice in choices if word == choice or (len(word) > 2 and choice.startswith(word))]
            # The comparison also drops NaN, and allows for rounding just above zero.
            if len(meant) == 1 and candidate.logprob is not None and candidate.logprob < 0.01:
                mass[meant[0]] += math.exp(candidate.logprob)
        total = sum(mass.values())
        return {choice: share / total for choice, share in mass.items()} if total >= MIN_MASS else None

    def _verdict_token(self, choices: Sequence[str]) -> _Token | None:
        tokens = (self.logprobs.content if self.logprobs else None) or []
        pieces = [token.token.replace("▁", " ").replace("Ġ", " ") for token in tokens]
        # Servers list the end token too, although the text leaves it out.
        found = _find(re.sub(r"(<[^<>]*>\s*){1,3}$", "", "".join(pieces)), choices, self.finished)
        if found is None or found[0] != self.choice(choices):
            return None
        end = 0
        for token, piece in zip(tokens, pieces, strict=True):
            end += len(piece)
            if end > found[1]:
                return token
        return None


def _find(text: str, choices: Sequence[str], finished: bool) -> tuple[str, int] | None:
    """The stated choice and where it begins. A choice that merely occurs in a sentence does not count."""
    padded = answer_in_place(text)
    answer, offset = padded.strip(), len(padded) - len(padded.lstrip())
    words = [*choices, *(word for word, choice in _BOOLEANS.items() if choice in choices)]
    word = rf"({'|'.join(map(re.escape, words))})(?![\w-]|[.,]\d|\s(?:or|to)\s)"
    flags = re.IGNORECASE | re.ASCII
    patterns = [rf"\b(?:answer|verdict|grade|rating|score){_MARKUP}(?:is:?|:|=){_MARKUP}(?:the )?{word}"]
    if finished:
        patterns.append(rf"(?:^|\n){_MARKUP}{word}\W{{0,8}}$")
    patterns.append(rf"""^{_MARKUP}{word}[*_`"')\]]* ?(?:[.,:;!\n(\u2014-]|/\d|$)""")
    if finished and len({mention.lower() for mention in re.findall(rf"\b{word}", answer, flags)}) == 1:
        patterns.append(rf"^{_MARKUP}(?:the )?(?!no\b){word}(?!\?)")
    for pattern in patterns:
        if matches := list(re.finditer(pattern, answer, flags)):
            choice = matches[-1][1].lower()
            return _BOOLEANS.get(choice, choice), offset + matches[-1].start(1)
    return None
