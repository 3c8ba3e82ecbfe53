"""Taking the SVG out of a reply, in time linear in the reply's length."""

import re

from limner.core import Rejected
from limner.replies import answer_of

_LANDMARK = re.compile(
    r"(?P<comment><!--)|(?P<fence>^[ \t]*+(?:```|~~~))|(?P<end></svg\s*+>)|(?P<start><svg(?=[\s>/]|\Z)[^<>]*+>?)",
    re.I | re.M,
)
_FIRST_CHILD = re.compile(r"\s*+(?:<|\Z)")
_HAS_CHILD = re.compile(r"<(?!svg\b)[a-z]", re.I)


def extract_svg(reply: str, truncated: bool = False) -> str:
    """The last whole `svg` element in a reply, or in the text of an SVG file.

    Thinking is ignored, and so is an empty element that follows one with content. `truncated` says that the host
    stopped generation; a drawing that was whole by then still counts. Raises `Rejected`.
    """
    answer = answer_of(reply)
    if "<!ENTITY" in answer:
        raise Rejected("not allowed: a DTD that defines entities", cause="not allowed")
    whole, unfinished = _elements(answer)
    if drawings := [element for element in whole if _HAS_CHILD.search(element)]:
        return drawings[-1]
    if unfinished:
        raise Rejected("truncated: the reply ends before </svg>", cause="truncated")
    if whole:
        return whole[-1]
    if truncated:
        raise Rejected("truncated: the token limit came before any drawing", cause="truncated")
    problem = "the answer has no <svg> element" if answer else "the answer is empty"
    raise Rejected(f"no drawing: {problem}", cause="no drawing")


def _elements(text: str) -> tuple[list[str], bool]:
    """The outermost `svg` elements that are closed, and whether the last one that began is not."""
    whole: list[str] = []
    unfinished = False
    depth = start = position = 0
    last_comment_end = text.rfind("-->")
    while found := _LANDMARK.search(text, position):
        position = found.end()
        if found["comment"] and depth and position <= last_comment_end:
            position = text.index("-->", position)
        elif found["fence"]:
            depth = 0
        elif found["end"] and depth:
            depth -= 1
            if not depth:
                whole.append(text[start:position])
                unfinished = False
        elif found["start"] and not found["start"].endswith("/>"):
            if depth:
                depth += 1
            elif not _only_mentioned(found):
                depth, start, unfinished = 1, found.start(), True
    return whole, unfinished


def _only_mentioned(tag: re.Match[str]) -> bool:
    """Whether a start tag is part of a sentence: between backticks, or with no attribute and no element after it."""
    text, (start, end) = tag.string, tag.span()
    quoted = text[start - 1 : start] == text[end : end + 1] == "`"
    return quoted or not ("=" in tag[0] or _FIRST_CHILD.match(text, end))
