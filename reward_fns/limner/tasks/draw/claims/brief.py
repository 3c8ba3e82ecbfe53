"""What a caption says of the picture as a whole: its writing, its background and its palette.

Each function gives what it found, and the caption without those words.
"""

import re

from . import words

_COLOUR = rf"(?:#(?:[0-9a-f]{{3}}){{1,2}}|{'|'.join(words.COLOURS)})\b"
_SHADED = rf"(?:(?:{'|'.join(words.SHADES)}) )?{_COLOUR}"
_COLOURS = rf"{_SHADED}(?:(?:,? and |, ?|/| & |-and-){_SHADED}){{0,5}}"
_ALONE = r"(?:^|(?<=[,.;:] ))"
_ENDS = r"(?=[,.;!]|$)"
_MEDIUM = (
    r"(?:photo\w*|silhouette|image|picture|icon|drawing|illustration|sketch|logo|design|style|line|outline|art"
    r"|representation)"
)
_SAYS = (
    r"(?:(?:that|which) )?(?:says?|saying|reads?|reading|labell?ed|titled|spell(?:s|ing))"
    r"|(?:with )?the (?:text|words?|letters?|number|name)"
)
_QUOTED = r"""["\u201c]([^"\u201c\u201d]{1,60})["\u201d]|['\u2018]([^'\u2018\u2019]{1,60})['\u2019](?!\w)"""
_FEW_WORDS = r"(?!(?i:an? |the ))([\w']+(?: [\w']+){0,3}?)(?=[,.;!]|$| in | on )"
_CAPITALS = r"([A-Z0-9]+(?: [A-Z0-9]+)*)\b"
_WRITING = re.compile(
    rf"(?i:(?:{_SAYS}|with|called|named):? )(?:{_QUOTED})"
    rf"|(?i:\b(?:that says|which says|that reads|saying):? ){_FEW_WORDS}"
    rf"|(?i:\b(?:labell?ed|(?:with )?the (?:text|words?|letters?|number)):? ){_CAPITALS}"
)
_AGAINST = r"\b(?:all )?(?:(?:set|shown|placed|centered|centred) )?(?:against|on|over) (?:an? )?"
_WITH_WHITE = r"\bwith (?:an? )?(?=(?:\w+ )?(?:white|transparent))"
"""After "with", any other colour may be that of a tile or a badge."""
_BACKGROUND = re.compile(
    rf"(?:{_AGAINST}|{_WITH_WHITE}|{_ALONE})(?:(?:plain|solid|pure|clean|simple|bright),? ){{0,2}}"
    rf"(transparent|{_SHADED}) (?:background|backdrop|bg)\b"
    r"|\b(?:with |and )?(?:no|without(?: an?y?)?) (background|backdrop|bg)\b"
)
_PALETTES = {
    "pastel": r"\b(?:in )?(?:soft )?pastel (?:colou?rs?|tones|shades|hues|(?:colou?r )?palette)\b"
    rf"|\bin pastels?{_ENDS}|{_ALONE}pastels?{_ENDS}|\bpastel(?:-colou?red)? (?={_MEDIUM}\b)",
    "greyscale": rf"\b(?:in )?gr[ae]y-?scale\b|\bblack[ -](?:and|&)[ -]white(?: (?={_MEDIUM}\b)|{_ALONE})"
    rf"|(?:\bin |{_ALONE})black[ -](?:and|&)[ -]white{_ENDS}",
    "monochrome": r"\b(?:in )?monochrom(?:e|atic)\b",
}
_NAMED_PALETTE = re.compile(
    rf"(?:\b(?:in|with|using) (?:an? )?)?\b({_COLOURS}) (?:colou?r )?(?:palette|scheme)\b"
    rf"|\b(?:palette(?: of|:)|colou?rs:|(?:using|use|in) only) ({_COLOURS}){_ENDS}"
    rf"|{_ALONE}(?:in )?(?:(?:shades|tones) of |only )({_COLOURS}){_ENDS}"
    rf"|{_ALONE}({_COLOURS}) (?:colou?rs|tones|only){_ENDS}"
)
_DENIAL = re.compile(r"\b(?:not?|non|without|avoid|never|than|instead of)[ -](?:\w+ ){0,2}$")


def writing_in(caption: str) -> tuple[tuple[str, ...], str]:
    """Takes the caption in its own letter case."""
    found = ["".join(match.groups("")).strip(" ,.") for match in _stated(_WRITING, caption)]
    return tuple(text for text in found if re.search(r"\w", text)), _WRITING.sub("", caption) if found else caption


def background_in(text: str) -> tuple[str | None, str]:
    found = {(match[1] or match[2]).split()[-1] for match in _stated(_BACKGROUND, text)}
    if len(found) != 1:
        return None, text
    (word,) = found
    return word if words.is_colour(word) else "none", _BACKGROUND.sub(",", text)


def palette_in(text: str) -> tuple[tuple[str, ...], str]:
    palette: list[str] = []
    for name, pattern in _PALETTES.items():
        if _stated(re.compile(pattern), text):
            palette.append(name)
            text = re.sub(pattern, "", text)
    for match in _stated(_NAMED_PALETTE, text):
        palette += re.findall(_COLOUR, match[0])
        text = text.replace(match[0], ",")
    return tuple(dict.fromkeys(palette)), text


def _stated(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The pattern's matches, or none if any of them is denied, as in "not in pastel colours"."""
    matches = list(pattern.finditer(text))
    return [] if any(_DENIAL.search(text[: match.start()].lower()) for match in matches) else matches
