"""How the examples look, to the embedder and in their pixels."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limner.core import Toolbox, Vector
from limner.core.errors import InputError

from .folder import Example, training_examples
from .painted import picture_of, spread
from .traits import Ranges, Traits, picture_traits

MAX_SEEN = 48
"""More examples would slow each start, and hardly move the figures."""


@dataclass(frozen=True)
class Looks:
    vectors: Vector
    ranges: Ranges

    @classmethod
    async def shared(cls, tools: Toolbox, folder: Path) -> "Looks":
        async def load() -> Looks:
            examples = await asyncio.to_thread(training_examples, folder)
            looks = await asyncio.gather(*(_look(tools, example) for example in spread(examples, MAX_SEEN)))
            seen = [each for each in looks if each]
            if len(seen) < 2:
                raise InputError(f"{folder}: fewer than two of the examples can be drawn and seen on white")
            return cls(np.stack([vector for vector, _ in seen]), Ranges([traits for _, traits in seen]))

        return await tools.shared(("looks", folder), load)

    def likeness(self, vector: Vector) -> tuple[float, float]:
        """The mean cosine to the examples, in which their subjects cancel out, and a low one among their own."""
        count, total = len(self.vectors), self.vectors.sum(axis=0)
        among = (self.vectors @ total - 1) / (count - 1)
        return float(vector @ total) / count, float(np.quantile(among, 0.1))


async def _look(tools: Toolbox, example: Example) -> tuple[Vector, Traits] | None:
    if (picture := await picture_of(example, tools.renderer)) is None:
        return None
    return await tools.embedding(picture), await asyncio.to_thread(picture_traits, picture.image)
