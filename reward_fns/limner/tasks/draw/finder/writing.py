"""Finding writing, whatever it is made of, with a linear probe on each patch. scripts/writing_probe.py fits it."""

from functools import cache
from pathlib import Path

import numpy as np

from limner.core import Vector
from limner.core.tools import Patches

PROBE = Path(__file__).with_name("writing.safetensors")


def probe_inputs(patches: Patches) -> Vector:
    """(patches, width): the later layers' tokens side by side."""
    return np.concatenate(list(patches[1:]), axis=1).astype(np.float32)


def writing_chances(patches: Patches) -> Vector:
    probe = _probe()
    logits = np.einsum("pw,w->p", probe_inputs(patches), probe["weight"][0]) + probe["bias"]
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


@cache
def _probe() -> dict[str, Vector]:
    from safetensors.numpy import load_file

    return load_file(PROBE)
