"""Stopping a run whose samples keep going unscored."""

from collections import Counter, deque
from collections.abc import Iterable

from limner.core import Score
from limner.errors import OutageError


class OutageWatch:
    """Remembers the last `window` scores."""

    def __init__(self, window: int, max_unscored: float) -> None:
        self._recent: deque[str | None] = deque(maxlen=window)
        self._allowed = window * max_unscored

    def observe(self, scores: Iterable[Score]) -> None:
        """Raise OutageError if these scores include an unscored one and the window now holds too many."""
        causes = [(score.reason or "unknown") if score.status == "unscored" else None for score in scores]
        self._recent.extend(causes)
        failures = Counter(filter(None, self._recent))
        if any(causes) and failures.total() > self._allowed:
            raise OutageError(
                f"{failures.total()} of the last {len(self._recent)} samples could not be scored. "
                f"The most common cause: {failures.most_common(1)[0][0]}"
            )
