"""What runs on each node."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PIL import Image

from limner import Config, Picture, Rejected, Sample, SetupError, Task, Term
from limner.core import Label, Medium, Vector
from limner.core.version import VERSION
from limner.pipeline.digests import term_digest
from limner.pipeline.step import Known, Step
from limner.pipeline.toolbox import Toolbox


class NodeActor:
    """One node's browsers and embedder. Its config has no tasks, so the node needs none of the user's files."""

    def __init__(self, config: Config) -> None:
        self._config, self._tools = config, Toolbox(config)
        self._steps: dict[str, Step] = {}

    async def start(self, medium: Medium) -> str:
        await self._tools.renderer.start(medium)
        return VERSION

    async def render(self, medium: Medium, source: str) -> Picture | Rejected:
        try:
            picture = await self._tools.renderer.render(medium, source)
        except Rejected as rejection:
            return rejection
        await picture.encoded()  # Sending it would otherwise encode it on the event loop.
        return picture

    async def start_step(
        self, name: str, task: Task, terms: Mapping[str, Term], digests: Mapping[str, str], test: Image.Image
    ) -> Vector:
        """Start a task's terms, and embed a test picture. Raises SetupError if their files differ from the caller's."""
        for key, term in terms.items():
            if term_digest(term, self._config) != digests[key]:
                raise SetupError(f"the files of term {key} are missing or different there")
        self._steps[name] = Step(name, task, terms, self._tools, self._config)
        await self._steps[name].start(drawing=False)
        return await self._tools.embedder.image(test)

    async def prepare(self, name: str, labels: Sequence[Label]) -> None:
        await self._steps[name].task.prepare(labels, self._tools)

    async def read(self, name: str, sample: Sample, medium: Medium, known: Known) -> Known:
        """A term that fails here gives no reading, and the caller measures it."""
        began = time.monotonic()
        known, _ = await self._steps[name].read(sample, medium, known)
        assert known.drawing
        if known.drawing.failure and not isinstance(known.drawing.failure, Rejected):
            raise known.drawing.failure  # Another node will try.
        if known.drawing.picture:
            await known.drawing.picture.encoded()
        return replace(known, timings={**known.timings, "node": time.monotonic() - began})

    async def close(self) -> None:
        await self._tools.close()
