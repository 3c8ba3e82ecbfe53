"""Cutting a sentence into noun phrases and the words that link them, and reading one phrase as a thing."""

import re
from dataclasses import dataclass, field

from . import words
from .types import MAX_COUNT, Thing

_FIXED_LINKS = "|".join([*(side for side in words.SIDES if " of" in side), "in front of|instead of|rather than"])
_TOKEN = re.compile(
    rf"\b(?:{_FIXED_LINKS}|at (?:least|most)|up to|(?:more|fewer) than)\b"
    r"|#[0-9a-f]{3,6}\b|\d+(?:[,:.]\d+)+|[^\W_]+(?:[-'\u2019][^\W_]+)*|[,()/]"
)
_LINK_TAGS = ("IN", "TO", "CC", "WDT", "WP", "WRB", "MD", "PRP", "EX", ".")
_LINK_WORDS = words.listed(
    "is, are, isn't, not, just, only, has, have, near, inside, outside, hidden, atop, underneath"
)
_JOINS = ("and", ",", "or")


@dataclass
class Phrase:
    link: list[str]
    """The words since the phrase before, such as "sitting on"."""
    opening: list[str] = field(default_factory=list)
    """Articles and a number."""
    body: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([*self.link, *self.opening, *self.body]).replace(" ,", ",").strip(", ")

    @property
    def only_colours(self) -> tuple[str, ...]:
        """Its colours, if it has no other word."""
        is_plain = all(words.is_colour(word) or word in ("and", ",", *words.SHADES) for word in self.body)
        return tuple(filter(words.is_colour, self.body)) if is_plain else ()


def phrases_in(sentence: str) -> list[Phrase]:
    """The last one has no body if the sentence ends in a verb."""
    tokens = _TOKEN.findall(sentence)
    phrases = [Phrase([])]
    for word, following in zip(tokens, [*tokens[1:], "."], strict=False):
        phrase = phrases[-1]
        describes = words.number_in(word) and phrase.opening[-1:] in (["a"], ["an"])  # "a 3 tier cake"
        if _opens(word) and not describes and not (phrase.body and phrase.body[-1] == "of"):
            if phrase.body:
                phrases.append(phrase := Phrase([]))
            phrase.opening.append(word)
        elif _belongs(word, following, phrase):
            phrase.body.append(word)
        elif phrase.body or phrase.opening:
            phrases.append(Phrase([word]))
        else:
            phrase.link.append(word)
    return [phrase for phrase in phrases if phrase.text]


def thing_in(phrase: Phrase, trusts_every_colour: bool) -> Thing | None:
    """None unless the phrase surely names something that can be drawn."""
    before, of, after = " ".join(phrase.body).partition(" of ")
    *modifiers, head = before.split() or ["one"]
    count = next(filter(None, map(words.number_in, phrase.opening)), None)
    if of and head in words.GROUPS:
        thing = thing_in(phrases_in(after)[0], trusts_every_colour)
        is_pair = head == "pair" and not count and after.split()[-1] not in words.ALWAYS_PLURAL
        return thing and thing.model_copy(update={"count": 2 if is_pair else None if count else thing.count})
    if "dozen" in phrase.opening:
        count = 12 if phrase.opening == ["a", "dozen"] else None
    if head in words.EMBLEMS and modifiers and not of and len(modifiers[-1]) > 1 and not _is_adjective(modifiers[-1]):
        head = modifiers.pop()
    is_glass = head == "glasses" and (of or count)
    noun = head if head in words.ALWAYS_PLURAL and not is_glass else words.singular(head)
    is_plural, is_one = noun != head, bool(set(phrase.opening) & set(words.ONE)) and not count
    is_noun = words.can_be_noun(head)
    is_bare_colour = words.is_colour(head) and head not in words.ALSO_NOUNS
    if noun in (*words.ABSTRACT, *words.EMBLEMS) or is_bare_colour or not is_noun or (is_one and is_plural):
        return None
    can_be_many = is_plural or noun.endswith((*words.SAME_IN_PLURAL, *words.ALWAYS_PLURAL))
    if count and (count > MAX_COUNT or (count > 1 and not can_be_many) or set(modifiers[:1]) & set(words.MEASURES)):
        count = None
    kept, colours = _without_colours(modifiers, head, trusts_every_colour)
    name = " ".join([*kept, noun]) + of + after
    is_scenery = noun in words.SCENERY
    count = None if is_scenery else count or (1 if is_one else None)
    return Thing(name=name, count=count, colours=colours, separate=not is_scenery) if len(name) <= 60 else None


def _without_colours(modifiers: list[str], head: str, trusts_every_colour: bool) -> tuple[list[str], tuple[str, ...]]:
    """A colour that is part of a name, as in "red panda" or "black eyed pea", stays in the name."""
    kept: list[str] = []
    colours: list[str] = []
    for word, following in zip(modifiers, [*modifiers[1:], head], strict=False):
        parts = re.sub("-colou?red$", "", word).replace("-and-", "-").split("-")
        is_in_name = f"{word} {words.singular(following)}" in words.NAMES_WITH_A_COLOUR
        is_in_name |= f"{' '.join(kept[-1:])} {word}" in words.NAMES_WITH_A_COLOUR
        is_in_name |= following in words.COLOURED_FEATURES or following.endswith("'s")
        if word in ("and", ",", *words.SIZES) or (word in words.SHADES and words.is_colour(following)):
            continue
        is_noun = words.tag(word) == "NN" and not word.endswith("'s") and following not in words.ALSO_THINGS
        if (is_noun or words.is_colour(word)) and words.is_colour(following) and following != head:
            continue  # "navy blue", "forest green"
        is_sure = trusts_every_colour or parts[-1] not in words.ALSO_THINGS
        if words.is_colour(parts[-1]) and is_sure and not is_in_name and parts[0] != "non":
            colours += filter(words.is_colour, parts) if "-and-" in word else parts[-1:]
        else:
            kept.append(word)
    if "or" in kept:
        return [], ()
    return kept, tuple(dict.fromkeys(colours))


def _opens(word: str) -> bool:
    return word in (*words.ARTICLES, "dozen") or words.number_in(word) is not None


def _is_link(word: str) -> bool:
    return " " in word or word in _LINK_WORDS or (words.tag(word) in _LINK_TAGS and not words.is_colour(word))


def _is_adjective(word: str) -> bool:
    return words.is_colour(word) or word in words.SHADES or words.tag(word) in ("JJ", "VBN", "RB", "CD")


def _belongs(word: str, following: str, phrase: Phrase) -> bool:
    """Whether the word goes on with the noun phrase."""
    body = phrase.body
    awaits_noun = not body or _is_adjective(body[-1]) or body[-1] in ("of", *_JOINS, *words.ARTICLES)
    if word in _JOINS:
        return bool(body) and awaits_noun and _is_adjective(following) and not _opens(following)
    if word == "of":
        return bool(body)
    if _is_link(word):
        return word == "can" and bool(body or phrase.opening)
    if not body:
        is_verb = words.tag(word).startswith(("VB", "RB")) or _opens(following)
        return bool(phrase.opening) or words.is_colour(word) or not is_verb or phrase.link[-1:] == ["without"]
    if word in words.BARE_VERBS and _is_link(following) and following != ".":
        return False
    if (
        awaits_noun
        and not _opens(following)
        and (words.tag(word) != "VBG" or following == "can" or not _is_link(following))
    ):
        return True
    return not _is_verb(word, following, phrase)


def _is_verb(word: str, following: str, phrase: Phrase) -> bool:
    """For a word that follows a noun."""
    tag, is_last = words.tag(word), _is_link(following)
    if _opens(following) or tag in ("VBG", "VBN", "VBD", "RB"):
        return True
    if word.endswith("ing") and len(word) > 6 and not is_last:
        return word not in ("parking", "shopping", "wedding", "building")
    if word == words.singular(word) or word in words.ALWAYS_PLURAL or "of" in phrase.body:
        return False
    is_one = phrase.opening in (["a"], ["an"], ["one"])
    starts_compound = not is_last and words.tag(following) == "NN" and tag == "NNS"  # "sports car"
    return (is_one and not starts_compound) or (tag == "VBZ" and phrase.opening == ["the"])
