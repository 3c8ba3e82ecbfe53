"""Just enough JavaScript lexing to see where a script ends and whether it was cut short."""

import re

CODE_START = re.compile(
    r"""//|/\*|["']use strict|(?:async\s++)?function\b[\s*]*+[\w$]*+\s*+\(|class\s++[\w$]++\s*+(?:\{|extends\b)"""
    r"|(?:const|let|var)\s++(?:[\[{]|[\w$]++[ \t]*+(?:[=;,]|$))|new\s++p5\b|[;!]?\(\s*+(?:function\b|async\b|\()"
    r"""|import\s++(?:[*{"']|[\w$]++\s*+(?:,|from\b))|export\s++(?:default|function|const|let|async)\b"""
    r"|[\w$.]++ ?=(?!=)|[\w$.]++\([^\n]{0,200}[;{]$",
    re.M,
)
"""Matches at the start of a line of code, and seldom at the start of a sentence."""

_TOKEN = re.compile(r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|[\w$]++|\n|\S""", re.S)
_TEMPLATE = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*+(`|\$\{)?", re.S)
_REGEX = re.compile(r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,40}+\]){1,100}+/")
_KEYWORDS = "async|await|class|const|do|else|export|function|import|let|new|return|throw|typeof|var|void"
_SENTENCE = re.compile(
    rf"[ \t]*+(?:```|~~~|</?[a-zA-Z|\uff5c]|(?!(?:{_KEYWORDS})\b)[A-Za-z][\w'\u2019]*+,? ++[A-Za-z])"
)
_REMARK = re.compile(r"[#>*-]|\d++\. |[^\x00-\x7f]|[A-Z][a-z]++(?:[:!]|\.\s|\.\Z)|\[/")
_HEADER = re.compile(r"\bfunction\b[^{};]*+\Z")


def read_script(text: str, start: int, suspect: bool) -> tuple[int, bool]:
    """Where the script that begins at `start` gives way to prose or markup, and whether it is whole.

    With `suspect`, a script that runs to the end of the text must also end as a statement does.
    """
    brackets: list[str] = []
    last, position = "", start
    while token := _TOKEN.search(text, position):
        word, position = token[0], token.end()
        if word == "\n":
            if text.startswith("```", position):
                return position, not brackets
            ended = last in (";", "}")
            if not brackets and (_SENTENCE.match(text, position) or (ended and _REMARK.match(text, position))):
                return position, True
        elif word.startswith(("//", "/*")):
            if word.startswith("/*") and not word.endswith("*/"):
                return len(text), False
        elif word == "<" and not brackets and last in (";", "}"):
            return token.start(), True
        else:
            if word == "`" or (word == "}" and brackets[-1:] == ["${"]):
                if word == "}":
                    brackets.pop()
                part = _TEMPLATE.match(text, position)
                if not (part and part[1]):
                    return len(text), False
                word, position = part[1], part.end()
            elif word == "/" and (last == "return" or last in "(,=:[!&|?{;") and (body := _REGEX.match(text, position)):
                word, position = "regex", body.end()
            if word in ("(", "[", "{", "${"):
                brackets.append(word)
            elif word in (")", "]", "}") and brackets:
                brackets.pop()
            last = word
    ends_well = last in (";", "}") or (last == ")" and not _HEADER.search(text[-200:]))
    return len(text), not brackets and (ends_well or not suspect)
