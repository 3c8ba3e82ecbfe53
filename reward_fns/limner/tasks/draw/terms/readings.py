"""What the terms that check claims share."""

from statistics import fmean

from limner.core import Label, Reading, Term, Toolbox

from ..claims import claims_of
from ..finder import start_finder

NOTHING_ASKED = Reading(1.0, "the caption states none")


class ClaimTerm(Term):
    def check(self, label: Label) -> None:
        claims_of(label)

    async def start(self, tools: Toolbox) -> None:
        await start_finder(tools)


def joined(readings: list[Reading]) -> Reading:
    """One reading from those of several claims. Every claim must hold, yet getting one more right must pay."""
    if not readings:
        return NOTHING_ASKED
    values = [reading.value for reading in readings]
    return Reading((min(values) + fmean(values)) / 2, "; ".join(reading.note for reading in readings))
