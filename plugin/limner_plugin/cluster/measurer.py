"""Measuring each picture on the node that drew it."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

import ray
from PIL import Image
from ray.exceptions import RayError

from limner import Config, Picture, Sample, SetupError, Term
from limner.core import Medium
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

    async def measure(
        self, task: str, terms: Mapping[str, Term], sample: Sample, picture: Picture, medium: Medium | None
    ) -> Known:
        # The judge's request limit is kept here, and a user's term may need any file on this machine.
        sent = {name: term for name, term in terms.items() if term.stage < 2 and is_built_in(type(term))}
        node = self._renderer.drawn_on.get(picture)
        if node is None or not any(term.stage == 1 for term in sent.values()) or not ray.is_initialized():
            return Known()
        if (node, task) not in self._checks:
            self._checks[node, task] = asyncio.create_task(self._check(node, task, sent))
        if not (self._checks[node, task].done() and self._checks[node, task].result()):
            return Known()
        began = time.monotonic()
        last_turn = sample.model_copy(update={"earlier": []})
        try:
            known: Known = await node.actor.measure.remote(task, last_turn, picture, medium)
        except RayError:
            return Known()  # The renderer notices a lost node.
        return replace(known, timings={**known.timings, "node": time.monotonic() - began})

    async def close(self) -> None:
        checks, self._checks = list(self._checks.values()), {}
        for check in checks:
            check.cancel()
        await asyncio.gather(*checks, return_exceptions=True)

    async def _check(self, node: Node, task: str, terms: Mapping[str, Term]) -> bool:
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
