"""Cutting a sentence into noun phrases, and the words that link them."""

import re
from dataclasses import dataclass, field

from . import words

_TOKEN = re.compile(r"#[0-9a-f]{3,6}\b|[^\W_]+(?:[-'\u2019][^\W_]+)*|[,;:()]")
_LINKS = ("IN", "TO", "CC", "WDT", "WP", "WRB", "MD", "PRP", "EX", ".")
_LINK_WORDS = ("is", "are", "not", "next", "atop", "underneath", "inside", "close", "hidden")


@dataclass
class NounPhrase:
    link: list[str]
    """The words since the phrase before, such as "sitting on"."""
    opening: list[str] = field(default_factory=list)
    """Articles and numbers."""
    body: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([*self.link, *self.opening, *self.body]).replace(" ,", ",").strip(", ")


def phrases_in(sentence: str) -> list[NounPhrase]:
    """The last one has no body if the sentence ends in a verb."""
    sides = "|".join(side for side in words.SIDES if " of" in side)
    pieces = re.split(rf"\b({sides}|at (?:least|most))\b", sentence)
    tokens = [token for at, piece in enumerate(pieces) for token in ([piece] if at % 2 else _TOKEN.findall(piece))]
    phrases = [NounPhrase([])]
    for word, following in zip(tokens, [*tokens[1:], "."], strict=False):
        phrase = phrases[-1]
        if _opens(word) and not (phrase.body and phrase.body[-1] == "of"):
            if phrase.body:
                phrases.append(phrase := NounPhrase([]))
            phrase.opening.append(word)
        elif _belongs(word, following, phrase, is_first=len(phrases) == 1):
            phrase.body.append(word)
        elif phrase.body or phrase.opening:
            phrases.append(NounPhrase([word]))
        else:
            phrase.link.append(word)
    return [phrase for phrase in phrases if phrase.text]


def _opens(word: str) -> bool:
    return word in (*words.ARTICLES, "no", "at least", "at most") or words.number_in(word) is not None


def _is_link(word: str) -> bool:
    return " " in word or word in _LINK_WORDS or (words.tag(word) in _LINKS and not words.is_colour(word))


def _is_adjective(word: str) -> bool:
    return words.is_colour(word) or words.tag(word) in ("JJ", "VBN", "RB")


def _belongs(word: str, following: str, phrase: NounPhrase, is_first: bool) -> bool:
    """Whether the word goes on with the noun phrase."""
    body, tag = phrase.body, words.tag(word)
    awaits_noun = not body or _is_adjective(body[-1]) or body[-1] in ("of", "and", ",", *words.ARTICLES)
    if word in ("and", ","):
        return bool(body) and awaits_noun and _is_adjective(following) and not _opens(following)
    if word == "of":
        return bool(body)
    if _is_link(word):
        return word == "can" and bool(body or phrase.opening)
    if not body:
        is_verb = tag.startswith(("VB", "RB")) or _opens(following)
        return bool(phrase.opening) or words.is_colour(word) or not is_verb or (is_first and not _opens(following))
    if (
        awaits_noun
        and not _opens(following)
        and not (tag == "VBG" and _is_link(following) and words.is_colour(body[-1]))
    ):
        return True
    return not _is_verb(word, following, phrase)


def _is_verb(word: str, following: str, phrase: NounPhrase) -> bool:
    """For a word that follows a noun."""
    tag = words.tag(word)
    if _opens(following) or tag in ("VBG", "VBN", "VBD", "RB") or (word in words.BARE_VERBS and following != "."):
        return True
    goes_on = not _is_link(following)
    if word.endswith("ing") and len(word) > 6 and goes_on:
        return True
    is_one = phrase.opening[:1] in (["a"], ["an"], ["one"]) and "of" not in phrase.body
    return word != words.singular(word) and not goes_on and (is_one or (tag == "VBZ" and phrase.opening == ["the"]))
