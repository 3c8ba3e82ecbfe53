"""Rendering and embedding, kept on disk: they are most of the build's work."""

import asyncio
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from diskcache import Cache
from PIL import Image
from rich.progress import track
from written import written

from limner import Picture, Pipeline, Rejected
from limner.core.scorer import in_order, wait
from limner.media.svg.medium import Svg
from limner.scoring.audit.dressing import CHANGES
from limner.tasks.draw.calibration import doodle_inputs, writing_inputs
from limner.tasks.draw.finder.figure import patch_shares

SAMPLED_PATCHES = 24


@dataclass(frozen=True)
class Seen:
    embedding: np.ndarray
    doodle_inputs: np.ndarray
    patches: np.ndarray
    """A sample of the inputs to the probe for writing."""
    is_written: np.ndarray
    """For each of those patches."""
    is_large: bool
    """Much clip art is a speck on a page."""


class Looker:
    def __init__(self, pipeline: Pipeline, folder: Path) -> None:
        self._tools, self._cache = pipeline.tools, Cache(folder, eviction_policy="none")
        self._room = asyncio.Semaphore(8)

    def drawings(self, sources: Iterable[str]) -> dict[str, Seen]:
        """Those that can be drawn."""
        sources = list(dict.fromkeys(sources))
        seen = track(in_order(map(self._drawing, sources)), "Drawings", len(sources))
        return {source: each for source, each in zip(sources, seen, strict=True) if each}

    def dressed(self, sources: list[str]) -> dict[str, Seen]:
        """Each with one to three of the audit's cheap changes, such as shading or a frame."""
        seen = track(in_order(self._drawing(source, is_dressed=True) for source in sources), "Dressing", len(sources))
        return dict(zip(sources, seen, strict=True))

    def writing(self, count: int) -> list[Seen]:
        return list(track(in_order(map(self._writing, range(count))), "Writing", count))

    def phrases(self, phrases: list[str]) -> np.ndarray:
        return wait(self._tools.patch_texts(phrases))

    async def _drawing(self, source: str, is_dressed: bool = False) -> Seen | None:
        key = hashlib.sha256(source.encode()).hexdigest() + " dressed" * is_dressed
        if key not in self._cache:
            async with self._room:
                try:
                    picture = await self._tools.renderer.render(Svg(), source)
                except Rejected:
                    self._cache[key] = None
                else:
                    picture = Picture(_dressed(picture.image, Random(source))) if is_dressed else picture
                    chosen = np.random.default_rng(len(source)).permutation(196)[:SAMPLED_PATCHES]
                    self._cache[key] = await self._seen(picture, chosen, np.zeros(196))
        return self._cache[key]

    async def _writing(self, number: int) -> Seen:
        if number not in self._cache:
            async with self._room:
                example = written(number)
                (shares,) = patch_shares([example.mask])
                is_blank = (shares == 0) & (np.random.default_rng(number).random(196) < 0.35)
                self._cache[number] = await self._seen(Picture(example.image), is_blank | (shares > 0.08), shares)
        return self._cache[number]

    async def _seen(self, picture: Picture, chosen: np.ndarray, shares: np.ndarray) -> Seen:
        embedding, patches = await self._tools.patch_embedding(picture), await self._tools.patches(picture)
        sample = writing_inputs(patches)[chosen].astype(np.float16)
        return Seen(embedding, doodle_inputs(embedding, patches), sample, shares[chosen] > 0, _is_large(picture.image))


def _dressed(image: Image.Image, random: Random) -> Image.Image:
    names = [name for name in CHANGES if name != "repetition"]
    for name in sorted(random.sample(names, random.choice([1, 1, 2, 3])), key=names.index):
        image = CHANGES[name](image)
    return image


def _is_large(image: Image.Image) -> bool:
    pixels = np.asarray(image.resize((64, 64), Image.Resampling.BOX), int)
    rows, columns = np.nonzero(np.abs(pixels - pixels[0, 0]).max(axis=2) > 20)
    return len(rows) > 0 and min(np.ptp(rows), np.ptp(columns)) >= 13 and max(np.ptp(rows), np.ptp(columns)) >= 30
