"""Taking the sketch out of a reply, in time linear in the reply's length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from limner.core import Rejected
from limner.media.p5.script import CODE_START, read_script
from limner.replies import MAX_REPLY, fenced_blocks, split_answer

_SCRIPT = re.compile(r"<script\b[^<>]*+>(.*?)(</script\s*+>|\Z)", re.I | re.S)
_ENTRY = re.compile(r"\bfunction\s++setup\s*+\(|\bsetup\s*+=\s*+(?:async\b|function\b|\(|\w++\s*+[=;])")
_LOOSE_ENTRY = re.compile(r"\bfunction\s++draw\s*+\(|\bcreateCanvas\s*+\(")
_DRAWS = re.compile(
    r"\b(?:ellipse|circle|rect|square|line|flowLine|arc|point|triangle|quad|bezier|curve|spline|polygon|endShape|image"
    r"|updatePixels|box|sphere)\s*+\("
)
_DECLARED = re.compile(r"\b(?:function|class|const|let|var)\s++([\w$]++)")
_TOP_DECLARED = re.compile(r"^(?:async )?(?:function|class|const|let|var) ++([\w$]++)", re.M)
_LEFT_OUT = re.compile(
    r"(?://|/\*)[^\n]{0,80}?"
    r"(?:\.\.\.|\u2026|\b(?:as (?:above|before)|rest of|unchanged|existing|previous|remain|same)\b)"
    r"|^[ \t]*+(?:\.\.\.|\u2026)[ \t]*+$",
    re.I | re.M,
)
_JAVASCRIPT = {"js", "javascript", "p5", "p5js", "p5.js", "jsx", "mjs"}
_OTHER_LANGUAGES = {"python", "py", "bash", "sh", "shell", "console", "css", "json", "yaml", "diff", "glsl"}


@dataclass(frozen=True)
class _Block:
    code: str
    whole: bool


def extract_sketch(reply: str, truncated: bool = False) -> str:
    """The sketch in a model's reply, or in the text of a plain script.

    Thinking is ignored. Of several sketches the last whole one that draws is taken, with any helpers that it needs from
    other blocks. `truncated` says that the trainer stopped generation; a sketch that was whole by then still counts.
    Raises `Rejected`.
    """
    if len(reply) > MAX_REPLY:
        raise Rejected(
            f"no sketch: the reply is longer than the limit of {MAX_REPLY:,} characters", cause="over budget"
        )
    text = reply.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if CODE_START.match(text.lstrip()):
        # Fences and tags mean nothing inside a plain script's strings and comments.
        end, whole = read_script(text, 0, truncated)
        if whole and end == len(text) and _sketches([_Block(text, whole)]):
            return text

    answer, still_thinking = split_answer(text)
    blocks = _blocks(answer, truncated)
    sketches = _sketches(blocks)
    finished = [block for block in sketches if block.whole]
    drawing = [block for block in finished if _DRAWS.search(block.code)]
    cut = any(not block.whole for block in blocks[-1:] + sketches[-1:])
    if drawing or (finished and not cut):
        return _with_helpers(_last_in_full(drawing or finished), blocks)
    if cut:
        raise Rejected("truncated: the reply ends in the middle of its code", cause="truncated")
    if still_thinking:
        raise Rejected("truncated: the reply ends while still thinking", cause="truncated")
    if truncated:
        raise Rejected("truncated: the token limit came before any sketch", cause="truncated")
    problem = "nothing in the answer defines setup()" if answer.strip() else "the answer is empty"
    raise Rejected(f"no sketch: {problem}", cause="no drawing")


def _blocks(text: str, truncated: bool) -> list[_Block]:
    """Every stretch of code. Unfenced code counts only if no fence holds a sketch."""
    fenced = []
    for code, closed in _fenced(text):
        if code.lstrip().startswith("<"):
            fenced += _scripts(code)
        else:
            fenced.append(_Block(code, closed or (bool(code.strip()) and read_script(code, 0, True)[1])))
    if _sketches(fenced):
        return fenced
    loose = _scripts(text) or list(_unfenced(text, truncated))
    return loose if _sketches(loose) or not fenced else fenced


def _fenced(text: str) -> Iterator[tuple[str, bool]]:
    """Each fenced block that may be JavaScript, and whether its fence was closed."""
    for language, code, closed, unended in fenced_blocks(text, _JAVASCRIPT, CODE_START):
        if language not in _OTHER_LANGUAGES:
            # A fence that is never closed may run on into prose.
            yield code[: read_script(code, 0, True)[0]] if unended and _ENTRY.search(code) else code, closed


def _scripts(page: str) -> list[_Block]:
    """The inline scripts of an HTML page, as one block."""
    scripts = _SCRIPT.findall(page)
    code = "\n".join(body for body, _ in scripts)
    return [_Block(code, bool(scripts[-1][1]))] if code.strip() else []


def _unfenced(text: str, truncated: bool) -> Iterator[_Block]:
    end = 0
    for line in re.finditer(r"^[ \t]*+(?=\S)|: (?=function setup)", text, re.M):
        if line.end() >= end and CODE_START.match(text, line.end()):
            end, whole = read_script(text, line.end(), truncated)
            yield _Block(text[line.end() : end], whole)


def _sketches(blocks: list[_Block]) -> list[_Block]:
    return [b for b in blocks if _ENTRY.search(b.code)] or [b for b in blocks if _LOOSE_ENTRY.search(b.code)]


def _last_in_full(sketches: list[_Block]) -> _Block:
    """The last sketch, passing over any excerpt of an earlier one that shows how to change a few lines."""
    chosen = sketches[0]
    for later in sketches[1:]:
        drops_canvas = "createCanvas" in chosen.code and "createCanvas" not in later.code
        if not ((drops_canvas or _LEFT_OUT.search(later.code)) and len(later.code) < len(chosen.code) * 0.6):
            chosen = later
    return chosen


def _with_helpers(sketch: _Block, blocks: list[_Block]) -> str:
    """The sketch, joined by the other blocks that declare what it uses and lacks."""
    declared = set(_DECLARED.findall(sketch.code))
    used = {"draw", *re.findall(r"[\w$]+", sketch.code)}
    chosen = {id(sketch)}
    for block in blocks:
        names = set(_TOP_DECLARED.findall(block.code))
        if block.whole and names & used and not names & declared and not _ENTRY.search(block.code):
            chosen.add(id(block))
            declared |= names
            used.update(re.findall(r"[\w$]+", block.code))
    return "\n\n".join(block.code.strip() for block in blocks if id(block) in chosen) + "\n"
