"""What one pass of the image model gives."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from limner.core.tools import Patches, Vector

DEFAULT_MODEL = "google/siglip2-base-patch16-224"
DEFAULT_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
DEFAULT_CHECKSUM = "7566d8181da948ea"
"""Recognises a copy of the default model in a folder."""

PATCH_LAYERS = (3, 6, 9)


@dataclass(frozen=True, eq=False)
class Features:
    vector: Vector
    patches: Patches | None
    """Only the default model gives them."""
    pool: Callable[[Vector], Vector] | None = None
    """With the patches: from each region's share of each patch, a unit vector for that region alone."""


def checksum_of(folder: Path) -> str | None:
    """Tells one SigLIP checkpoint from another, whatever its folder is called."""
    if not (folder / "model.safetensors").is_file():
        return None
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(folder / "model.safetensors", "numpy") as file:
            weight = file.get_tensor("vision_model.post_layernorm.weight")
    except (OSError, SafetensorError, TypeError):
        return None
    return hashlib.sha256(weight.astype("float32").tobytes()).hexdigest()[:16]
