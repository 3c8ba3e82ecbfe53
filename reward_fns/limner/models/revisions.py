"""Which commit of a hub's model this machine has."""

from contextlib import suppress
from pathlib import Path


def cached_revision(model: str, revision: str | None = None) -> str | None:
    """The commit that `revision`, or the main branch, stands for in the local cache. Nothing is downloaded."""
    with suppress(ImportError, ValueError):  # The client-only install has no hub, and a folder has no hub name.
        from huggingface_hub import try_to_load_from_cache

        for name in ("config.json", "open_clip_config.json"):
            file = try_to_load_from_cache(model, name, revision=revision)
            if isinstance(file, str):
                return Path(file).parent.name
    return revision
