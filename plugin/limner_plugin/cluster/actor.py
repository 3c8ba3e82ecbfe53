"""What runs on each node."""

from collections.abc import Mapping
from importlib.metadata import version

from PIL import Image

from limner import Attempt, Config, Picture, Rejected, Sample, SetupError, Term
from limner.core import Medium, Vector
from limner.pipeline.digests import term_digest
from limner.pipeline.measuring import Known, Measurement
from limner.pipeline.toolbox import Toolbox


class NodeActor:
    """One node's browsers and embedder. Its config has no tasks, so the node needs none of the user's files."""

    def __init__(self, config: Config) -> None:
        self._config, self._tools = config, Toolbox(config)

    async def start(self, medium: Medium) -> str:
        await self._tools.renderer.start(medium)
        return version("limner")

    async def render(self, medium: Medium, source: str) -> Picture | Rejected:
        try:
            return await self._tools.renderer.render(medium, source)
        except Rejected as rejection:
            return rejection

    async def start_terms(self, terms: Mapping[str, Term], digests: Mapping[str, str], test: Image.Image) -> Vector:
        """Start the terms, and embed a test picture. Raises SetupError if a term's files differ from the caller's."""
        for name, term in terms.items():
            if term_digest(term, self._config) != digests[name]:
                raise SetupError(f"the files of term {name} are missing or different there")
            await term.start(self._tools)
        return await self._tools.embedder.image(test)

    async def measure(self, terms: Mapping[str, Term], sample: Sample, picture: Picture) -> Known:
        """A term that fails here gives no reading, and the caller measures it."""
        measurement = Measurement(terms, Attempt(sample, picture, self._tools), self._config.failures)
        await measurement.run()
        return Known(measurement.readings, self._tools.known_embedding(picture), measurement.timings)

    async def close(self) -> None:
        await self._tools.close()
