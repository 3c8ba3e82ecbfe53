"""How a reply becomes a picture. Each folder here lists its media in `MEDIA`, and is found without being named."""

import importlib
import pkgutil
from functools import cache

from limner.core import Medium


@cache
def all_media() -> tuple[Medium, ...]:
    folders = (module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)
    return tuple(medium for folder in folders for medium in importlib.import_module(f"{__name__}.{folder}").MEDIA)


def medium_named(name: object) -> Medium:
    """The medium of this name, in any letter case. Raises ValueError."""
    for medium in all_media():
        if medium.name == str(name).strip().lower():
            return medium
    raise ValueError(f"unknown medium {name!r}: use one of {', '.join(medium.name for medium in all_media())}")


def medium_of_suffix(suffix: str) -> Medium | None:
    """The first medium whose source files end in this way."""
    return next((medium for medium in all_media() if medium.suffix == suffix.lower()), None)


def source_suffixes() -> tuple[str, ...]:
    return tuple(dict.fromkeys(medium.suffix for medium in all_media()))
