import os
import sys

import pytest
from hypothesis import settings

from limner import Pipeline

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def exact_floats():
    """Training in this process rounds tiny floats to zero, after which Hypothesis can generate none."""
    yield
    if "torch" in sys.modules:
        sys.modules["torch"].set_flush_denormal(False)


@pytest.fixture(scope="session")
def pipeline():
    """The default reward, with real browsers and the real embedder, started once for all tests."""
    with Pipeline() as shared:
        yield shared
