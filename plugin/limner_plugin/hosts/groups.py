"""Rewards that depend on a sample's group, for hosts that ask about one sample at a time.

An unscored sample gets its group's mean, which has no advantage. With variety on, every sample waits for its group.
"""

import asyncio
import threading
import time
import uuid
from collections import deque
from collections.abc import Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean
from typing import Self

from limner import Sample, Score, Scorer
from limner.core.scorer import submit
from limner.pipeline.formula import quantise

QUIET = 10.0
"""Where a host names no groups: the seconds that an unscored sample waits for news of others with its prompt."""
MEMORY = 60.0
"""Where a host names no groups: the seconds without news after which the same prompt starts a new group."""


@dataclass
class Group:
    """The samples of one prompt, as far as this process has seen them."""

    fallback: float
    """For a group with no scored sample. It is fixed, because hosts magnify any difference within a group."""
    name: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    rewards: deque[float] = field(default_factory=lambda: deque(maxlen=1024))
    scored: deque[tuple[Sample, Score]] = field(default_factory=lambda: deque(maxlen=64))
    """Kept by an adapter that logs figures of the group."""
    compared: list[Score] = field(default_factory=list)
    """The scores that take part in the group stage."""
    varied: Future[list[Score]] | None = None
    busy: int = 0
    """Samples that are being scored now."""
    entered: int = 0
    changed: float = field(default_factory=time.monotonic)

    def mean(self) -> float:
        # Not rounded to 1/1024: in a close group that would be a large advantage. Equal rewards stay exact anyway.
        return fmean(self.rewards) if self.rewards else self.fallback


class GroupTracker:
    """Follows groups while they are scored. Safe across threads and event loops.

    Where the host does not announce a group's samples, one counts as whole after `quiet` seconds without news, and
    the same prompt starts a new group after `memory` seconds without news.
    """

    def __init__(self, quiet: float = 0, memory: float = 0) -> None:
        self._quiet, self._memory = quiet, memory
        self._lock = threading.Lock()
        self._groups: dict[Hashable, Group] = {}
        self._recent: deque[float] = deque(maxlen=256)

    @classmethod
    def for_unnamed_groups(cls) -> Self:
        return cls(QUIET, MEMORY)

    def new_group(self) -> Group:
        with self._lock:
            return self._new_group()

    @contextmanager
    def member(self, key: Hashable) -> Iterator[Group]:
        """Count one sample as under way in its group."""
        with self._lock:
            stale = time.monotonic() - self._memory
            self._groups = {
                name: held
                for name, held in self._groups.items()
                if held.busy or (held.changed > stale and not held.varied)
            }
            if key not in self._groups:
                self._groups[key] = self._new_group()
            group = self._groups[key]
            group.busy += 1
            group.entered += 1
        try:
            yield group
        finally:
            with self._lock:
                group.busy -= 1
                group.changed = time.monotonic()

    def record(self, group: Group, score: Score) -> None:
        with self._lock:
            if score.reward is not None:
                group.rewards.append(score.reward)
                self._recent.append(score.reward)
            if score.receipt and not group.varied:
                group.compared.append(score)

    async def reward(self, group: Group, score: Score, scorer: Scorer, size: int = 0) -> float:
        """What the host is told of a recorded score, after leaving `member`. `size` is the group's, if it is known."""
        if score.reward is not None and not score.receipt:
            return score.reward
        await self.ended(group, size)
        with self._lock:
            if group.compared and not group.varied:
                group.varied = submit(scorer.vary(group.compared))
        paid = await asyncio.shield(asyncio.wrap_future(group.varied)) if group.varied else []
        if score.reward is not None:
            return next((each.reward or 0.0 for each in paid if each.receipt == score.receipt), score.reward)
        taken = sum(each.before_variety - (each.reward or 0.0) for each in paid if each.before_variety)
        with self._lock:
            return group.mean() - taken / max(len(group.rewards), 1)

    async def ended(self, group: Group, size: int = 0) -> None:
        # An unannounced group never ends if its prompt keeps coming, and OpenRLHF waits only so long for a URL.
        deadline = time.monotonic() + self._memory if self._memory else float("inf")
        while time.monotonic() < deadline and (
            group.busy or group.entered < size or time.monotonic() < group.changed + self._quiet
        ):
            await asyncio.sleep(0.02)

    def _new_group(self) -> Group:
        return Group(quantise(fmean(self._recent)) if self._recent else 0.0)
