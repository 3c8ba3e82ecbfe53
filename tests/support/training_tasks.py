"""A task that needs no browser or model, and whose reward differs between any two answers."""

import asyncio
import zlib
from pathlib import Path

from limner import Reading, Task, Term
from limner.tasks.eye import Eye


class Checksum(Term):
    """In [0.25, 0.75] by the text, or as "=0.3" says. Given `hold`, step 2 waits while HOLD.on exists."""

    hold: Path | None = None

    async def measure(self, attempt):
        text = attempt.sample.completion
        while self.hold and attempt.sample.step == 2 and attempt.sample.name != "probe" and self._is_on():
            self.hold.with_suffix(".reached").touch()
            await asyncio.sleep(0.05)
        return Reading(float(text[1:]) if text.startswith("=0.") else 0.25 + zlib.crc32(text.encode()) / 2**33)

    def _is_on(self):
        return self.hold.with_suffix(".on").exists()


class Anything(Task):
    def terms(self):
        return {"checksum": Checksum(weight=1)}


class EyeOfAnyText(Eye):
    """The eye's prompts, for a policy whose replies are too short to draw."""

    def terms(self):
        return {"checksum": Checksum(weight=1)}

    def medium_for(self, label):
        return None


class Down(Term):
    async def measure(self, attempt):
        raise ConnectionError("the judge is down")
