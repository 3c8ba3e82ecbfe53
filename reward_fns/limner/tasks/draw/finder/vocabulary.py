"""The phrases that a picture's regions are compared with."""

from collections.abc import Mapping

from limner.core import Vector

from ..claims import words
from ..claims.types import Claims

Vocabulary = Mapping[str, Vector]

_OTHERS = """
cat, dog, fox, bear, rabbit, mouse, horse, pig, cow, bird, duck, fish, frog, dinosaur, insect, person, face, robot,
tree, flower, apple, cake, cup, bottle, house, tower, car, truck, boat, rocket, chair, lamp, hat, key, clock, mountain,
sun, cloud, moon, star, bush, tool, book
"""
OTHERS = tuple(" ".join(_OTHERS.split()).split(", "))
"""What a region may be instead of the thing that was asked for."""
SHAPES = ("circle", "ball", "square", "triangle", "blob", "geometric shape", "scribble")
GROUNDS = ("empty background", "shadow on the ground", "patch of grass", "striped pattern")

POLISHED = (
    "a cute, well-proportioned, professional illustration",
    "a high quality sticker illustration",
    "a detailed, polished illustration",
)
CRUDE = (
    "a malformed, distorted drawing",
    "a messy abstract jumble of shapes",
    "a broken drawing with disconnected parts",
    "a crude, simple drawing made of basic shapes",
)
OTHER_WRITING = ("hello", "sale", "abc", "exit", "2048", "lorem")


def drawn(name: str) -> str:
    return f"a drawing of {words.with_article(name)}"


def written(text: str) -> str:
    return f'the text "{text}"'


FIXED = (*map(drawn, OTHERS + SHAPES + GROUNDS), *POLISHED, *CRUDE)


def phrases_for(claims: Claims) -> list[str]:
    """All that the terms need for one caption, besides FIXED."""
    phrases = [drawn(thing.name) for thing in claims.things]
    phrases += [phrase for detail in claims.details for phrase in (detail.phrase, *detail.rivals)]
    phrases += claims.passages if needs_passages(claims) else ()
    phrases += map(written, (*claims.writing, *OTHER_WRITING) if claims.writing else ())
    return list(dict.fromkeys(phrases))


def needs_passages(claims: Claims) -> bool:
    """Whether the caption says much that no claim covers."""
    return sum(len(part.split()) for part in claims.unchecked) > 6
