"""Rendering and measuring on a Ray cluster. The judge, users' own terms and the run log stay in this process."""

import asyncio
from pathlib import Path
from typing import Any

from limner import Config, Pipeline
from limner_plugin.cluster.measurer import ClusterMeasurer
from limner_plugin.cluster.renderer import ClusterRenderer

__all__ = ["RayPool"]


class RayPool(Pipeline):
    """A pipeline that uses every node of a running Ray cluster, including those that join later.

    Unless `render_only`, a node also measures the pictures that it drew, once it has shown that it reads them alike.
    """

    def __init__(
        self,
        config: Config | None = None,
        run: str | Path | None = None,
        address: str = "auto",
        render_only: bool = False,
    ) -> None:
        config = Config.load(config)
        self._renderer = ClusterRenderer(config, address)
        stays_here = render_only or config.embedder.device != "cpu"
        self._on_nodes = None if stays_here else ClusterMeasurer(config, self._renderer, lambda: self.tools.embedder)
        super().__init__(config, run, renderer=self._renderer, nodes=self._on_nodes)
        self._arguments = (config, self.run, address, render_only)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    async def _close(self) -> None:
        if self._on_nodes:
            await self._on_nodes.close()
        await asyncio.gather(super()._close(), self._renderer.close())
