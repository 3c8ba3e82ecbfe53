"""Work on a picture that is done once, however many terms ask for it."""

import weakref
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from limner.core.once import Once
from limner.core.picture import Picture

T = TypeVar("T")


class PerPicture(Generic[T]):
    """Keeps each result for as long as its picture lives. Work that failed runs again on the next call."""

    def __init__(self) -> None:
        self._jobs: weakref.WeakKeyDictionary[Picture, Once] = weakref.WeakKeyDictionary()

    async def get(self, picture: Picture, work: Callable[[], Awaitable[T]], key: Hashable = None) -> T:
        """`key` is whatever else the result depends on."""
        return await self._jobs.setdefault(picture, Once())(key, work)

    def known(self, picture: Picture) -> T | None:
        """The first result for the picture, if there is one yet."""
        return next(iter(self._jobs.get(picture, Once()).results()), None)
