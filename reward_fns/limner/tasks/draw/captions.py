"""What a caption asks for. The word lists are English, so a caption in another language has no attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from limner.core import Label

MAX_CAPTION = 1000
"""Characters."""
MAX_ATTRIBUTES = 3
"""Of the colours, and of the others. Each costs the text model a few phrases."""

COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey")
_SHADES = {
    **dict.fromkeys(["crimson", "scarlet", "maroon"], ("red",)),
    **dict.fromkeys(["gold", "golden", "amber"], ("yellow", "orange")),
    **dict.fromkeys(["teal", "turquoise", "cyan"], ("green", "blue")),
    **dict.fromkeys(["violet", "lilac", "magenta"], ("purple", "pink")),
    **dict.fromkeys(["gray", "silver"], ("grey",)),
    **dict.fromkeys(["beige", "tan"], ("brown", "white", "yellow")),
    "ginger": ("orange",),
    "indigo": ("blue", "purple"),
    "navy": ("blue",),
}
"""Other names of colours, each with the plain names that are too close to be its rivals."""
_ALSO_THINGS = {"orange", "violet", "lilac", "gold", "amber", "silver", "ginger", "navy", "tan"}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven")
_ALTERNATIVES = (
    ("striped", "spotted", "plain"),
    ("sleeping", "sitting", "standing", "running", "jumping", "flying", "swimming"),
    ("happy", "sad", "angry"),
    ("smiling", "frowning"),
    ("open", "closed"),
    ("full", "empty"),
)
_CLAUSE = re.compile(
    r"(?<=\w),? (?=(?:with|wearing|holding|carrying|riding|on|in|inside|at|under|above|over|by|beside|behind|between"
    r"|near|next to|against) \w)"
)
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Attribute:
    """One thing that the caption states, and the captions that would fit a picture which gets it wrong."""

    asked: str
    """A word, or a clause such as "wearing a hat"."""
    phrase: str
    rivals: dict[str, str]
    """By what was seen instead."""


@dataclass(frozen=True)
class Caption:
    text: str
    """In lower case."""
    subject: str
    """Without colours, and without clauses that describe the setting: "a cat" for "a black cat in a box"."""
    colours: tuple[Attribute, ...]
    others: tuple[Attribute, ...]

    @property
    def is_plural(self) -> bool:
        """True also for "a flock of birds", and for a few things such as "a cactus"."""
        return self.subject.endswith("s") or not self.subject.startswith(("a ", "an ", "the ", "one "))

    def mentions(self, word: str) -> bool:
        return bool(re.search(rf"\b{re.escape(word)}(?:e?s)?\b", self.text))


def caption_of(label: Label) -> Caption:
    """Raises ValueError if the label has no usable caption."""
    text = label.get("caption")
    if not isinstance(text, str) or not _WORD.search(text):
        raise ValueError('caption: expected words that say what to draw, such as "a red teapot"')
    if len(text) > MAX_CAPTION:
        raise ValueError(f"caption: longer than the limit of {MAX_CAPTION:,} characters")
    return _parsed(" ".join(text.lower().split()).rstrip(".!"))


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Caption:
    head, *clauses = _CLAUSE.split(text)
    words = list(_WORD.finditer(text))
    colours = [_swapped(word, _other_colours(word[0])) for word in words if _is_colour(word)]
    others = [_swapped(word, rivals) for word in words if (rivals := _alternatives(word[0]))]
    others += [_clause_attribute(head, clause) for clause in clauses]
    return Caption(text, _without_colours(head), tuple(colours[:MAX_ATTRIBUTES]), tuple(others[:MAX_ATTRIBUTES]))


def _other_colours(name: str) -> list[str]:
    return [colour for colour in COLOURS if colour not in _SHADES.get(name, (name,))]


def _alternatives(word: str) -> list[str]:
    for count in range(2, len(_NUMBERS)):
        if word in (_NUMBERS[count - 1], str(count)):
            return [_NUMBERS[count - 2], _NUMBERS[count]]
    return [other for words in _ALTERNATIVES if word in words for other in words if other != word]


def _swapped(word: re.Match[str], others: Sequence[str]) -> Attribute:
    before, after = word.string[: word.start()], word.string[word.end() :]
    rivals = {other: _with_articles(before + other + after) for other in others}
    return Attribute(word[0], _with_articles(word.string), rivals)


def _clause_attribute(head: str, clause: str) -> Attribute:
    subject = _without_colours(head)
    return Attribute(clause, _without_colours(f"{head} {clause}"), {"no such thing": subject})


def _is_colour(word: re.Match[str]) -> bool:
    """In "an orange on a plate" and "a violet", the word names the subject."""
    if word[0] not in _ALSO_THINGS:
        return word[0] in COLOURS or word[0] in _SHADES
    before, after = word.string[: word.start()], word.string[word.end() :]
    ends_phrase = not after.strip() or bool(_CLAUSE.match(word.string, word.end())) or after.startswith(" and a")
    return not ends_phrase or before.endswith((" in ", " is ", " and ", " painted ", ", "))


def _without_colours(text: str) -> str:
    """Only colours that stand before another word are dropped, so that what is left still names something."""
    for word in reversed(list(_WORD.finditer(text))):
        if _is_colour(word) and (gap := re.match(r",? (?:and )?(?=\w)", text[word.end() :])):
            text = text[: word.start()] + text[word.end() + gap.end() :]
    return _with_articles(text)


def _with_articles(text: str) -> str:
    return re.sub(r"\ban? (?=(\w+))", lambda found: "an " if re.match("[aeio]|u(?!ni)|hour", found[1]) else "a ", text)
