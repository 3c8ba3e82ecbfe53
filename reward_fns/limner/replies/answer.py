"""Telling the answer in a reply from its thinking and special tokens, in time linear in the reply's length."""

import re

from limner.core import Rejected, Sample

MAX_REPLY = 1_000_000
"""Characters. A longer reply is rejected unread."""

_TAGS = "(?:think|thinking|reasoning)"
# With special tokens removed, gpt-oss leaves only the names of its channels: "analysis...assistantfinal...".
_MARK = re.compile(
    rf"(?P<start>(?i:<{_TAGS}>|\[THINK\])|<\|channel\|>analysis|<\|channel>thought|\Aanalysis(?=[A-Z])|assistantanalysis)"
    rf"|(?P<end>(?i:</{_TAGS}>|\[/THINK\])|<\|channel\|>final|<channel\|>|assistantfinal)"
    r"|<\|im_start\|>(?:system|user|tool)\b.*?(?=<\|im_start\|>|\Z)|<\|turn>(?:system|user)\b.*?(?=<\|turn>|\Z)"
    r"|<[|\uff5c][\w\u2581]{1,40}[|\uff5c]>(?:assistant\b)?|<\|turn>model|<turn\|>"
    r"|</?(?:s|eos|bos|pad|answer|end_of_(?:turn|utterance))>",
    re.S,
)
_PROMPT_OPENS = re.compile(rf"(?:\A|[\n>]|assistant: ?)(<{_TAGS}>)\Z", re.I)


def answer_of(reply: str) -> str:
    """The reply without its thinking or special tokens. Raises `Rejected` past the size limit."""
    if len(reply) > MAX_REPLY:
        raise Rejected(f"the reply is longer than the limit of {MAX_REPLY:,} characters", cause="over budget")
    return split_answer(reply)[0].strip()


def split_answer(reply: str) -> tuple[str, bool]:
    """The reply without its thinking or special tokens, and whether it ends while still thinking."""
    spans, thinking = _answer_spans(reply)
    return "\n".join(reply[start:end] for start, end in spans), thinking


def answer_in_place(reply: str) -> str:
    """The reply with spaces over its thinking and special tokens, so that the answer keeps its position."""
    parts, length = [], 0
    for start, end in _answer_spans(reply)[0]:
        parts.append(" " * (start - length) + reply[start:end])
        length = end
    return "".join(parts)


def opened_thought(prompt: str) -> str:
    """The tag, such as `<think>`, with which a rendered prompt ends. Empty if there is none."""
    found = _PROMPT_OPENS.search(prompt[-200:].rstrip())
    return found[1] if found else ""


def marks_thinking(reply: str) -> bool:
    """Whether the reply holds the start or the end of a thought."""
    return any(mark.lastgroup for mark in _MARK.finditer(reply))


def require_answer(sample: Sample) -> None:
    """Raise `Rejected` if the prompt opens a thought and the reply never gets past it.

    The reply alone cannot show this, because it then holds no tag at all.
    """
    if len(sample.completion) > MAX_REPLY or not opened_thought(sample.prompt):
        return
    answer, thinking = split_answer(f"<think>{sample.completion}")
    if thinking and not answer.strip():
        raise Rejected("truncated: the reply ends while still thinking", cause="truncated")
    if not answer.strip():
        raise Rejected("the answer is empty", cause="no drawing")


def _answer_spans(reply: str) -> tuple[list[tuple[int, int]], bool]:
    marks = list(_MARK.finditer(reply))
    spans: list[tuple[int, int]] = []
    thinking, position = _opened_by_prompt(reply, marks), 0
    for mark in marks:
        if not thinking:
            spans.append((position, mark.start()))
        # A closing tag outside a thought is a slip, and changes nothing.
        thinking = mark.lastgroup == "start" or (thinking and mark.lastgroup != "end")
        position = mark.end()
    return spans if thinking else [*spans, (position, len(reply))], thinking


def _opened_by_prompt(reply: str, marks: list[re.Match[str]]) -> bool:
    """Chat templates often put the opening tag in the prompt. The first tag then closes, and an answer follows it."""
    first = next((mark for mark in marks if mark.lastgroup), None)
    return first is not None and first.lastgroup == "end" and bool(_MARK.sub("", reply[first.end() :]).strip())
