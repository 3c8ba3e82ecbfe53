"""Is the iris of the colour that was asked for?"""

from limner.core import Attempt, Label, Reading

from .base import EyeTerm, asked_colour

CLEAR_SHARE = 0.8
"""From this share, the iris counts as wholly of the colour."""


class IrisColour(EyeTerm):
    """The asked colour's share of one point. Shares of the iris are squared, so that its main colour takes most.

    A many-coloured iris therefore earns little more over all prompts than one of a single colour.
    """

    def check(self, label: Label) -> None:
        asked_colour(label)

    async def measure(self, attempt: Attempt) -> Reading:
        eye, asked = await self.eye(attempt), asked_colour(attempt.sample.label)
        shares = eye.colours
        wanted = f"asked {asked}" if asked else "no colour asked"
        if not shares:
            seen = "too little of the iris beside its pupil" if eye.shape.irises else "no iris"
            return Reading(0.0, f"{wanted}, saw {seen}")
        main, coloured = max(shares, key=shares.__getitem__), min(sum(shares.values()), 1.0)
        seen = f"{main} ({shares[main]:.0%} of the iris)" if coloured > 0.3 else "black and white"
        if asked is None:
            return Reading(1.0, f"{wanted}, saw {seen}")
        share = shares[asked] ** 2 / (sum(other**2 for other in shares.values()) + 1e-9)
        return Reading(min(coloured * share / CLEAR_SHARE, 1.0), f"{wanted}, saw {seen}")
