"""Things that a row states outright: GenEval's `include`, or SGP-RL's `metadata`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from limner.core import Label
from limner.core.errors import describe

from . import words
from .types import Claims, Relation, Thing


class _Included(BaseModel):
    name: str = Field(alias="class", min_length=1, max_length=120)
    count: int = Field(default=1, ge=1)
    color: str | None = None
    colour: str | None = None
    position: tuple[str, int] | None = None
    """A relation, and the position in the list of the thing that it is relative to."""


_INCLUDE = TypeAdapter(list[_Included])


def with_stated_things(parsed: Claims, label: Label) -> Claims:
    """Raises ValueError."""
    try:
        included = _INCLUDE.validate_python(label.get("include") or _from_metadata(label.get("metadata")))
    except ValidationError as error:
        raise ValueError(f"include: {describe(error)}") from None
    except (KeyError, TypeError):
        raise ValueError("metadata: expected lists of nouns and colors, or object_counts with noun and count") from None
    if not included:
        return parsed
    things, places, unchecked = [], [], []
    is_counted = any(each.count > 1 for each in included)
    for number, each in enumerate(included):
        colour = (each.colour or each.color or "").lower()
        if colour and not words.is_colour(colour):
            unchecked.append(f"the {each.name} is {colour}")
        colours = (colour,) if words.is_colour(colour) else ()
        things.append(Thing(each.name.lower(), each.count, each.count, is_counted, colours))
        if each.position is None:
            continue
        relation, other = each.position
        if other == number or other not in range(len(included)):
            raise ValueError(f"include: the position of {each.name} must give the place in the list of another thing")
        side = next((side for pattern, side in words.SIDES.items() if re.fullmatch(pattern, relation)), None)
        if side:
            places.append(Relation(number, side, other))
        else:
            unchecked.append(f"{each.name} {relation} {included[other].name}")
    return replace(parsed, things=tuple(things), places=tuple(places), details=(), unchecked=tuple(unchecked))


def _from_metadata(metadata: object) -> list[dict[str, Any]]:
    if not isinstance(metadata, Mapping):
        return []
    if metadata.get("object_counts"):
        return [{"class": each["noun"], "count": each["count"]} for each in metadata["object_counts"]]
    included = [{"class": noun} for noun in metadata.get("nouns") or ()]
    for each, adjective in zip(included, metadata.get("textures") or metadata.get("shapes") or (), strict=False):
        each["class"] = f"{adjective} {each['class']}"
    for each, colour in zip(included, metadata.get("colors") or (), strict=False):
        each["color"] = colour
    if metadata.get("relation") and len(included) == 2:
        included[0]["position"] = metadata["relation"], 1
    return included
