"""Rendering on the nodes of a Ray cluster, as they come and go."""

import asyncio
import logging
import math
import socket
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

import ray
from ray.exceptions import ActorUnschedulableError, RayActorError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from limner import Config, Picture, Rejected, SetupError
from limner.core import Medium
from limner.core.errors import describe
from limner.core.once import Once
from limner.core.version import VERSION
from limner_plugin.cluster.actor import NodeActor

logger = logging.getLogger("limner")

T = TypeVar("T")

CPUS_PER_ACTOR = 8
"""Python's global lock keeps one process from using more, so a larger node gets several."""

_TRIES = 4
_POLL_SECONDS = 2
_RETRY_SECONDS = 60
"""How long a node that could not start is left alone."""
_WAIT_SECONDS = 300
"""How long a sketch waits while the cluster has no working node."""


@dataclass(eq=False)
class Node:
    """A Ray node, or one share of a large one."""

    id: str
    name: str
    actor: Any
    browsers: int
    cpus: int
    busy: int = 0
    checked: set[Medium] = field(default_factory=set)


class ClusterRenderer:
    """A `Renderer` that sends each drawing to the least busy node."""

    def __init__(self, config: Config, address: str) -> None:
        self._config, self._address = config, address
        self._once = Once()
        self._nodes: dict[str, Node] = {}
        self._retry_at: dict[str, float] = {}
        self._media: set[Medium] = set()
        self._changed = asyncio.Event()
        self._background: set[asyncio.Task[None]] = set()
        self._last_failure = "no node has a CPU"

    async def start(self, medium: Medium, browsers: int = 1) -> None:
        """Every node that is up must pass a real render, whatever `browsers` is."""

        async def check_all() -> None:
            await self._once("connect", self._connect)
            for _ in range(_TRIES):
                while unchecked := [node for node in self._nodes.values() if medium not in node.checked]:
                    await asyncio.gather(*(self._check(node, medium) for node in unchecked))
                if self._nodes:
                    self._media.add(medium)
                    return
                # When a node dies, Ray can also lose an actor that it was placing on a healthy one.
                self._retry_at.clear()
                await self._add_nodes()
            raise SetupError(f"the Ray cluster cannot render: {self._last_failure}")

        await self._once(medium, check_all)

    async def render(self, medium: Medium, source: str) -> Picture:
        result: Picture | Rejected = await self.on_a_node(medium, lambda node: node.actor.render.remote(medium, source))
        if isinstance(result, Rejected):
            raise result
        return result

    @property
    def nodes(self) -> list[Node]:
        return list(self._nodes.values())

    async def on_a_node(self, medium: Medium, call: Callable[[Node], Awaitable[T]]) -> T:
        """Make the call on a node that can draw in this medium, and on another if that one fails."""
        await self.start(medium)
        failed: list[Node] = []
        while True:
            node = await self._free_node(medium, failed)
            if not ray.is_initialized():  # Calling an actor now would make Ray start a cluster of its own.
                raise RuntimeError("Ray has been shut down")
            node.busy += 1
            try:
                return await call(node)
            except RayError as error:
                if isinstance(error, RayActorError):
                    self._drop(node, "its actor or the whole node died")
                failed.append(node)
                if len(failed) == _TRIES:
                    raise RuntimeError(f"{_TRIES} tries failed, the last on {node.name}: {message_of(error)}") from None
            finally:
                node.busy -= 1
                self._changed.set()

    async def close(self) -> None:
        await self._once.cancel()
        for task in self._background:
            task.cancel()
        nodes, self._nodes = self.nodes, {}
        self._media.clear()
        if nodes and ray.is_initialized():
            closing = [asyncio.ensure_future(node.actor.close.remote()) for node in nodes]
            await asyncio.wait([asyncio.gather(*closing, return_exceptions=True)], timeout=20)
            for node in nodes:
                ray.kill(node.actor)

    async def _free_node(self, medium: Medium, failed: list[Node]) -> Node:
        """The least busy node. Sketches queue here, so that a slow or lost node holds up few of them."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            ready = [node for node in self._nodes.values() if medium in node.checked]
            # A node gets a sample for each browser to draw, and one for each CPU to measure.
            free = [n for n in [n for n in ready if n not in failed] or ready if n.busy < n.browsers + n.cpus]
            if free:
                return min(free, key=lambda node: node.busy / node.browsers)
            if ready:
                deadline = time.monotonic() + _WAIT_SECONDS
            elif time.monotonic() > deadline:
                raise RuntimeError(f"no Ray node could render for {_WAIT_SECONDS} seconds: {self._last_failure}")
            self._changed.clear()
            await self._changed.wait()

    async def _connect(self) -> None:
        await asyncio.to_thread(_attach, self._address)
        await self._add_nodes()
        self._in_background(self._watch_nodes())

    async def _watch_nodes(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                for node in await self._add_nodes():
                    self._in_background(self._check_new_node(node))
            except Exception as error:
                self._last_failure = f"cannot list the nodes: {describe(error)}"
            self._changed.set()

    async def _add_nodes(self) -> list[Node]:
        """Put actors on each live node with CPUs that lacks them."""
        new = []
        for found in await asyncio.to_thread(ray.nodes):
            cpus = int(found["Resources"].get("CPU", 0)) if found["Alive"] else 0
            shares = math.ceil(cpus / CPUS_PER_ACTOR)
            for key in (f"{found['NodeID']}/{share}" for share in range(shares)):
                if key not in self._nodes and self._retry_at.get(key, 0) < time.monotonic():
                    self._nodes[key] = self._new_node(key, found, shares)
                    new.append(self._nodes[key])
        return new

    def _new_node(self, key: str, found: dict[str, Any], shares: int) -> Node:
        render, embedder, cpus = self._config.render, self._config.embedder, int(found["Resources"]["CPU"])
        browsers = math.ceil(min(cpus, render.workers or cpus) / shares)
        threads = math.ceil((embedder.threads or max(2, cpus // 2)) / shares)
        config = Config(
            render=render.model_copy(update={"workers": browsers}),
            embedder=embedder.model_copy(update={"threads": threads}),
            failures=self._config.failures,
        )
        # Reserving the CPUs would starve a trainer that shares the cluster of its placement groups.
        here = NodeAffinitySchedulingStrategy(found["NodeID"], soft=False)
        actor = ray.remote(num_cpus=0, scheduling_strategy=here)(NodeActor).remote(config)
        return Node(key, f"Ray node {found['NodeManagerAddress']} ({key[:8]})", actor, browsers, cpus // shares)

    async def _check_new_node(self, node: Node) -> None:
        try:
            for medium in list(self._media):
                await self._check(node, medium)
        except SetupError:
            return  # It was logged, and the other nodes carry on.

    async def _check(self, node: Node, medium: Medium) -> None:
        try:
            if (theirs := await node.actor.start.remote(medium)) != VERSION:
                raise SetupError(f"it has Limner {theirs}, and this process has {VERSION}")
        except (RayError, SetupError) as error:
            self._retry_at[node.id] = time.monotonic() + _RETRY_SECONDS
            self._drop(node, message_of(error))
            # Ray lists a dead node as alive for a while. Losing it is no fault in the set-up.
            if isinstance(error, RayActorError | ActorUnschedulableError) and not getattr(
                error, "actor_init_failed", False
            ):
                return
            raise SetupError(f"{node.name} cannot render: {message_of(error)}") from None
        if not node.checked:
            logger.info("%s joined with %d browsers", node.name, node.browsers)
        node.checked.add(medium)
        self._changed.set()

    def _drop(self, node: Node, cause: str) -> None:
        if self._nodes.get(node.id) is node:
            del self._nodes[node.id]
            self._last_failure = f"lost {node.name}: {cause}"
            logger.warning("%s", self._last_failure)
            if ray.is_initialized():
                ray.kill(node.actor)

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)


def _attach(address: str) -> None:
    """Join a running cluster. Other forms of address would make Ray start one."""
    if ray.is_initialized():
        return
    try:
        if address != "auto":
            host, _, port = address.rpartition(":")
            if not (host and port.isdigit()) or "/" in host:
                raise ValueError("expected HOST:PORT or auto")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()  # Ray retries for minutes.
        ray.init(address=address, logging_level=logging.ERROR)
    except Exception as error:
        raise SetupError(f"cannot join the Ray cluster at {address!r}: {describe(error)}") from None


def message_of(error: Exception) -> str:
    return describe(getattr(error, "cause", None) or error)
