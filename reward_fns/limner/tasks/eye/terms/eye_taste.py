"""Would the raters like this eye?"""

from pathlib import Path

from limner.terms.taste import Taste

STARTER_PROBE = Path(__file__).parents[1] / "starter_probe.json"


class EyeTaste(Taste):
    """Taste that falls back on the starter probe, which knows only eyes."""

    def probe_file(self) -> Path:
        return super().probe_file() if self.probe else STARTER_PROBE
