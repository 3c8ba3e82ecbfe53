"""Measuring each picture on the node that drew it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence

from PIL import Image

from limner import Config, Picture, Rejected, Sample, SetupError, Task, Term
from limner.core import Label, Medium
from limner.core.term import is_built_in
from limner.core.tools import Embedder
from limner.pipeline.digests import term_digest
from limner.pipeline.measuring import Known
from limner_plugin.cluster.renderer import ClusterRenderer, Node, message_of

logger = logging.getLogger("limner")

SAME_EMBEDDING = 0.9999
"""The least cosine between a node's embedding of a test picture and ours. Processors differ in the precision that
they choose, and samples of one group must not be paid differently for that."""


class ClusterMeasurer:
    """A `Measurer`. Whatever a node cannot measure, or not yet, is left to the pipeline, so no sample is lost by it."""

    def __init__(self, config: Config, renderer: ClusterRenderer, embedder: Callable[[], Embedder]) -> None:
        self._config, self._renderer, self._embedder = config, renderer, embedder
        self._checks: dict[tuple[Node, str], asyncio.Task[bool]] = {}

    async def draw_and_measure(
        self, task: str, terms: Mapping[str, Term], sample: Sample, medium: Medium
    ) -> tuple[Picture, Known]:
        """It takes one call to Ray, since the calls are most of what a sample costs this process."""
        last_turn = sample.model_copy(update={"earlier": []})

        def call(node: Node) -> Awaitable[tuple[Picture | Rejected, Known]]:
            check = self._checked(node, task, terms)
            measures = check.done() and check.result()
            return node.actor.draw_and_measure.remote(last_turn, medium, task if measures else None)  # type: ignore[no-any-return]

        picture, known = await self._renderer.on_a_node(medium, call)
        if isinstance(picture, Rejected):
            raise picture
        return picture, known

    async def prepare(self, name: str, task: Task, terms: Mapping[str, Term], labels: Sequence[Label]) -> bool:
        """Every node prepares all the labels, since a sample may go to any."""

        async def on(node: Node) -> bool:
            measures = await asyncio.shield(self._checked(node, name, terms))
            if measures and is_built_in(type(task)):
                await node.actor.prepare.remote(task, labels)
            return measures

        return True in await asyncio.gather(*map(on, self._renderer.nodes), return_exceptions=True)

    async def close(self) -> None:
        checks, self._checks = list(self._checks.values()), {}
        for check in checks:
            check.cancel()
        await asyncio.gather(*checks, return_exceptions=True)

    def _checked(self, node: Node, task: str, terms: Mapping[str, Term]) -> asyncio.Task[bool]:
        """Whether the node may measure this task's pictures. It is found out once."""
        if (node, task) not in self._checks:
            self._checks[node, task] = asyncio.create_task(self._check(node, task, terms))
        return self._checks[node, task]

    async def _check(self, node: Node, task: str, terms: Mapping[str, Term]) -> bool:
        # The judge's request limit is kept here, and a user's term may need any file on this machine.
        terms = {name: term for name, term in terms.items() if term.stage < 2 and is_built_in(type(term))}
        if not any(term.stage == 1 for term in terms.values()):
            return False
        try:
            test = Image.effect_mandelbrot((256, 256), (-2, -1.5, 1, 1.5), 50).convert("RGB")
            digests = await asyncio.to_thread(
                lambda: {name: term_digest(term, self._config) for name, term in terms.items()}
            )
            theirs, ours = await asyncio.gather(
                node.actor.start_terms.remote(task, terms, digests, test), self._embedder().image(test)
            )
            if float(theirs @ ours) < SAME_EMBEDDING:
                raise SetupError("its embeddings differ from ours; set embedder.precision")
        except Exception as error:
            logger.warning("%s only renders for task %s: %s", node.name, task, message_of(error))
            return False
        logger.info("%s now measures the pictures of task %s", node.name, task)
        return True
