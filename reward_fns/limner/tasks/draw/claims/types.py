"""The kinds of claim."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["left of", "right of", "above", "below", "on", "beside"]


@dataclass(frozen=True)
class Thing:
    name: str
    """In the singular, with its adjectives but not its colours: "wooden chair"."""
    least: int = 1
    most: int | None = None
    """Both are 1 for "a cat", and 0 for "no cat"."""
    is_counted: bool = False
    """The caption gives a number."""
    colours: tuple[str, ...] = ()
    """Names, or codes such as #0055ff."""
    not_colours: tuple[str, ...] = ()
    is_scenery: bool = False
    """It may fill the picture, as a forest does."""

    @property
    def count(self) -> str:
        if self.least == self.most:
            return str(self.least)
        return f"at least {self.least}" if self.most is None else f"at most {self.most}"


@dataclass(frozen=True)
class Relation:
    thing: int
    side: Side
    other: int
    """Both numbers are positions among the things."""


@dataclass(frozen=True)
class Attribute:
    """An action, a state, something worn or a setting. The embedder compares `phrase` with its `rivals`."""

    asked: str
    phrase: str
    rivals: tuple[str, ...]
    is_setting: bool = False
    """It is looked for in the whole picture, and not only in the things."""


@dataclass(frozen=True)
class Claims:
    text: str
    """The caption in lower case, without an opening such as "a photo of"."""
    things: tuple[Thing, ...]
    places: tuple[Relation, ...] = ()
    details: tuple[Attribute, ...] = ()
    writing: tuple[str, ...] = ()
    """Words that must be written in the picture."""
    passages: tuple[str, ...] = ()
    """The text in pieces that fit the embedder. They are compared with the picture as wholes."""
    unchecked: tuple[str, ...] = ()

    def by_term(self) -> dict[str, list[str]]:
        """Each claim in words, under the name of the term that checks it."""
        things = self.things
        return {
            "subject": [thing.name for thing in things if thing.least],
            "count": [f"{thing.count} x {thing.name}" for thing in things if thing.is_counted and not thing.is_scenery],
            "colour": [f"the {thing.name} is {colour}" for thing in things for colour in thing.colours]
            + [f"the {thing.name} is not {colour}" for thing in things for colour in thing.not_colours],
            "place": [self.in_words(place) for place in self.places if self.has_outlines(place)],
            "attributes": [detail.asked for detail in self.details],
            "lettering": [f'the words "{words}"' for words in self.writing],
        }

    def left_to_a_judge(self) -> list[str]:
        """What no term checks. Scenery has no outline, so it can be neither placed nor counted."""
        return [
            *(self.in_words(place) for place in self.places if not self.has_outlines(place)),
            *(f"{thing.count} x {thing.name}" for thing in self.things if thing.is_counted and thing.is_scenery),
            *self.unchecked,
        ]

    def has_outlines(self, place: Relation) -> bool:
        return not (self.things[place.thing].is_scenery or self.things[place.other].is_scenery)

    def in_words(self, place: Relation) -> str:
        return f"the {self.things[place.thing].name} is {place.side} the {self.things[place.other].name}"
