"""Does it look like the examples?"""

import asyncio
from pathlib import Path

from limner.core import Attempt, Reading, Term, Toolbox
from limner.terms.gate import logistic

from ..examples.looks import Looks
from ..examples.traits import picture_traits


class ExampleLook(Term):
    """As like them to the embedder as they are like each other, with as much ink and colour, in lines as thick."""

    examples: Path

    async def start(self, tools: Toolbox) -> None:
        await Looks.shared(tools, self.examples)

    async def measure(self, attempt: Attempt) -> Reading:
        looks = await Looks.shared(attempt.tools, self.examples)
        likeness, usual = looks.likeness(await attempt.embedding())
        kept, faults = looks.ranges.compare(await asyncio.to_thread(picture_traits, attempt.require_picture().image))
        note = f"a likeness of {likeness:.2f}, where most examples reach {usual:.2f}"
        return Reading(kept * logistic((likeness - usual + 0.05) / 0.025), "; ".join([note, *faults]))
