"""Which columns of a table hold a pair's two answers, and which of them was preferred."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

CAPTIONS = (
    *("caption", "prompt", "messages", "conversations", "instruction", "question", "text", "description"),
    *("input", "query", "subject", "captions", "prompts", "conversation", "prompt_text", "text_prompt"),
)
_CHOSEN = (
    *("chosen", "winner", "preferred", "better", "best", "good", "accepted", "selected", "win", "winning"),
    *("positive", "pos", "liked", "w"),
)
_REJECTED = (
    *("rejected", "loser", "dispreferred", "unpreferred", "notpreferred", "nonpreferred", "worse", "worst"),
    *("bad", "lose", "losing", "negative", "neg", "disliked", "other", "reject", "l"),
)
_SIDES = (("0", "1"), ("1", "2"), ("a", "b"), ("left", "right"), ("first", "second"))
_VERDICTS = (
    *("winner", "preferred", "preference", "human_preference", "choice", "chosen", "better", "best", "vote"),
    *("selected", "verdict", "result", "label"),
)
_CONTENTS = (
    *("svg", "code", "sketch", "source", "drawing", "response", "reply", "completion", "output", "answer"),
    *("image", "img", "picture", "pic", "png", "jpg", "icon", "file", "filename", "path", "url"),
    *("option", "candidate", "sample", "text", "y"),
)
"""What else the name of an answer's column may say. If a table has several pairs of columns, the earliest counts."""
_UNDECIDED = re.compile(r"(tie|draw|both|neither|equal|same|skip|none|unsure|nan)(?![a-z]).*|n/a|-|-1|0\.5")

KNOWN = (*CAPTIONS, *_VERDICTS, "rejected", "loser")


class Columns(NamedTuple):
    first: str
    second: str
    sides: tuple[str, str] | None = None
    """What tells the two names apart, if another column says which was preferred. Otherwise the first one was."""
    verdict: str = ""

    def in_order(self, row: Mapping[str, Any]) -> tuple[Any, Any] | None:
        """The chosen cell and the rejected one, or None if neither was preferred. Raises ValueError."""
        cells = row[self.first], row[self.second]
        if self.sides is None:
            return cells
        said = _plain(row[self.verdict])
        if not said or (_UNDECIDED.fullmatch(said) and said not in map(_plain, cells)):
            return None
        if self.verdict == f"label_{self.sides[0]}":  # Each side has its own share of the votes.
            ours, theirs = float(said), _plain(row.get(f"label_{self.sides[1]}"))
            lead = ours - (float(theirs) if theirs else 1 - ours)
            return None if not lead else cells if lead > 0 else cells[::-1]
        names = [self._names_for(side, column, row) for side, column in zip(self.sides, self[:2], strict=True)]
        matches = [said in each or "_".join(_words(said)) in each for each in names]
        if not any(matches):
            raise ValueError(f"{self.verdict} is {said[:80]!r}: expected {', '.join(self.sides)} or tie")
        return None if all(matches) else cells if matches[0] else cells[::-1]

    def _names_for(self, side: str, own: str, row: Mapping[str, Any]) -> set[str]:
        """A verdict may name the side, one of its columns, its file or its model."""
        names = {side, own, *(f"{word}_{side}" for word in (*_CONTENTS, "model"))}
        by_place = {"a", "left", "first"} if own == self.first else {"b", "right", "second"}
        return names | by_place | {_plain(row.get(column)) for column in (own, f"model_{side}")}


def plain_name(column: str) -> str:
    """`Image A`, `image-a` and `image_a` are one name, as are `image0` and `image_0`."""
    return "_".join(_words(re.sub(r"\b(not|non)[ _-]", r"\1", column.replace("_", " "))))


@lru_cache(maxsize=64)
def columns_in(names: tuple[str, ...]) -> Columns | None:
    """The names must be plain."""
    by_content: dict[tuple[str, ...], dict[str, str]] = {}
    for name in names:
        markers = [word for word in name.split("_") if word not in _CONTENTS]
        if len(markers) == 1:
            by_content.setdefault(tuple(word for word in name.split("_") if word in _CONTENTS), {})[markers[0]] = name
    # Beside `winner_svg` or `svg_a`, a bare `winner` is a model's name. A bare `chosen` is always an answer.
    is_usual = {"chosen", "rejected"} <= set(names)
    for content in sorted(by_content, key=lambda words: _CONTENTS.index(words[0]) if words else -1 if is_usual else 99):
        marked = by_content[content]
        chosen, rejected = ([marked[word] for word in words if word in marked] for words in (_CHOSEN, _REJECTED))
        if chosen and rejected:
            return Columns(chosen[0], rejected[0])
        for first, second in _SIDES:
            verdicts = [name for name in (f"label_{first}", *_VERDICTS) if name in names]
            if first in marked and second in marked and verdicts:
                return Columns(marked[first], marked[second], (first, second), verdicts[0])
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.lower())


def _plain(cell: object) -> str:
    """A column that has any fraction or gap stores 1 as 1.0."""
    text = "" if cell is None else str(cell)[:1000].strip().lower()
    with suppress(ValueError):
        return f"{float(text.replace(',', '.')):g}"
    return text
