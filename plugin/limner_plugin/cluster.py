"""Rendering on a Ray cluster.

Only rendering leaves this process. Models, the judge's request limit and the run log stay here, so other nodes need
Limner and Chromium but no weights, config files or shared disk.
"""

import asyncio
import logging
import socket
import time
from collections.abc import Coroutine
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import ActorUnschedulableError, RayActorError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from limner import Config, Picture, Pipeline, Rejected, SetupError
from limner.browser import Libraries, Renderer, RenderOptions
from limner.core.errors import describe
from limner.core.once import Once

__all__ = ["RayPool"]

logger = logging.getLogger("limner")

_TRIES = 4
_LOOK_SECONDS = 2
_REST_SECONDS = 60
"""How long a node that could not start is left alone."""
_PATIENCE = 300
"""How long a sketch waits while the cluster has no working node."""


class RayPool(Pipeline):
    """A pipeline that renders on every node of a running Ray cluster, including those that join later."""

    def __init__(self, config: Config | None = None, run: str | Path | None = None, address: str = "auto") -> None:
        super().__init__(config, run)
        self._address = address
        self._tools.renderer = _ClusterRenderer(self.config.render, address)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self._run, self._address)


class _Painter:
    """The actor: one node's browsers."""

    def __init__(self, options: RenderOptions) -> None:
        self._renderer = Renderer(options)

    async def start(self, libraries: Libraries) -> str:
        await self._renderer.start(libraries)
        return version("limner")

    async def render(self, code: str, libraries: Libraries) -> Picture | Rejected:
        try:
            return await self._renderer.render(code, libraries)
        except Rejected as rejection:
            return rejection

    async def close(self) -> None:
        await self._renderer.close()


@dataclass(eq=False)
class _Node:
    id: str
    name: str
    actor: Any
    browsers: int
    busy: int = 0
    checked: set[Libraries] = field(default_factory=set)


class _ClusterRenderer(Renderer):
    def __init__(self, options: RenderOptions, address: str) -> None:
        super().__init__(options)
        self._settings, self._address = options, address
        self._once = Once()
        self._nodes: dict[str, _Node] = {}
        self._resting: dict[str, float] = {}
        self._libraries: set[Libraries] = set()
        self._changed = asyncio.Event()
        self._chores: set[asyncio.Task[None]] = set()
        self._trouble = "no node has a CPU"

    async def start(self, libraries: Libraries = "v1", browsers: int = 1) -> None:
        """Every node that is up must pass a real render, whatever `browsers` is."""

        async def check_all() -> None:
            await self._once("connect", self._connect)
            for _ in range(_TRIES):
                while unchecked := [node for node in self._nodes.values() if libraries not in node.checked]:
                    await asyncio.gather(*(self._check(node, libraries) for node in unchecked))
                if self._nodes:
                    self._libraries.add(libraries)
                    return
                # When a node dies, Ray can also lose an actor that it was placing on a healthy one.
                self._resting.clear()
                await self._enlist()
            raise SetupError(f"the Ray cluster cannot render: {self._trouble}")

        await self._once(libraries, check_all)

    async def render(self, code: str, libraries: Libraries = "v1") -> Picture:
        await self.start(libraries)
        failed: list[_Node] = []
        while True:
            node = await self._free_node(libraries, failed)
            if not ray.is_initialized():  # Calling an actor now would make Ray start a cluster of its own.
                raise RuntimeError("Ray has been shut down")
            node.busy += 1
            try:
                result: Picture | Rejected = await node.actor.render.remote(code, libraries)
                break
            except RayError as error:
                if isinstance(error, RayActorError):
                    self._drop(node, "its actor or the whole node died")
                failed.append(node)
                if len(failed) == _TRIES:
                    raise RuntimeError(f"{_TRIES} tries failed, the last on {node.name}: {_cause(error)}") from None
            finally:
                node.busy -= 1
                self._changed.set()
        if isinstance(result, Rejected):
            raise result
        return result

    async def close(self) -> None:
        await self._once.cancel()
        for chore in self._chores:
            chore.cancel()
        nodes, self._nodes = list(self._nodes.values()), {}
        self._libraries.clear()
        if nodes and ray.is_initialized():
            closing = [asyncio.ensure_future(node.actor.close.remote()) for node in nodes]
            await asyncio.wait([asyncio.gather(*closing, return_exceptions=True)], timeout=20)
            for node in nodes:
                ray.kill(node.actor)

    async def _free_node(self, libraries: Libraries, failed: list[_Node]) -> _Node:
        """The least busy node. Sketches queue here, so that a slow or lost node holds up few of them."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            ready = [node for node in self._nodes.values() if libraries in node.checked]
            # One sketch more than there are browsers hides the trip across the network.
            free = [n for n in [n for n in ready if n not in failed] or ready if n.busy <= n.browsers]
            if free:
                return min(free, key=lambda node: node.busy / node.browsers)
            if ready:
                deadline = time.monotonic() + _PATIENCE
            elif time.monotonic() > deadline:
                raise RuntimeError(f"no Ray node could render for {_PATIENCE} seconds: {self._trouble}")
            self._changed.clear()
            await self._changed.wait()

    async def _connect(self) -> None:
        await asyncio.to_thread(_attach, self._address)
        await self._enlist()
        self._do(self._patrol())

    async def _patrol(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            try:
                for node in await self._enlist():
                    self._do(self._welcome(node))
            except Exception as error:
                self._trouble = f"cannot list the nodes: {describe(error)}"
            self._changed.set()

    async def _enlist(self) -> list[_Node]:
        """Put an actor on each live node with CPUs that has none."""
        new = []
        for found in await asyncio.to_thread(ray.nodes):
            key, cpus = found["NodeID"], int(found["Resources"].get("CPU", 0))
            if found["Alive"] and cpus and key not in self._nodes and self._resting.get(key, 0) < time.monotonic():
                browsers = min(cpus, self._settings.workers or cpus)
                # Reserving the CPUs would starve a trainer that shares the cluster of its placement groups.
                here = NodeAffinitySchedulingStrategy(key, soft=False)
                painter = ray.remote(num_cpus=0, scheduling_strategy=here)(_Painter)
                actor = painter.remote(self._settings.model_copy(update={"workers": browsers}))
                self._nodes[key] = _Node(key, f"Ray node {found['NodeManagerAddress']} ({key[:8]})", actor, browsers)
                new.append(self._nodes[key])
        return new

    async def _welcome(self, node: _Node) -> None:
        try:
            for libraries in list(self._libraries):
                await self._check(node, libraries)
        except SetupError:
            return  # It was logged, and the other nodes carry on.

    async def _check(self, node: _Node, libraries: Libraries) -> None:
        try:
            if (theirs := await node.actor.start.remote(libraries)) != version("limner"):
                raise SetupError(f"it has Limner {theirs}, and this process has {version('limner')}")
        except (RayError, SetupError) as error:
            self._resting[node.id] = time.monotonic() + _REST_SECONDS
            self._drop(node, _cause(error))
            # Ray lists a dead node as alive for a while. Losing it is no fault in the set-up.
            if isinstance(error, RayActorError | ActorUnschedulableError) and not getattr(
                error, "actor_init_failed", False
            ):
                return
            raise SetupError(f"{node.name} cannot render: {_cause(error)}") from None
        if not node.checked:
            logger.info("%s joined with %d browsers", node.name, node.browsers)
        node.checked.add(libraries)
        self._changed.set()

    def _drop(self, node: _Node, cause: str) -> None:
        if self._nodes.get(node.id) is node:
            del self._nodes[node.id]
            self._trouble = f"lost {node.name}: {cause}"
            logger.warning("%s", self._trouble)
            if ray.is_initialized():
                ray.kill(node.actor)

    def _do(self, work: Coroutine[Any, Any, None]) -> None:
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)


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


def _cause(error: Exception) -> str:
    return describe(getattr(error, "cause", None) or error)
