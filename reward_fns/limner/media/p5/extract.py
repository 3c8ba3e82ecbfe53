"""Taking the sketch out of a reply, in time linear in the reply's length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from limner.core import Rejected
from limner.media.p5.script import CODE_START, read_script

__all__ = ["MAX_REPLY", "answer_of", "extract_sketch"]

MAX_REPLY = 1_000_000
"""Characters. A longer reply is rejected unread."""

_OTHER_TURN = re.compile(r"<\|im_start\|>(?:system|user|tool)\b.*?(?=<\|im_start\|>|\Z)", re.S)
_THOUGHT_START = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]|<\|channel\|>analysis", re.I)
_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]|<\|channel\|>final", re.I)
_SPECIAL = re.compile(
    r"<[|\uff5c][\w\u2581]{1,40}[|\uff5c]>(?:assistant\b)?|</?(?:s|eos|bos|pad|answer|end_of_(?:turn|utterance))>"
)
_FENCE = re.compile(r"`{3,}+|~{3,}+")
_TAG = re.compile(r"[ \t]*+([\w.+#-]*+)")
_TITLE = re.compile(r""":\S{1,80}+$|[ \t]++(?:\w++=["'][^\n]{0,80}["']|[\w./-]++|\{[\d, -]++\})$""", re.M)
_SCRIPT = re.compile(r"<script\b[^<>]*+>(.*?)(</script\s*+>|\Z)", re.I | re.S)
_ENTRY = re.compile(r"\bfunction\s++setup\s*+\(|\bsetup\s*+=\s*+(?:async\b|function\b|\(|\w++\s*+[=;])")
_LOOSE_ENTRY = re.compile(r"\bfunction\s++draw\s*+\(|\bcreateCanvas\s*+\(")
_DRAWS = re.compile(
    r"\b(?:ellipse|circle|rect|square|line|flowLine|arc|point|triangle|quad|bezier|curve|spline|polygon|endShape|image"
    r"|updatePixels|box|sphere)\s*+\("
)
_DECLARED = re.compile(r"\b(?:function|class|const|let|var)\s++([\w$]++)")
_TOP_DECLARED = re.compile(r"^(?:async )?(?:function|class|const|let|var) ++([\w$]++)", re.M)
_JAVASCRIPT = {"js", "javascript", "p5", "p5js", "p5.js", "jsx", "mjs"}
_OTHER_LANGUAGES = {"python", "py", "bash", "sh", "shell", "console", "css", "json", "yaml", "diff", "glsl"}


@dataclass(frozen=True)
class _Block:
    code: str
    whole: bool


def extract_sketch(reply: str, truncated: bool = False) -> str:
    """The sketch in a model's reply, or in the text of a plain script.

    Thinking is ignored. Of several sketches the last whole one that draws is taken, with any helpers that it needs from
    other blocks. `truncated` says that the host stopped generation; a sketch that was whole by then still counts.
    Raises `Rejected` with a reason that starts "no sketch" or "truncated".
    """
    if len(reply) > MAX_REPLY:
        raise Rejected(f"no sketch: the reply is longer than the limit of {MAX_REPLY:,} characters")
    text = reply.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if CODE_START.match(text.lstrip()):
        # Fences and tags mean nothing inside a plain script's strings and comments.
        end, whole = read_script(text, 0, truncated)
        if whole and end == len(text) and _sketches([_Block(text, whole)]):
            return text

    answer, still_thinking = _answer(text)
    blocks = _blocks(answer, truncated)
    sketches = _sketches(blocks)
    finished = [block for block in sketches if block.whole]
    drawing = [block for block in finished if _DRAWS.search(block.code)]
    cut = any(not block.whole for block in blocks[-1:] + sketches[-1:])
    if drawing or (finished and not cut):
        return _with_helpers((drawing or finished)[-1], blocks)
    if cut:
        raise Rejected("truncated: the reply ends in the middle of its code")
    if still_thinking:
        raise Rejected("truncated: the reply ends while still thinking")
    if truncated:
        raise Rejected("truncated: the token limit came before any sketch")
    raise Rejected(
        "no sketch: " + ("nothing in the answer defines setup()" if answer.strip() else "the answer is empty")
    )


def answer_of(reply: str) -> str:
    """The reply without its thinking or special tokens. Raises `Rejected` past the size limit."""
    if len(reply) > MAX_REPLY:
        raise Rejected(f"the reply is longer than the limit of {MAX_REPLY:,} characters")
    return _answer(reply)[0].strip()


def _answer(text: str) -> tuple[str, bool]:
    """The text without thinking or special tokens, and whether a thought was left open."""
    # Chat templates often put the opening tag in the prompt, so the closing one alone ends a thought.
    *thoughts, text = _THOUGHT_END.split(_OTHER_TURN.sub("", text))
    # Text between one thought's end and the next one's start is answer too.
    spoken = [thought[: start.start()] for thought in thoughts if (start := _THOUGHT_START.search(thought))]
    text = "\n".join([*spoken, text])
    answer, *unclosed = _THOUGHT_START.split(text, maxsplit=1)
    return _SPECIAL.sub("\n", answer), bool(unclosed)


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
    opening, language, start = "", "", 0
    for fence in _FENCE.finditer(text):
        tag = _TAG.match(text, fence.end())
        assert tag
        name = tag[1].lower()
        ends_line = text[tag.end() : tag.end() + 80].split("\n")[0].strip() == ""
        before = text[max(0, fence.start() - 80) : fence.start()].rsplit("\n", 1)[-1].strip()
        names_script = name in _JAVASCRIPT
        if opening:
            closes = not before or (before.endswith(("}", ";", ")")) and "//" not in before)
            if not (closes and fence[0].startswith(opening)):
                continue
            if language not in _OTHER_LANGUAGES:
                yield text[start : fence.start()], not names_script
            opening = ""
            if not names_script:
                continue
        if ends_line or not before or (names_script and CODE_START.match(text, tag.end() + 1)):
            opening, language, start = fence[0], name, tag.end()
            if CODE_START.match(text, tag.start(1)):
                start = tag.start(1)
            elif title := _TITLE.match(text, start):
                start = title.end()
    if opening and language not in _OTHER_LANGUAGES:
        code = text[start:]
        yield code[: read_script(code, 0, True)[0]] if _ENTRY.search(code) else code, False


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
