"""The kinds of claim. A row's `claims` field holds them in this same form."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from limner.core import Options

from .words import PALETTES, SHAPES, Side, is_colour

MAX_THINGS = 6
MAX_COUNT = 12


def _colour_or(*others: str) -> AfterValidator:
    def checked(word: str) -> str:
        word = word.strip().lower()
        if not (is_colour(word) or word in others):
            raise ValueError(f"expected {', '.join(['a colour such as teal or #0055ff', *others])}, not {word!r}")
        return word

    return AfterValidator(checked)


Colour = Annotated[str, _colour_or()]


class Thing(Options):
    name: str = Field(pattern=r"\S", max_length=120)
    """In the singular, with its adjectives but not its colours: "wooden chair"."""
    count: int | None = Field(default=None, ge=0, le=MAX_COUNT)
    """0 if it must be absent. None for any number."""
    colours: tuple[Colour, ...] = ()
    not_colours: tuple[Colour, ...] = ()
    separate: bool = True
    """It has an outline of its own, unlike a part, a held thing or scenery. Only then is it counted and placed."""

    @property
    def is_wanted(self) -> bool:
        return self.count != 0

    @property
    def is_a_shape(self) -> bool:
        return self.name.split()[-1] in SHAPES


class Place(Options):
    thing: int
    side: Side
    other: int
    """Both numbers are positions among the things, from 0."""
    negated: bool = False


class Claims(Options):
    version: Literal[1] = 1
    caption: str | None = None
    """The caption that they were read from."""
    things: tuple[Thing, ...] = Field(default=(), max_length=MAX_THINGS)
    places: tuple[Place, ...] = ()
    background: Annotated[str, _colour_or("none")] | None = None
    palette: tuple[Annotated[str, _colour_or(*PALETTES)], ...] = ()
    writing: tuple[Annotated[str, Field(pattern=r"\w", max_length=60)], ...] = ()
    """Words that must be written in the picture."""
    unchecked: tuple[str, ...] = ()
    """The parts of the caption that make no claim. They count only through `subject`."""

    @model_validator(mode="after")
    def _places_join_separate_things(self) -> Self:
        can_be_placed = {number for number, thing in enumerate(self.things) if thing.separate and thing.is_wanted}
        for place in self.places:
            if place.thing == place.other or not {place.thing, place.other} <= can_be_placed:
                raise ValueError("a place must give the positions in `things`, from 0, of two separate things")
        return self

    @property
    def is_whole(self) -> bool:
        """Whether the caption says nothing but these claims about separate things."""
        return not self.unchecked and bool(self.things) and all(thing.separate for thing in self.things)

    def by_term(self) -> dict[str, list[str]]:
        """Each claim in words, under the name of the term that checks it."""
        things = self.things
        return {
            "things": [thing.name if thing.is_wanted else f"no {thing.name}" for thing in things],
            "count": [f"{thing.count} x {thing.name}" for thing in things if thing.count and thing.separate],
            "colour": [f"the {thing.name} is {colour}" for thing in things for colour in thing.colours]
            + [f"the {thing.name} is not {colour}" for thing in things for colour in thing.not_colours],
            "place": [self.in_words(place) for place in self.places],
            "background": [f"background: {self.background}"] if self.background else [],
            "palette": [f"palette: {', '.join(self.palette)}"] if self.palette else [],
            "lettering": [f'the words "{words}"' for words in self.writing],
        }

    def in_words(self, place: Place) -> str:
        thing, other = self.things[place.thing], self.things[place.other]
        return f"the {thing.name} is {'not ' * place.negated}{place.side} the {other.name}"
