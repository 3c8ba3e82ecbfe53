"""Is the source written as the examples' are?"""

from pathlib import Path
from typing import ClassVar

from limner.core import Attempt, Reading, Term, Toolbox
from limner.media.svg.paint import paint_of
from limner.terms.colours import Values

from ..examples.painted import paints_of
from ..examples.traits import Ranges, as_oklab, paint_traits, traits_of_each


class ExampleStyle(Term):
    """Strokes, fills, palette, shapes and size. An embedding misses these, and an SVG states them exactly."""

    examples: Path

    stage: ClassVar[int] = 0

    async def start(self, tools: Toolbox) -> None:
        await self._learned(tools)

    async def measure(self, attempt: Attempt) -> Reading:
        if (paint := await paint_of(attempt)) is None:
            return Reading(1.0, "only an SVG's source is compared")
        ranges, palette = await self._learned(attempt.tools)
        value, faults = ranges.compare(paint_traits(paint, palette))
        return Reading(value, "; ".join(faults[:3]) or "written as the examples are")

    async def _learned(self, tools: Toolbox) -> tuple[Ranges, Values]:
        async def learn() -> tuple[Ranges, Values]:
            paints = [paint for paint in (await paints_of(self.examples, tools.renderer)).values() if paint]
            palette = as_oklab(sorted({colour for paint in paints for colour in paint.colours}))
            return Ranges(traits_of_each(paints)), palette

        return await tools.shared(("source style", self.examples), learn)
