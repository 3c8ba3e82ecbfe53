"""From a caption's phrases to its claims."""

import re
from dataclasses import replace
from functools import lru_cache

from . import words
from .phrases import NounPhrase, phrases_in
from .types import Attribute, Claims, Relation, Side, Thing

MAX_THINGS = 4
MAX_DETAILS = 3
"""Each thing and each detail costs the text model a phrase or more. Any further ones are reported as unchecked."""
PASSAGE_WORDS = 40
"""The embedder reads 64 tokens."""

_EDGES: dict[str, Side] = {"left": "left of", "right": "right of", "top": "above", "bottom": "below"}
_OPENING = re.compile(
    r"(?:(?:please )?(?:draw|paint|sketch|illustrate|create|generate|make|produce|render|depict|design)"
    r"(?: me)?:? (?=an? |the ))?"
    r"(?:(?:an?|the) )?(?:(?:[\w-]+,? ){0,3}?(?:photo|photograph|picture|image|drawing|illustration|painting|sketch|svg"
    r"|icon|logo|render|rendering|cartoon|clip ?art|emoji|view|close-?up|cross-section|portrait|graphic)"
    r" (?:of|showing|depicting) )"
    r"|(?:please )?(?:draw|paint|sketch|illustrate|create|generate|make)(?: me)?:? (?=an? |the )|there (?:is|are) "
)
_SAYS = (
    r"(?:(?:that|which) )?(?:says?|saying|reads?|reading|labell?ed|marked|spell(?:s|ing)"
    r"|with the (?:text|words?|letters?|number)|the (?:words?|letters?))"
)
_WRITING = re.compile(
    rf"""(?i:{_SAYS}:? )?(?:["\u201c]([^"\u201c\u201d]{{1,60}})["\u201d]"""
    rf"""|(?<!\w)['\u2018]([^'\u2018\u2019]{{1,60}})['\u2019](?!\w))"""
    rf"|(?i:{_SAYS}):? ([A-Z0-9]+(?: [A-Z0-9]+)*)\b(?<!\bA)"
)


@lru_cache(maxsize=4096)
def parse(caption: str) -> Claims:
    is_quoted_whole = re.fullmatch(r"""["'\u201c][^"]*["'\u201d]""", caption)
    caption = caption[1:-1] if is_quoted_whole else caption
    writing = tuple("".join(groups).strip(" ,.") for groups in _WRITING.findall(caption))
    caption = re.sub(r"(?<=[a-z] )([A-Z][a-z]+) (\d+)\b", r"\1-\2", caption)  # In "a Formula 1 car", 1 is no count.
    text = _without_opening(caption.lower()).rstrip(".! ") or caption.lower()
    first, *rest = re.split(r"(?<=[.!?;:]) ", _without_opening(_WRITING.sub("", caption).lower()))
    reader = _Reader()
    for phrase in phrases_in(first):
        reader.read(phrase)
    things = reader.things if any(thing.least for thing in reader.things) else [Thing(text[:120], is_scenery=True)]
    every_word = text.split()
    passages = [" ".join(every_word[at : at + PASSAGE_WORDS]) for at in range(0, len(every_word), PASSAGE_WORDS)]
    unchecked = [*reader.unchecked, *(sentence.rstrip(".") for sentence in rest if sentence)]
    places = reader.places if things is reader.things else []
    return Claims(text, tuple(things), tuple(places), tuple(reader.details), writing, tuple(passages), tuple(unchecked))


def _without_opening(text: str) -> str:
    found = _OPENING.match(text)
    return text[found.end() :] if found else text


class _Reader:
    """Takes a sentence's phrases in order."""

    def __init__(self) -> None:
        self.things: list[Thing] = []
        self.places: list[Relation] = []
        self.details: list[Attribute] = []
        self.unchecked: list[str] = []
        self._at_edge: tuple[int, str] | None = None
        self._subject = 0
        """The thing that a place or an action is said of."""
        self._lists_things = True
        """Whether "and" would add a thing, and not one more item to a list of details."""

    def read(self, phrase: NounPhrase) -> None:
        link = " ".join(word for word in phrase.link if word not in (",", "that", "which", "is", "are"))
        thing = _thing_in(phrase)
        head = thing.name.partition(" of ")[0].rpartition(" ")[2]
        is_only_colours = bool(phrase.body) and all(
            words.is_colour(w) or w in ("and", *words.SHADES) for w in phrase.body
        )
        is_abstract = head in words.ABSTRACT and not (phrase.opening and thing.name != head and link in ("", "and"))
        if self.things and is_only_colours and not phrase.opening:
            self._add_colours(phrase)
        elif not self.things and phrase.body:
            self._add_thing(thing, phrase)
        elif self.things and thing.name in _EDGES and link in ("on", "at", "to"):
            self._add_edge(thing.name, phrase)
        elif not self.things or is_abstract:
            self._skip(phrase.text)
        elif link in ("without", "with") and (link == "without" or not thing.least):
            self._add_thing(replace(thing, least=0, most=0, is_counted=True), phrase)
        elif head in words.SCENERY and words.SIDES.get(_side_pattern(link) or "") not in (None, "on"):
            self._add_setting_at_a_side(phrase, thing)
        elif not phrase.body or head in words.SCENERY or set(phrase.link) & set(words.WEARS):
            self._add_detail(phrase, is_setting=head in words.SCENERY)
        elif link in ("", "and") and not self._lists_things:
            self._add_detail(phrase, is_setting=False)
        elif self._add_thing(thing, phrase):
            self._relate(link, phrase)

    def _add_thing(self, thing: Thing, phrase: NounPhrase) -> bool:
        if len(self.things) >= MAX_THINGS:
            self._skip(phrase.text)
            return False
        self.things.append(thing)
        self._lists_things = True
        self.unchecked += [f"the {thing.name} is {word}" for word in phrase.body[:-1] if word in words.SIZES]
        for word in phrase.body[:-1]:
            self._add_state(word, thing)
        return True

    def _relate(self, link: str, phrase: NounPhrase) -> None:
        new = len(self.things) - 1
        if link in ("", "and"):
            self._subject = new
            return
        pattern = _side_pattern(link)
        side = words.SIDES[pattern] if pattern else None
        if side:
            self.places.append(Relation(self._subject, side, new))
            verb = re.sub(rf" ?\b(?:{pattern})$", "", link)
            self._add_state(verb, self.things[self._subject])
        elif pattern is None and any(words.tag(word) not in ("IN", "TO", ".") for word in phrase.link):
            self._add_detail(phrase, is_setting=False, also=self.things[new])
        elif link != "with":
            self._skip(phrase.text)

    def _add_edge(self, edge: str, phrase: NounPhrase) -> None:
        """A place such as "on the left" is checked only against another thing's "on the right"."""
        if self._at_edge and self._at_edge[0] != self._subject:
            self.places.append(Relation(self._subject, _EDGES[edge], self._at_edge[0]))
            self.unchecked.remove(self._at_edge[1])
            self._at_edge = None
        else:
            self._at_edge = self._subject, phrase.text
            self.unchecked.append(phrase.text)

    def _add_colours(self, phrase: NounPhrase) -> None:
        last, colours = self.things[-1], tuple(filter(words.is_colour, phrase.body))
        is_denied = bool({"not", "nor", "or", "without", "isn't"} & set(phrase.link)) and (
            "or" not in phrase.link or last.not_colours
        )
        if is_denied:
            self.things[-1] = replace(last, not_colours=last.not_colours + colours)
        elif self._lists_things:
            self.things[-1] = replace(last, colours=last.colours + colours)
        else:
            self._skip(phrase.text)

    def _add_state(self, word: str, thing: Thing) -> bool:
        states = next((group for group in words.STATES if word in group), None)
        if states and len(self.details) < MAX_DETAILS:
            phrase, *rivals = (words.with_article(f"{state} {thing.name}") for state in sorted(states, key=word.__ne__))
            self.details.append(Attribute(f"the {thing.name} is {word}", phrase, tuple(rivals[:3])))
        return states is not None

    def _add_detail(self, phrase: NounPhrase, is_setting: bool, also: Thing | None = None) -> None:
        subject = self.things[self._subject]
        self._lists_things = also is not None
        if not phrase.body and self._add_state(phrase.link[-1] if phrase.link else "", subject):
            return
        is_direction = not phrase.body or {"left", "right", "not"} & {*phrase.link, *phrase.body}
        if is_direction or len(self.details) >= MAX_DETAILS:
            self._skip(phrase.text)
            return
        plain = words.with_article(subject.name)
        rival = f"{plain} and {words.with_article(also.name)}" if also else plain
        self.details.append(Attribute(phrase.text, f"{plain} {phrase.text}", (rival,), is_setting))

    def _add_setting_at_a_side(self, phrase: NounPhrase, scenery: Thing) -> None:
        """The embedder sees whether the scenery is there, but not where."""
        known = len(self.details)
        self._add_detail(phrase, is_setting=True)
        if len(self.details) > known:
            self.details[-1] = replace(self.details[-1], asked=scenery.name)
            self.unchecked.append(phrase.text)

    def _skip(self, text: str) -> None:
        self._lists_things = False
        if text not in ("and", "that", "on it", "in it"):
            self.unchecked.append(text)


def _side_pattern(link: str) -> str | None:
    return next((pattern for pattern in words.SIDES if re.search(rf"\b(?:{pattern})$", link)), None)


def _thing_in(phrase: NounPhrase) -> Thing:
    name, colours = _name_and_colours(phrase.body)
    head, of, rest = name.partition(" of ")
    *before, noun = head.split() or [""]
    one = words.singular(noun) if noun else noun
    number = next(filter(None, map(words.number_in, phrase.opening)), None)
    least, most = (number, number) if number else (1, 1 if one == noun and not of and phrase.opening else None)
    if number and "at least" in phrase.opening:
        most = None
    elif number and "at most" in phrase.opening:
        least = 1
    elif "no" in phrase.opening:
        least = most = 0
    name = " ".join([*before, one]) + of + rest
    is_counted = number is not None or not least
    return Thing(name, least or 0, most, is_counted, colours, is_scenery=one in words.SCENERY and not is_counted)


def _name_and_colours(body: list[str]) -> tuple[str, tuple[str, ...]]:
    """The last word is never a colour, as in "an orange", and neither is one that is part of a name."""
    text = " ".join(body)
    fixed = {
        word for name in words.NAMES_WITH_A_COLOUR if re.search(rf"\b{name}(?:e?s)?\b", text) for word in name.split()
    }
    name: list[str] = []
    colours: list[str] = []
    for word, following in zip(body, [*body[1:], "of"], strict=False):
        parts = word.replace("-and-", "-").removesuffix("-coloured").removesuffix("-colored").split("-")
        is_modifier = following != "of" and word not in fixed
        if (
            is_modifier
            and all(words.is_colour(part) or part in words.SHADES for part in parts)
            and words.is_colour(parts[-1])
        ):
            colours += filter(words.is_colour, parts)
        elif is_modifier and word in words.SHADES and words.is_colour(following):
            continue
        elif not (is_modifier and (word in ("and", ",", *words.SIZES) or any(word in group for group in words.STATES))):
            name.append(word)
    return " ".join(name), tuple(colours)
