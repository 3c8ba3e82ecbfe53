"""How long jobs let a caller show their progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], total: int | None, /) -> Iterable[T]:
        """The same items, each passed on as it is ready."""


def no_progress(items: Iterable[T], total: int | None, /) -> Iterable[T]:
    return items
