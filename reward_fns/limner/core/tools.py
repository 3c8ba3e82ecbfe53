"""What `Attempt.tools` offers to tasks and terms."""

from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.core.medium import Medium
from limner.core.picture import Picture

T = TypeVar("T")

Vector = NDArray[np.float32]

Patches = NDArray[np.float16]
"""The default embedder's tokens for each patch of a picture, as (layers, patches, width)."""

YES_NO = ("yes", "no")


class Renderer(Protocol):
    """Draws in browsers on this machine, or on a cluster."""

    async def start(self, medium: Medium, browsers: int = 1) -> None:
        """Check that up to this many browsers can draw in the medium. Raises SetupError."""

    async def render(self, medium: Medium, source: str) -> Picture:
        """Raises `Rejected` when the source is at fault, and other exceptions when we are."""

    async def close(self) -> None: ...


class Embedder(Protocol):
    """Pictures and phrases as unit vectors in one space."""

    @property
    def name(self) -> str:
        """What a probe or a run log records, so that vectors of different models are never mixed."""

    async def start(self) -> None:
        """Load the image model. Raises SetupError."""

    async def image(self, image: Image.Image) -> Vector: ...

    async def texts(self, phrases: Sequence[str]) -> Vector:
        """One row for each phrase."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Verdict:
    """Each choice's share of the probability or of the votes, and which of the two it is."""

    shares: Mapping[str, float]
    method: str

    @property
    def likeliest(self) -> str:
        return max(self.shares, key=self.shares.__getitem__)


class Judge(Protocol):
    """A vision model that answers questions about pictures."""

    async def start(self, pictures: int = 1) -> str:
        """Check that it answers a question on this many pictures, and say how. Raises SetupError."""

    async def ask(self, pictures: Sequence[Picture], question: str, choices: Sequence[str] = YES_NO) -> Verdict:
        """Put a question whose answer is one of `choices`: lower-case words or single digits."""

    async def write(self, pictures: Sequence[Picture], request: str, max_tokens: int = 64) -> str:
        """Ask for a short text, such as a description."""

    async def close(self) -> None: ...


class Toolbox(Protocol):
    @property
    def renderer(self) -> Renderer: ...

    @property
    def embedder(self) -> Embedder: ...

    @property
    def judge(self) -> Judge: ...

    async def shared(self, key: Hashable, load: Callable[[], Awaitable[T]]) -> T:
        """Load something once, such as a model or a probe. Terms keep such state here so that they stay plain data."""

    async def stored(self, kind: str, key: str, make: Callable[[], Awaitable[Any]]) -> Any:
        """JSON data that is made once for a key. A run keeps it in the folder `kind`, for every process and resume."""

    async def embedding(self, picture: Picture) -> Vector:
        """The picture's embedding, computed once however many terms ask."""

    async def start_patches(self) -> None:
        """Load the model that `patches` needs. Raises SetupError."""

    async def patches(self, picture: Picture) -> Patches:
        """They come with the embedding. Beside another embedder, the default one is loaded and run as well."""

    async def patch_embedding(self, picture: Picture) -> Vector:
        """The picture as the model behind `patches` embeds it."""

    async def region_pool(self, picture: Picture) -> Callable[[Vector], Vector]:
        """What embeds regions of the picture, given each one's share of each patch. Call it inside `on_one_core`."""

    async def patch_texts(self, phrases: Sequence[str]) -> Vector:
        """Phrases as the model behind `patches` and `region_pool` embeds them."""

    async def on_one_core(self, work: Callable[[], T]) -> T:
        """Run work in a thread whose torch uses one core."""
