"""Taking the step from a sample to its readings on a node."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from PIL import Image

from limner import Config, Sample, SetupError, Task
from limner.core import Drawing, Label
from limner.core.term import is_built_in
from limner.core.tools import Embedder
from limner.pipeline.digests import term_digest
from limner.pipeline.step import Known, Step
from limner_plugin.cluster.renderer import ClusterRenderer, Node, message_of

logger = logging.getLogger("limner")

SAME_EMBEDDING = 0.9999
"""The least cosine between a node's embedding of a test picture and ours. Processors differ in the precision that
they choose, and samples of one group must not be paid differently for that."""


class ClusterMeasurer:
    """The pipeline's `Nodes`. What a node cannot do, or not yet, is left to the pipeline, so no sample is lost."""

    def __init__(self, config: Config, renderer: ClusterRenderer, embedder: Callable[[], Embedder]) -> None:
        self._config, self._renderer, self._embedder = config, renderer, embedder
        self._checks: dict[tuple[Node, str], asyncio.Task[bool]] = {}

    async def begin(self, step: Step, sample: Sample) -> Known:
        """A built-in task takes one call to Ray. The calls are most of what a sample costs this process."""
        medium = step.task.medium_for(sample.label)
        if medium is None or sample.picture is not None:
            return Known()
        known = Known()
        if not (is_built_in(type(step.task)) and is_built_in(type(medium))):  # A user's code runs only here.
            known = Known(drawing := await step.draw(sample, medium))
            if drawing.picture is None:
                return known
        last_turn = sample.model_copy(update={"earlier": []})

        async def call(node: Node) -> Known:
            check = self._checked(node, step)
            is_ready = check.done() and check.result()
            return await node.actor.read.remote(step.name, last_turn, medium, known) if is_ready else known

        try:
            return await self._renderer.on_a_node(medium, call)
        except Exception as error:
            lost = Drawing(failure=error, task=step.name, medium=medium.name, truncated=sample.truncated)
            return Known(known.drawing or lost)

    async def prepare(self, step: Step, labels: Sequence[Label]) -> bool:
        """Every node prepares all the labels, since a sample may go to any."""

        async def on(node: Node) -> bool:
            if measures := await asyncio.shield(self._checked(node, step)):
                await node.actor.prepare.remote(step.name, labels)
            return measures

        return True in await asyncio.gather(*map(on, self._renderer.nodes), return_exceptions=True)

    async def close(self) -> None:
        checks, self._checks = list(self._checks.values()), {}
        for check in checks:
            check.cancel()
        await asyncio.gather(*checks, return_exceptions=True)

    def _checked(self, node: Node, step: Step) -> asyncio.Task[bool]:
        """Whether the node may measure this task's pictures. It is found out once."""
        if (node, step.name) not in self._checks:
            self._checks[node, step.name] = asyncio.create_task(self._check(node, step))
        return self._checks[node, step.name]

    async def _check(self, node: Node, step: Step) -> bool:
        # The judge's request limit is kept here, and a user's term may need any file on this machine.
        stay = {name for name, term in step.terms.items() if term.stage >= 2 or not is_built_in(type(term))}
        # Any of those may reject the picture, so the node stops at the first stage that has one.
        last_stage = min((step.terms[name].stage for name in stay), default=1)
        terms = {name: term for name, term in step.terms.items() if name not in stay and term.stage <= last_stage}
        task = step.task if is_built_in(type(step.task)) else Task(max_aspect=step.task.max_aspect)
        if not any(term.stage == 1 for term in terms.values()):
            return False
        try:
            test = Image.effect_mandelbrot((256, 256), (-2, -1.5, 1, 1.5), 50).convert("RGB")
            digests = await asyncio.to_thread(
                lambda: {name: term_digest(term, self._config) for name, term in terms.items()}
            )
            theirs, ours = await asyncio.gather(
                node.actor.start_step.remote(step.name, task, terms, digests, test), self._embedder().image(test)
            )
            if float(theirs @ ours) < SAME_EMBEDDING:
                raise SetupError("its embeddings differ from ours; set embedder.precision")
        except Exception as error:
            logger.warning("%s only renders for task %s: %s", node.name, step.name, message_of(error))
            return False
        logger.info("%s now measures the pictures of task %s", node.name, step.name)
        return True
