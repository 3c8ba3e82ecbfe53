"""What one pass of the image model gives."""

from dataclasses import dataclass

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
