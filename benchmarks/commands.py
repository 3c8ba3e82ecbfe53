"""Running `limner` as a command."""

import sys

from huggingface_hub import constants

LIMNER = [sys.executable, "-m", "limner_plugin.cli"]


def with_no_cached_phrases(folder):
    """Environment variables that move Limner's cache to an empty folder, and leave the models where they are."""
    return {"XDG_CACHE_HOME": str(folder), "HF_HOME": constants.HF_HOME}
