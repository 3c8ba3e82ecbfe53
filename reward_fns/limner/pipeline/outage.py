"""Stopping a run whose samples keep going unscored."""

from collections import Counter, deque
from collections.abc import Iterable

from limner.core import Score
from limner.core.errors import OutageError


class OutageWatch:
    """Remembers the last `window` scores."""

    def __init__(self, window: int, max_unscored: float) -> None:
        self._recent: deque[str | None] = deque(maxlen=window)
        self._allowed = window * max_unscored

    def observe(self, scores: Iterable[Score]) -> None:
        """Raise OutageError if any of these scores is unscored and leaves too many in the window."""
        outage = None
        for score in scores:
            self._recent.append((score.reason or "unknown") if score.status == "unscored" else None)
            if self._recent[-1] and (failures := Counter(filter(None, self._recent))).total() > self._allowed:
                outage = OutageError(
                    f"{failures.total()} of the last {len(self._recent)} samples could not be scored. "
                    f"The most common cause: {failures.most_common(1)[0][0]}"
                )
        if outage:
            raise outage
