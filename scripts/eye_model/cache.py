"""Renders, and examples with their patch tokens, kept on disk: making them is most of the build's work."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from examples import Example
from limner import Pipeline, Sample
from limner.core.scorer import wait
from limner.files.atomic import write_atomically
from limner.models.embedder.backends import local_folder
from limner.models.embedder.features import DEFAULT_MODEL, PATCH_LAYERS
from limner.models.embedder.int8 import int8_works
from limner.models.embedder.siglip import SiglipTower, normalised


@dataclass
class Cache:
    folder: Path
    pipeline: Pipeline

    def picture(self, code: str) -> Image.Image:
        path = self.folder / "pictures" / f"{hashlib.sha256(code.encode()).hexdigest()[:20]}.png"
        if not path.exists():
            drawing = wait(self.pipeline.draw(Sample(completion=code)))
            if drawing.failure or drawing.picture.error:
                raise RuntimeError(
                    f"{drawing.failure or drawing.picture.error}, in the sketch that starts {code[:200]}"
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, drawing.picture.png)
        with Image.open(path) as image:
            return image.convert("RGB")

    def example(self, name: str, make: Callable[[], Example]) -> Example:
        path = self.folder / "examples" / f"{name.replace('/', '-')}.pickle"
        if path.exists():
            return pickle.loads(path.read_bytes())
        example = make()
        example.tokens = self._tokens(example)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, pickle.dumps(example))
        return example

    @cached_property
    def _tower(self) -> SiglipTower:
        if local_folder(DEFAULT_MODEL) is None:
            wait(self.pipeline.tools.embedder.start())  # Downloads it.
        return SiglipTower(local_folder(DEFAULT_MODEL), torch.float32, int8_works())

    @torch.inference_mode()
    def _tokens(self, example: Example) -> np.ndarray:
        """As the embedder gives them, without running the layers that come after the last one."""
        passed = self._tower.hidden_states(self._tower.prepare(example.image)[None])
        states = list(islice(passed, max(PATCH_LAYERS) + 1))
        return normalised([states[layer] for layer in PATCH_LAYERS])[0].numpy()
