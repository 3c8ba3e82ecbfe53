"""What the terms that look at an eye's parts share."""

from collections.abc import Collection
from pathlib import Path

from limner.core import Attempt, Label, Term, Toolbox

from ..finder import PACKAGED, EyeFinder
from ..finder.found import FoundEye

POSES = {
    "ahead": "a wide-open eye looking straight ahead",
    "left": "a calm eye glancing to the left",
    "right": "a wary eye glancing to the right",
    "up": "a hopeful eye gazing upwards",
    "sleepy": "a sleepy eye under a heavy lid",
    "fierce": "a fierce, narrowed eye under a low brow",
    "sad": "a sad eye with one tear on its lower lid",
    "smiling": "a smiling eye with long, sweeping lashes",
}
"""How a prompt describes each pose. The first release's labels are read by this wording, so it must not change."""
COLOURS = ("blue", "green", "amber", "brown", "violet", "grey")

_SPELLINGS = {"gray": "grey", "purple": "violet"}


def asked_pose(label: Label) -> str | None:
    """The label's `pose`, or else the one that its `brief` describes in our own words."""
    brief = _plain(label.get("brief"))
    return _stated(label, "pose", POSES) or next((pose for pose, words in POSES.items() if words in brief), None)


def asked_colour(label: Label) -> str | None:
    """The label's `colour`, or else the one that its `brief` gives in our own words."""
    in_brief = _plain(label.get("brief")).partition(", its iris ")[2].partition(", as ")[0]
    in_brief = _SPELLINGS.get(in_brief, in_brief)
    return _stated(label, "colour", COLOURS) or (in_brief if in_brief in COLOURS else None)


def _plain(value: object) -> str:
    return "" if value is None else " ".join(str(value).lower().split())


def _stated(label: Label, field: str, known: Collection[str]) -> str | None:
    value = _plain(label.get(field))
    value = _SPELLINGS.get(value, value)
    if value and value not in known:
        raise ValueError(f"unknown {field} {label[field]!r}: use one of {', '.join(known)}, or leave it out")
    return value or None


class EyeTerm(Term):
    model: Path | None = None
    """The part finder and its heads. The default is the one that comes with Limner."""

    async def start(self, tools: Toolbox) -> None:
        await EyeFinder.shared(tools, self.model or PACKAGED)

    async def eye(self, attempt: Attempt) -> FoundEye:
        finder = await EyeFinder.shared(attempt.tools, self.model or PACKAGED)
        return await finder.find(attempt.tools, attempt.require_picture())
