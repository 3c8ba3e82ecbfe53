"""Is the source written as the examples' are?"""

import asyncio
from pathlib import Path
from typing import ClassVar

from limner.core import Attempt, Reading, Term, Toolbox
from limner.terms.colours import Values

from ..examples.folder import training_examples
from ..examples.traits import Ranges, as_oklab, source_traits, traits_of_each
from ..source import facts_of


class ExampleStyle(Term):
    """Strokes, fills, palette, shapes and size. An embedding misses these, and an SVG states them exactly."""

    examples: Path

    stage: ClassVar[int] = 0

    async def start(self, tools: Toolbox) -> None:
        await self._learned(tools)

    async def measure(self, attempt: Attempt) -> Reading:
        if not (attempt.source and attempt.medium and attempt.medium.name == "svg"):
            return Reading(1.0, "only an SVG's source is compared")
        ranges, palette = await self._learned(attempt.tools)
        value, faults = ranges.compare(source_traits(await asyncio.to_thread(facts_of, attempt.source), palette))
        return Reading(value, "; ".join(faults[:3]) or "written as the examples are")

    async def _learned(self, tools: Toolbox) -> tuple[Ranges, Values]:
        def learn() -> tuple[Ranges, Values]:
            sources = [example.facts for example in training_examples(self.examples) if example.facts]
            return Ranges(traits_of_each(sources)), as_oklab({colour for facts in sources for colour in facts.colours})

        return await tools.shared(("source style", self.examples), lambda: asyncio.to_thread(learn))
