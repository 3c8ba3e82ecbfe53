"""Markdown code fences, as models really write them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

_FENCE = re.compile(r"`{3,}+|~{3,}+")
_TAG = re.compile(r"[ \t]*+([\w.+#-]*+)")
_TITLE = re.compile(r""":\S{1,80}+$|[ \t]++(?:\w++=["'][^\n]{0,80}["']|[\w./-]++|\{[\d, -]++\})$""", re.M)


class Fenced(NamedTuple):
    language: str
    code: str
    closed: bool
    unended: bool
    """It runs to the end of the text."""


def fenced_blocks(text: str, languages: Collection[str], code_start: re.Pattern[str]) -> Iterator[Fenced]:
    """Each fenced block, in order.

    A fence that names one of `languages` always opens a block, even if the one before was never closed. `code_start`
    matches where code begins, which may be on the fence's own line.
    """
    opening, language, start = "", "", 0
    for fence in _FENCE.finditer(text):
        tag = _TAG.match(text, fence.end())
        assert tag
        name = tag[1].lower()
        ends_line = text[tag.end() : tag.end() + 80].split("\n")[0].strip() == ""
        before = text[max(0, fence.start() - 80) : fence.start()].rsplit("\n", 1)[-1].strip()
        expected = name in languages
        if opening:
            closes = not before or (before.endswith(("}", ";", ")")) and "//" not in before)
            if not (closes and fence[0].startswith(opening)):
                continue
            yield Fenced(language, text[start : fence.start()], not expected, False)
            opening = ""
            if not expected:
                continue
        if ends_line or not before or (expected and code_start.match(text, tag.end() + 1)):
            opening, language, start = fence[0], name, tag.end()
            if code_start.match(text, tag.start(1)):
                start = tag.start(1)
            elif title := _TITLE.match(text, start):
                start = title.end()
    if opening:
        yield Fenced(language, text[start:], False, True)
