"""Would the raters like it?"""

import asyncio
from pathlib import Path

from limner.core import Attempt, Reading, Term, Toolbox
from limner.core.errors import InputError
from limner.models.probe import Probe


class Taste(Term):
    """A probe's value for the picture's embedding."""

    probe: Path | None = None
    """A file from `limner fit`."""

    def probe_file(self) -> Path:
        if self.probe is None:
            raise InputError("set its `probe` to a file from `limner fit`")
        return self.probe.expanduser()

    async def start(self, tools: Toolbox) -> None:
        await self._probe(tools)

    async def measure(self, attempt: Attempt) -> Reading:
        value = (await self._probe(attempt.tools)).value(await attempt.embedding())
        return Reading(value, f"nearest to {'nope' if value < 0.3 else 'okay' if value < 0.7 else 'love'}")

    async def _probe(self, tools: Toolbox) -> Probe:
        async def load() -> Probe:
            path = self.probe_file()
            probe = await asyncio.to_thread(Probe.load, path)
            try:
                probe.check(tools.embedder.name)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
            return probe

        return await tools.shared(("probe", self.probe_file()), load)
