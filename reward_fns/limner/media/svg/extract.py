"""Taking the SVG out of a reply, in time linear in the reply's length."""

import html
import re

from limner.core import Rejected
from limner.replies import answer_of

MAX_FROM_ENTITIES = 200_000

_PLAIN_ENTITY = re.compile(r"""<!ENTITY\s++([\w.-]++)\s++("[^"<&]*+"|'[^'<&]*+')\s*+>""")
_ENTITY = re.compile(r"&([\w.-]++);")
_PREFIXED_ROOT = re.compile(r"<(\w++):svg\s[^<>]*+>")
_LANDMARK = re.compile(
    r"(?P<comment><!--)|(?P<fence>^[ \t]*+(?:```|~~~))|(?P<end></svg\s*+>)|(?P<start><svg(?=[\s>/]|\Z)[^<>]*+>?)",
    re.I | re.M,
)
_FIRST_CHILD = re.compile(r"\s*+(?:<|\Z)")
_HAS_CHILD = re.compile(r"<(?!svg\b)[a-z]", re.I)
_OWN_CHILD = re.compile(r"\s*+<(?!svg\b[^<>]*xmlns)", re.I)
_MORE_PROSE = re.compile(r"[ \t]*+[^\s<]")
_LEFT_OUT = re.compile(
    r"<!--[^>]{0,80}?(?:\.\.\.|\u2026|\b(?:rest of|existing|as before|unchanged)\b)|>\s*+\.\.\.\s*+<", re.I
)
_JSON_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|([nrt])|(["'/\\]))""")
_PAGE_STYLE = re.compile(r"(?:<style[^<>]*+>|^```css\s)([^<`]*+)(?:</style|```)", re.I | re.M)
_OUTSIDE_FILE = re.compile(
    r"""@import\s*+(?:url\([^()]*+\)|"[^"]*+"|'[^']*+')?[^;\n]*+;?|url\(\s*+["']?+(?!#)[^()]*+\)"""
)
_AROUND_DRAWING = re.compile(
    r"(?<=[{},])\s*+(?:[\w.#-]++[\s>]++){1,4}?(?=svg\b)|(?<=[},])\s*+(?:html|body)\s++(?=[\w.#])"
)


def extract_svg(reply: str, truncated: bool = False) -> str:
    """The last whole `svg` element in a reply, or in the text of an SVG file.

    Thinking is ignored, and so is a later snippet. The styles of a page around it are moved into it.
    `truncated` says that the host stopped generation; a drawing that was whole by then still counts. Raises `Rejected`.
    """
    answer = _without_prefix(_without_entities(_unescaped(answer_of(reply))))
    whole, unfinished = _elements(answer)
    drawings = [element for element in whole if _HAS_CHILD.search(element)]
    if drawings:
        return _with_page_styles(_last_full(drawings), answer, whole)
    if unfinished:
        raise Rejected("truncated: the reply ends before </svg>", cause="truncated")
    if whole:
        return whole[-1]
    if truncated:
        raise Rejected("truncated: the token limit came before any drawing", cause="truncated")
    problem = "the answer has no <svg> element" if answer else "the answer is empty"
    raise Rejected(f"no drawing: {problem}", cause="no drawing")


def _unescaped(answer: str) -> str:
    """A drawing inside a JSON string, or in escaped HTML, as plain text."""
    if re.search(r"""<svg\b[^<>]{0,200}=\\["']|\\u003csvg""", answer, re.I):
        return _JSON_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[3] or "\n", answer)
    if "&lt;svg" in answer and "</svg" not in answer:
        return html.unescape(answer)
    return answer


def _without_entities(answer: str) -> str:
    """Illustrator names its namespaces and styles with entities. Only such plain text is put in their place."""
    defined = _PLAIN_ENTITY.findall(answer)
    if len(defined) < answer.count("<!ENTITY"):
        raise Rejected("not allowed: an entity that is more than a short text", cause="not allowed")
    values = {name: quoted[1:-1] for name, quoted in defined}
    if sum(len(values.get(name, "")) for name in _ENTITY.findall(answer)) > MAX_FROM_ENTITIES:
        raise Rejected(f"over budget: entities of more than {MAX_FROM_ENTITIES:,} characters", cause="over budget")
    return _ENTITY.sub(lambda found: values.get(found[1], found[0]), answer)


def _without_prefix(answer: str) -> str:
    """XML libraries write `<ns0:svg xmlns:ns0=...>`."""
    if not (root := _PREFIXED_ROOT.search(answer)):
        return answer
    if " xmlns=" not in root[0]:
        answer = answer.replace(f"xmlns:{root[1]}=", "xmlns=")
    return answer.replace(f"<{root[1]}:", "<").replace(f"</{root[1]}:", "</")


def _last_full(drawings: list[str]) -> str:
    """A snippet has fewer elements than the drawing before it and says what it leaves out, or it has far fewer."""
    chosen = drawings[0]
    before = len(_HAS_CHILD.findall(chosen))
    for later in drawings[1:]:
        elements = len(_HAS_CHILD.findall(later))
        is_snippet = elements < before and (_LEFT_OUT.search(later) or 3 * elements <= before)
        if not is_snippet:
            chosen, before = later, elements
    return chosen


def _with_page_styles(drawing: str, answer: str, elements: list[str]) -> str:
    """The page's fonts and pictures are dropped, and so are the parts of selectors that name its own elements."""
    start = answer.rindex(drawing)
    page = answer[:start] + answer[start + len(drawing) :]
    others = "".join(element for element in elements if element is not drawing)
    sheets = [sheet for sheet in _PAGE_STYLE.findall(page)[-8:] if sheet not in others]
    if not sheets:
        return drawing
    styles = _AROUND_DRAWING.sub("", "}" + _OUTSIDE_FILE.sub("", "\n".join(sheets)))[1:]
    opening, _, rest = drawing.partition(">")
    return f"{opening}><style>{html.escape(styles, quote=False)}</style>{rest}"


def _elements(text: str) -> tuple[list[str], bool]:
    """The outermost `svg` elements that are closed, and whether the last one that began is not."""
    whole: list[str] = []
    unfinished = in_sentence = False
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
            if depth and not in_sentence:
                depth += 1
            elif not _only_mentioned(found):
                depth, start, unfinished = 1, found.start(), True
                in_sentence = not _OWN_CHILD.match(text, position) and _in_a_sentence(found)
    return whole, unfinished


def _in_a_sentence(tag: re.Match[str]) -> bool:
    """Whether words stand on the tag's line. It then gives way to the next start tag."""
    before = tag.string[max(0, tag.start() - 80) : tag.start()].rpartition("\n")[2]
    return bool(before.strip() or _MORE_PROSE.match(tag.string, tag.end()))


def _only_mentioned(tag: re.Match[str]) -> bool:
    """Whether a start tag is part of a sentence: between backticks, or with no attribute and no element after it."""
    text, (start, end) = tag.string, tag.span()
    quoted = text[start - 1 : start] == text[end : end + 1] == "`"
    return quoted or not ("=" in tag[0] or _FIRST_CHILD.match(text, end))
