"""Checking a label against its task, and reporting the fields that nothing reads."""

import difflib
import logging
from collections.abc import Collection, Mapping
from functools import lru_cache

from limner.core import Label, Task, Term, printable
from limner.core.term import is_built_in

logger = logging.getLogger("limner")

_LOADER_FIELDS = ("task", "split")
_MISSPELT = 0.8
"""A field this much like one that the label lacks is taken for a slip, and refused."""


def check_label(name: str, task: Task, terms: Mapping[str, Term], label: Label, has_judge: bool) -> None:
    """Raise ValueError if the label does not suit the task. A field that it does not read gets one warning."""
    known = task.label_fields or ()
    unknown = [field for field in label if field not in (*known, *_LOADER_FIELDS)] if known else []
    for field in unknown:
        if not _a_term_may_read(terms.values(), field):
            _report(name, field, known, missing=tuple(other for other in known if other not in label))
    task.check(label)
    scoring = task.terms_for(label, terms)
    if len(scoring) < len(terms) and not any(term.weight for term in scoring.values()):
        raise ValueError(f"no term that scores this label has a weight above 0: {', '.join(scoring) or 'none is left'}")
    for term in scoring.values():
        term.check(label)
        if not has_judge and (part := term.needs_judge_for(label)):
            raise ValueError(f"{part} needs a judge: give its address as judge.url or in LIMNER_JUDGE_URL")


def _a_term_may_read(terms: Collection[Term], field: str) -> bool:
    """A user's term may read any field. A built-in one names it in an option, alone or in braces."""
    if not all(is_built_in(type(term)) for term in terms):
        return True
    options = [value for term in terms for value in vars(term).values()]
    return any(value == field or f"{{{field}}}" in repr(value) for value in options)


@lru_cache(maxsize=256)
def _report(task: str, field: str, known: tuple[str, ...], missing: tuple[str, ...]) -> None:
    meant = difflib.get_close_matches(field.lower(), missing, 1, _MISSPELT)
    if meant:
        raise ValueError(f"the task {task} does not read the field {field}: did you mean {meant[0]}?")
    (nearest,) = difflib.get_close_matches(field.lower(), known, 1, 0)
    message = "the task %s does not read the label's field %.60s; the nearest that it reads is %s"
    logger.warning(message, task, printable(field), nearest)
