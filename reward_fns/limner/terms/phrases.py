"""What the terms that compare a picture with phrases share."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from limner.core import Attempt, Label, Toolbox
from limner.terms.judged import filled

Phrases = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(lambda value: (value,) if isinstance(value, str) else value),
    Field(min_length=1),
]
"""One phrase or a list. `{field}` stands for that field of the label."""


def check_phrases(phrases: Sequence[str], label: Label) -> None:
    for phrase in phrases:
        try:
            filled(phrase, label)
        except ValueError:
            raise ValueError(f"the phrase {phrase!r} uses a field that the label lacks") from None


async def prepare(tools: Toolbox, phrases: Sequence[str]) -> None:
    """Start the embedder, and embed the phrases that do not depend on a label."""
    await tools.embedder.start()
    if fixed := [phrase for phrase in phrases if "{" not in phrase]:
        await tools.embedder.texts(fixed)


async def vectors(attempt: Attempt, phrases: Sequence[str]) -> NDArray[np.float32]:
    return await attempt.tools.embedder.texts([filled(phrase, attempt.sample.label) for phrase in phrases])


async def cosines(attempt: Attempt, phrases: Sequence[str]) -> NDArray[np.float32]:
    return await vectors(attempt, phrases) @ await attempt.embedding()
