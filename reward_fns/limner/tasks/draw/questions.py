"""The yes/no questions that a judge answers about a picture. A row brings its own, or the judge writes them."""

import json
import re
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from limner.core import Label, Options, printable
from limner.core.errors import describe

MAX_QUESTIONS = 12
MAX_LENGTH = 300
"""Characters."""

REQUEST = """\
Write up to 8 yes/no questions that check a drawing against a request. For a right drawing, every answer must be yes. \
Ask about one fact in each: first whether each thing is there, then each stated number, colour, size, direction, \
action, position and style. Ask about nothing that is not stated. Put each on a numbered line. If a question makes \
sense only when earlier ones are true, end its line with their numbers. For "a small dog chasing a ball" you would \
write:
1. Is there a dog?
2. Is there a ball?
3. Is the dog small? (needs 1)
4. Is the dog chasing the ball? (needs 1, 2)

For "{caption}" you would write:"""
"""The caption comes last, because a small judge that reads the example last writes that again."""

_LINE = re.compile(r"^[\W_]*(\d{1,2})[.):][\s*]*([^?\n]+\?)(.*)$", re.M)


class Question(Options):
    """Written as these fields, or as its text alone."""

    text: str = Field(pattern=r"\w", max_length=MAX_LENGTH)
    needs: tuple[int, ...] = ()
    """The numbers, from 1, of the earlier questions that must be true for this one to count."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, written: Any) -> Any:
        return {"text": written} if isinstance(written, str) else written


_QUESTIONS = TypeAdapter(list[Question])


def questions_of(label: Label) -> list[Question]:
    """The row's own, if it has any. Raises ValueError."""
    written = label.get("questions") or []
    try:
        if isinstance(written, str):  # A table's cell.
            written = json.loads(written) if written.lstrip().startswith("[") else re.findall(r"\w[^?]*\??", written)
        questions = _QUESTIONS.validate_python(written)
    except (ValidationError, json.JSONDecodeError) as error:
        raise ValueError(f"questions: {describe(error)}") from None
    if len(questions) > MAX_QUESTIONS:
        raise ValueError(f"questions: more than the limit of {MAX_QUESTIONS}")
    for number, question in enumerate(questions, 1):
        if not all(1 <= need < number for need in question.needs):
            raise ValueError(f"questions: number {number} may need only earlier questions, counted from 1")
    return questions


def questions_in(reply: str, caption: str) -> list[Question]:
    """The usable lines of a judge's reply to REQUEST."""
    questions: list[Question] = []
    positions: dict[int, int] = {}
    for number, written, rest in _LINE.findall(reply):
        text = printable(written).strip()
        is_usable = len(text) <= MAX_LENGTH and re.search(r"\w", text) and not _is_copied(text, caption)
        if is_usable and len(questions) < MAX_QUESTIONS and all(text != other.text for other in questions):
            needs = {positions[int(need)] for need in re.findall(r"\b\d{1,2}\b", rest) if int(need) in positions}
            questions.append(Question(text=text, needs=tuple(sorted(needs))))
            positions[int(number)] = len(questions)
    return questions


def _is_copied(question: str, caption: str) -> bool:
    """Whether it is one of the example's questions, about something that this caption does not have."""
    subjects = set(question.lower().rstrip("?").split()) - {"is", "there", "a", "the"}
    return f". {question}" in REQUEST and not all(word in caption.lower() for word in subjects)
