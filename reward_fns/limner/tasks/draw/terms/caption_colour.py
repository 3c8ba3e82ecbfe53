"""Does each thing have the colour that the caption gives it?"""

from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from limner.core import Attempt, Reading

from ..claims import claims_of
from ..claims.types import Claims, Thing
from ..claims.words import ORANGE_WHEN_RED
from ..finder import scene_of
from ..finder.colours import MAIN_SHARE, colour_match, colour_shares, pixels_in
from ..finder.figure import Figure, Mask, union
from .readings import NOTHING_ASKED, ClaimTerm, joined

SOME_SHARE = 0.2
"""Enough of a thing whose caption says more than was read, and may give it other colours."""
PART_SHARE = 0.01
"""Enough of the picture for a part, such as a door."""
FILLS_THE_PICTURE = 0.9
"""The most that a caption's only thing earns if it was taken for the backdrop."""
NOT_FOUND = 0.6
"""The most that a thing earns if its colour is in the picture, but it was not found apart from the other things."""


class CaptionColour(ClaimTerm):
    """From the pixels of each instance. A neighbouring colour, such as orange for red, earns a part."""

    async def measure(self, attempt: Attempt) -> Reading:
        claims = claims_of(attempt.sample.label)
        if not any(thing.colours or thing.not_colours for thing in claims.things):
            return NOTHING_ASKED
        scene = await scene_of(attempt)
        found = [each for each in zip(claims.things, scene.instances, strict=True) if each[0].is_wanted]
        found = [(thing, instances) for thing, instances in found if thing.colours or thing.not_colours]
        return await attempt.tools.on_one_core(lambda: joined([_read(claims, *each, scene.figure) for each in found]))


def _read(claims: Claims, thing: Thing, instances: list[Mask], figure: Figure) -> Reading:
    asked = " and ".join([*thing.colours, *(f"not {colour}" for colour in thing.not_colours)])
    asked = f"asked {asked} for the {thing.name}"
    all_paint = replace(figure, painted=np.ones_like(figure.painted))
    if not thing.separate:
        value = _value(thing, all_paint, all_paint.painted, PART_SHARE, must_lead=False)
        return Reading(value, f"{asked}, saw {'some' if value > 0.5 else 'none'} in the picture")
    is_alone = sum(other.separate and other.is_wanted for other in claims.things) == 1
    says_more = not claims.is_whole
    anywhere = partial(_value, thing, all_paint, all_paint.painted, SOME_SHARE, must_lead=False)
    if not instances:
        return Reading(anywhere() * (FILLS_THE_PICTURE if is_alone else NOT_FOUND), f"{asked}, which was not found")
    regions = [union(instances)] if len(thing.colours) > 1 else instances
    values = [
        _value(thing, figure, region, SOME_SHARE if says_more else MAIN_SHARE, not says_more) for region in regions
    ]
    shares = colour_shares(pixels_in(figure, regions[values.index(min(values))]), thing.colours)
    main = max(shares, key=shares.__getitem__)
    may_be_backdrop = is_alone and says_more and thing.is_a_shape  # "A black square with a white tick"
    value = max(fmean(values), FILLS_THE_PICTURE * anywhere() if may_be_backdrop else 0)
    return Reading(value, f"{asked}, saw {main} ({shares[main]:.0%} of it)")


def _value(thing: Thing, figure: Figure, region: Mask, enough: float, must_lead: bool) -> float:
    is_ginger = thing.colours == ("red",) and thing.name.rpartition(" ")[2] in ORANGE_WHEN_RED
    choices = [thing.colours, ("orange",)] if is_ginger else [thing.colours] * bool(thing.colours)
    wanted = max((colour_match(figure, region, colours, enough, must_lead) for colours in choices), default=1.0)
    return wanted * (1 - max((colour_match(figure, region, [colour]) for colour in thing.not_colours), default=0))
