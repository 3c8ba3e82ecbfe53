"""What runs on each node."""

import time
from collections.abc import Mapping, Sequence

from PIL import Image

from limner import Attempt, Config, Picture, Rejected, Sample, SetupError, Task, Term
from limner.core import Label, Medium, Vector
from limner.core.version import VERSION
from limner.pipeline.digests import term_digest
from limner.pipeline.measuring import Known, Measurement
from limner.pipeline.toolbox import Toolbox


class NodeActor:
    """One node's browsers and embedder. Its config has no tasks, so the node needs none of the user's files."""

    def __init__(self, config: Config) -> None:
        self._config, self._tools = config, Toolbox(config)
        self._terms: dict[str, Mapping[str, Term]] = {}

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

    async def start_terms(
        self, task: str, terms: Mapping[str, Term], digests: Mapping[str, str], test: Image.Image
    ) -> Vector:
        """Start a task's terms, and embed a test picture. Raises SetupError if their files differ from the caller's."""
        for name, term in terms.items():
            if term_digest(term, self._config) != digests[name]:
                raise SetupError(f"the files of term {name} are missing or different there")
            await term.start(self._tools)
        self._terms[task] = terms
        return await self._tools.embedder.image(test)

    async def prepare(self, task: Task, labels: Sequence[Label]) -> None:
        await task.prepare(labels, self._tools)

    async def draw_and_measure(
        self, sample: Sample, medium: Medium, task: str | None
    ) -> tuple[Picture | Rejected, Known]:
        """With no task, it only draws. A term that fails here gives no reading, and the caller measures it."""
        try:
            picture = await self.render(medium, medium.extract(sample.completion, sample.truncated))
        except Rejected as rejection:
            return rejection, Known()
        if task is None or isinstance(picture, Rejected):
            return picture, Known()
        began, attempt = time.monotonic(), Attempt(sample, picture, self._tools, medium=medium)
        measurement = Measurement(self._terms[task], attempt, self._config.failures)
        await measurement.run()
        timings = {**measurement.timings, "node": time.monotonic() - began}
        return picture, Known(measurement.readings, self._tools.known_embedding(picture), timings)

    async def close(self) -> None:
        await self._tools.close()
