"""Renders, and examples with their patch tokens, kept on disk: making them is most of the build's work."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from examples import Example
from limner import Picture, Pipeline, Sample
from limner.core.scorer import wait
from limner.files.atomic import write_atomically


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
        example.tokens = wait(self.pipeline.tools.patches(Picture(example.image)))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, pickle.dumps(example))
        return example
