"""Claims that a row states itself: in `claims`, in GenEval's `include`, or in SGP-RL's `metadata`."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from limner.core import Label
from limner.core.errors import describe

from . import words
from .types import Claims


class _Included(BaseModel):
    name: str = Field(alias="class")
    count: int = Field(default=1, ge=1)
    color: str | None = None
    position: tuple[str, int] | None = None
    """A relation, and the position in the list of the thing that it is relative to."""


_INCLUDE = TypeAdapter(list[_Included])


def stated_claims(label: Label) -> Claims | None:
    """Raises ValueError."""
    field = next((name for name in ("claims", "include", "metadata") if label.get(name) not in (None, "", [])), None)
    try:
        if field == "claims":
            written = label[field]
            return Claims.model_validate(json.loads(written) if isinstance(written, str) else written)
        included = _INCLUDE.validate_python(label.get("include") or _from_metadata(label.get("metadata")))
        return _from_included(included) if included else None
    except (ValidationError, json.JSONDecodeError) as error:
        raise ValueError(f"{field}: {describe(error)}") from None
    except (KeyError, TypeError):
        raise ValueError("metadata: expected lists of nouns and colors, or object_counts with noun and count") from None


def _from_included(included: list[_Included]) -> Claims:
    things, places, unchecked = [], [], []
    for number, each in enumerate(included):
        colours = [each.color] if each.color and words.is_colour(each.color.lower()) else []
        things.append({"name": each.name.lower(), "count": each.count, "colours": colours})
        if each.color and not colours:
            unchecked.append(f"the {each.name} is {each.color}")
        if each.position:
            relation, other = each.position
            if side := words.side_in(relation) or ("on" if relation.split()[-1:] == ["on"] else None):
                places.append({"thing": number, "side": side, "other": other})
            else:
                unchecked.append(f"{each.name} {relation} the other")
    return Claims.model_validate({"things": things, "places": places, "unchecked": unchecked})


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
