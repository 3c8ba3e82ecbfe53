"""From an English caption to what it states outright. Whatever is not sure is left unchecked."""

import re
from functools import lru_cache

from . import words
from .brief import background_in, palette_in, writing_in
from .phrases import Phrase, phrases_in, thing_in
from .types import MAX_THINGS, Claims, Place, Thing

SHORT_CAPTION = 18
"""Words. Of a longer caption only the first sentence that names something is read, and only its coloured parts."""

_MEDIA = (
    "photo|photograph|picture|image|drawing|illustration|painting|sketch|svg|icon|render|rendering|cartoon|art|emoji"
    "|view|close[- ]?up|portrait|graphic|outline|silhouette|representation|depiction|scene"
)
_REQUEST = re.compile(
    r"(?:(?:please|can you|could you|i want|i need|i would like|i'd like) )*"
    r"(?:(?:draw|create|generate|make|produce|render|depict|illustrate)(?: me)?:? "
    r"|(?:paint|sketch|design|show)(?: me)? (?=an? |the |\d|two |three )|there (?:is|are) "
    rf"|(?:the|this|an?) (?:{_MEDIA}) (?:shows|features|contains|depicts|displays|is|consists of) )?"
)
_FRAME = re.compile(rf"(?:(?:an?|the) )?((?:[\w'-]+,? ){{0,5}}?)(?:{_MEDIA}) (?:of|showing|depicting) ")
_COLOUR = "|".join(words.COLOURS)
_SIDE = "|".join(words.SIDES)
_ONE_PHRASE = r"((?:(?!\b(?:and|with|on|of)\b)[^,])+?)"
_EDGES = {"left": "left of", "right": "right of", "top": "above", "bottom": "below"}
_OPPOSITE_EDGES = ({"left", "right"}, {"top", "bottom"})
_EDGE = r"(?:on|at|to) (?:the )?(left|right|top|bottom)(?: side)?"
_EDGES_AFTER = re.compile(rf"{_ONE_PHRASE}(?: is)? {_EDGE}(?:,? and |,? with |, ){_ONE_PHRASE}(?: is)? {_EDGE}(?=,|$)")
_EDGES_BEFORE = re.compile(rf"{_EDGE}(?:,| is)? {_ONE_PHRASE}(?:,? and |, ){_EDGE}(?:,| is)? {_ONE_PHRASE}(?=,|$)")
_PLACE_FIRST = re.compile(rf"({_SIDE}) {_ONE_PHRASE}(?:, | (?:there )?(?:is|are|sits|stands|lies) )([^,]+)")
_WITHOUT = re.compile(r"\b(?:without|instead of|rather than|^(?:(?:but|and) )?not)$")
_UNSURE_NUMBER = re.compile(r"\b(?:at least|at most|up to|than|about|around|or|to|number)$")
_DENIES = re.compile(r"\b(?:not|never|neither|nor)\b|n't\b")


@lru_cache(maxsize=4096)
def parse(caption: str) -> Claims:
    writing, text = writing_in(caption)
    background, text = background_in(text.lower())
    palette, text = palette_in(text)
    text = re.sub(r" [&+] ", " and ", re.sub(r"\b(mr|mrs|dr|st)\.", r"\1", text))
    text = re.sub(rf"\bnon-({_COLOUR}) (\w+)", r"\2 that is not \1", text)
    reader = _Reader(text)
    for sentence in re.split(r"[.!?;:](?: |$)", " ".join(text.split())):
        reader.read(sentence.strip(" ,"))
    return Claims(
        things=tuple(reader.things),
        places=tuple(reader.places),
        background=background,
        palette=palette,
        writing=writing,
        unchecked=tuple(reader.unchecked),
    )


def _in_plain_order(sentence: str) -> str:
    """Turns "above a house, a sun" into "a sun above a house", and so on."""
    if found := _EDGES_AFTER.match(sentence):
        thing, edge, other, other_edge = found.groups()
    elif found := _EDGES_BEFORE.match(sentence):
        edge, thing, other_edge, other = found.groups()
    else:
        found = _PLACE_FIRST.match(sentence)
        return f"{found[3]} {found[1]} {found[2]}{sentence[found.end() :]}" if found else sentence
    is_sure = {edge, other_edge} in _OPPOSITE_EDGES
    return f"{thing} {_EDGES[edge]} {other}{sentence[found.end() :]}" if is_sure else sentence


class _Reader:
    """Takes a caption's sentences in order."""

    def __init__(self, text: str) -> None:
        self.things: list[Thing] = []
        self.places: list[Place] = []
        self.unchecked: list[str] = []
        self._is_short = len(text.split()) <= SHORT_CAPTION
        self._trusts_every_colour = len(re.findall(rf"\b(?:an?|\d) (?:\w+ )?(?:{_COLOUR}) (?!and )", text)) > 1
        self._subject: int | None = None
        """The thing that the next words are said of. None once that is in doubt."""
        self._has_begun = False
        """Whether the sentence has got past any opening, such as "in a forest", to what it is about."""
        self._in_details = False
        """Whether the sentence has gone on from its things to their parts and settings."""

    def read(self, sentence: str) -> None:
        sentence, frame_colours = self._without_frames(sentence)
        if self.things and not self._is_short:
            self.unchecked.append(sentence)  # It goes on about the things that were named, or about their parts.
            return
        phrases, first = phrases_in(_in_plain_order(sentence)), len(self.things)
        is_about_first = sentence.startswith("it ") and first == 1
        self._subject, self._has_begun, self._in_details = (0 if is_about_first else None), is_about_first, False
        for number, (phrase, following) in enumerate(zip(phrases, [*phrases[1:], Phrase([])], strict=False)):
            if _leaves_the_picture(phrase, following, self._has_begun) and not self._denies(phrase):
                self.unchecked.append(" ".join(each.text for each in phrases[number:]))
                break
            link, places = _link(phrase), len(self.places)
            is_listed = link in ("", "and", "but") or (link in ("is", "are") and not self._has_begun)
            if not self._read(phrase, following, is_listed):
                self.unchecked.append(phrase.text)
                self._subject = None
            elif number == 0 and frame_colours and self._subject == first and not self.things[first].colours:
                self._change(first, colours=frame_colours)
            is_about_things = is_listed or len(self.places) > places or phrase.only_colours
            self._in_details |= self._has_begun and not is_about_things
            self._has_begun |= is_listed

    def _without_frames(self, sentence: str) -> tuple[str, tuple[str, ...]]:
        """Takes off openings such as "the image shows" and "a black outline of", and gives the colours in them."""
        sentence = _REQUEST.sub("", sentence, count=1)
        colours: tuple[str, ...] = ()
        while (frame := _FRAME.match(sentence)) and not re.search(r"\b(?:an?|the|with|and a|of)\b", frame[1]):
            described = re.findall(r"[\w-]+", frame[1])
            colours += tuple(word for word in described if words.is_colour(word) and word not in words.ALSO_THINGS)
            self.unchecked += [frame[0].strip()] if described else []
            sentence = sentence[frame.end() :]
        return sentence, colours

    def _read(self, phrase: Phrase, following: Phrase, is_listed: bool) -> bool:
        """Whether the phrase made a claim."""
        link = _link(phrase)
        if phrase.only_colours and not phrase.opening:
            return self._add_colours(phrase, link)
        thing = thing_in(_with_noun_of(following, phrase), self._trusts_every_colour)
        if thing is None or len(self.things) >= MAX_THINGS:
            return False
        if self._denies(phrase):
            is_slogan = not self.things and not {"just", "only"} & set(following.link)  # "No smoking sign"
            return not is_slogan and words.is_english(thing.name.split()[-1]) and self._add_absent(thing)
        side = _side(link, thing)
        if "or" in following.link[:2] or (_DENIES.search(link) and not side):
            return False
        if not self._is_introduced(thing, phrase, following, bool(side)):
            return False
        if _UNSURE_NUMBER.search(link) and not side:
            thing = thing.model_copy(update={"count": None})
        if is_listed and not self._in_details:
            self._subject = self._add(thing, phrase)
            return True
        subject, self._subject = self._subject, None
        if side and subject is not None and self.things[subject].separate and thing.separate:
            other = self._add(thing, phrase)
            if other != subject and self.things[other].separate:
                self.places.append(Place(thing=subject, side=side, other=other, negated=bool(_DENIES.search(link))))
            return True
        return self._add_part(thing, phrase)

    def _is_introduced(self, thing: Thing, phrase: Phrase, following: Phrase, is_placed: bool) -> bool:
        """Without "a" or a number, words may be a list of tags, a style, or a part of something named before."""
        next_link = _link(following)
        is_placed |= bool(words.side_in(next_link)) and not self.things
        is_coloured = bool(thing.colours or (following.only_colours and next_link in ("is", "are")))
        if not phrase.opening:
            ends_cleanly = not following.link or words.tag(following.link[0]) in ("IN", "CC", ".") or is_placed
            return (is_coloured or is_placed) and ends_cleanly and len(thing.name.split()) <= 2
        if thing.count or phrase.opening[0] in words.ONE:
            return True
        return is_coloured or is_placed or not self._has_begun or self._known(thing) is not None

    def _add(self, thing: Thing, phrase: Phrase) -> int:
        """Its position among the things. After "the" it may be one that was named before."""
        known = self._known(thing) if phrase.opening == ["the"] else None
        if known is None:
            self.things.append(thing)
        return len(self.things) - 1 if known is None else known

    def _add_part(self, thing: Thing, phrase: Phrase) -> bool:
        """A part, a held thing or a setting. Of its relation to the other things, nothing is claimed."""
        if (known := self._known(thing)) is not None and phrase.opening != ["the"]:
            self._change(known, count=None)  # "Two squares, and a square below" has more than two.
        if not (self._is_short or thing.colours):
            return False
        self._add(thing.model_copy(update={"separate": False, "count": None}), phrase)
        if _link(phrase) not in ("", "and", "with", "has") or (thing.count or 1) > 1:
            self.unchecked.append(phrase.text)
        return True

    def _add_absent(self, thing: Thing) -> bool:
        """In "a red apple, not a green apple" only the colour is denied."""
        known = self._known(thing)
        if known is None:
            self.things.append(Thing(name=" ".join([*thing.colours, thing.name]), count=0))
        elif thing.colours:
            self._change(known, not_colours=thing.colours)
        self._subject = None
        return known is None or bool(thing.colours)

    def _add_colours(self, phrase: Phrase, link: str) -> bool:
        """For "the cat is black" and "a car that is not red"."""
        if self._subject is None:
            return False
        if re.fullmatch(r"(?:(?:but|and) )?(?:(?:is|are) )?not|isn't", link):
            self._change(self._subject, not_colours=phrase.only_colours)
        elif link in ("is", "are", "colored", "coloured", "painted"):
            self._change(self._subject, colours=phrase.only_colours)
        else:
            return False
        return True

    def _denies(self, phrase: Phrase) -> bool:
        link = _link(phrase)
        continues_denial = link in ("or", "nor") and bool(self.things) and not self.things[-1].is_wanted
        return phrase.opening == ["no"] or bool(_WITHOUT.search(link)) or continues_denial

    def _known(self, thing: Thing) -> int | None:
        """The one wanted thing with the same last word."""
        noun = thing.name.rpartition(" ")[2]
        alike = [n for n, each in enumerate(self.things) if each.is_wanted and each.name.rpartition(" ")[2] == noun]
        return alike[0] if len(alike) == 1 else None

    def _change(self, index: int, **fields: object) -> None:
        self.things[index] = self.things[index].model_copy(update=fields)


def _with_noun_of(following: Phrase, phrase: Phrase) -> Phrase:
    """In "a red and a blue ball", the first phrase takes the second's noun."""
    noun = [word for word in following.body if not words.is_colour(word)]
    is_pair = phrase.only_colours and following.link == ["and"] and 0 < len(noun) < len(following.body)
    if not is_pair or phrase.body[-1] in words.ALSO_NOUNS:
        return phrase
    if set(phrase.opening) <= {"a", "an", "one"}:
        noun[-1] = words.singular(noun[-1])
    return Phrase(phrase.link, phrase.opening, [*phrase.body, *noun])


def _side(link: str, other: Thing) -> words.Side | None:
    is_support = other.name.rpartition(" ")[2] in words.SUPPORTS
    rests = re.search(rf"\b(?:{words.RESTS}) on$", link) or (link in ("on", "is on", "are on") and is_support)
    return "on" if rests else words.side_in(link)


def _link(phrase: Phrase) -> str:
    return " ".join(word for word in phrase.link if word not in (",", "that", "which", "it", "just", "only", "exactly"))


def _leaves_the_picture(phrase: Phrase, following: Phrase, has_begun: bool) -> bool:
    """Whether the sentence turns here to what the picture means, is like or is for."""
    after_comma = has_begun and phrase.link[:1] == [","]
    is_remark = after_comma and re.search(r"ing$", _link(phrase)) and not re.search(words.SHOWS, _link(phrase))
    renames = after_comma and not _link(phrase) and following.link[:1] in (["that"], ["which"])  # ", a charm that"
    return bool(is_remark or renames or re.search(words.NOT_SHOWN, _link_before_side(phrase), re.X))


def _link_before_side(phrase: Phrase) -> str:
    return re.sub(
        rf"(?:{_SIDE}|in front of|hidden by|outside of|inside of|up to|(?:more|fewer) than)$", "", _link(phrase)
    )
