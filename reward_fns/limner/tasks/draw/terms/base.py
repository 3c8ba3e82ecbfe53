"""The base of the terms that read the things found in a picture."""

from limner.core import Attempt, Label, Reading, Term, Toolbox

from ..claims import claims_of
from ..finder import SceneFinder
from ..finder.scene import Scene

NOTHING_ASKED = Reading(1.0, "the caption states none")


class SceneTerm(Term):
    def check(self, label: Label) -> None:
        claims_of(label)

    async def start(self, tools: Toolbox) -> None:
        await SceneFinder.shared(tools)

    async def measure(self, attempt: Attempt) -> Reading:
        return self.read(await self.scene(attempt))

    async def scene(self, attempt: Attempt) -> Scene:
        return await (await SceneFinder.shared(attempt.tools)).find(attempt)

    def read(self, scene: Scene) -> Reading:
        raise NotImplementedError


def weakest_and_mean(values: list[float]) -> float:
    """Every claim must hold, yet getting one more right must pay."""
    return (min(values) + sum(values) / len(values)) / 2


def joined(readings: list[Reading]) -> Reading:
    """One reading from those of several claims."""
    if not readings:
        return NOTHING_ASKED
    return Reading(weakest_and_mean([each.value for each in readings]), "; ".join(each.note for each in readings))
