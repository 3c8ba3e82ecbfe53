"""The phrases that a picture is compared with."""

import math
import re
import textwrap
from collections.abc import Sequence

from limner.core import Label

from .claims import caption_of, claims_of
from .claims.types import Claims, Thing
from .claims.words import NUMBERS, plural, with_article

PASSAGE_BYTES = 240
"""About what the embedder's 64 tokens hold, in any script."""
_PUNCTUATION = re.compile(r"""[,.:;!?](?!\d)|["()\[\]\u201c\u201d\u3001\u3002\uff0c\uff1a]""")
"""The embedder reads text best without it: "icon: door, minimal" fits any icon, and "icon door minimal" a door."""


def passages(label: Label) -> list[str]:
    """All the words of the caption, in pieces of like length that fit the embedder.

    An embedder overlooks "not", so a caption that denies something gets one more passage, of what it does ask for.
    """
    caption, claims = " ".join(_PUNCTUATION.sub(" ", caption_of(label).lower()).split()), claims_of(label)
    count = math.ceil(len(caption.encode(errors="replace")) / PASSAGE_BYTES)
    room_for_a_word = 20 if " " in caption else 1
    pieces = textwrap.wrap(caption, len(caption) // count + room_for_a_word)
    wanted = [thing for thing in claims.things if thing.is_wanted]
    denies = any(thing.not_colours or not thing.is_wanted for thing in claims.things)
    return [*pieces, drawn(*wanted)] if wanted and denies else pieces


def drawn(*things: Thing | str) -> str:
    names = (thing if isinstance(thing, str) else thing.name for thing in things)
    return f"a drawing of {' and '.join(map(with_article, names))}"


def counted(name: str, count: int) -> str:
    number = next((word for word, value in NUMBERS.items() if value == count), "many")
    return f"a drawing of {number} {name if count == 1 else plural(name)}"


def one_and_several(thing: Thing) -> list[str]:
    return [counted(thing.name, 1), counted(thing.name, 4)]


def written(text: str) -> str:
    return f'the text "{text}"'


def with_and_without(thing: Thing, claims: Claims) -> Sequence[str]:
    """The thing alone, the thing with the first other wanted one, and that other one alone."""
    other = next((each for each in claims.things if each.is_wanted and each.name != thing.name), None)
    if other is None:
        return [drawn(thing)]
    pair = sorted([thing, other], key=claims.things.index)
    return [drawn(thing), drawn(*pair), drawn(other)]


def phrases_for(label: Label) -> list[str]:
    """What the terms need for most pictures under this label."""
    claims = claims_of(label)
    phrases = [phrase for thing in claims.things for phrase in with_and_without(thing, claims)]
    separate = [thing for thing in claims.things if thing.separate and thing.is_wanted]
    if separate and all(thing.count == 1 for thing in separate):
        phrases += one_and_several(separate[0])
    for thing in separate:
        if thing.count and thing.count > 1:
            phrases += [counted(thing.name, thing.count + step) for step in (-1, 0, 1)]
    return list(dict.fromkeys([*passages(label), *phrases]))
