"""How the order inside each prompt group changes between two scorings. The order is all that a policy learns from."""

from dataclasses import dataclass, field
from itertools import combinations


@dataclass
class GroupChange:
    step: int
    about: str
    """The group's category, or else its task."""
    names: list[str] = field(default_factory=list)
    before: list[float | None] = field(default_factory=list)
    after: list[float | None] = field(default_factory=list)

    def add(self, name: str, before: float | None, after: float | None) -> None:
        self.names.append(name)
        self.before.append(before)
        self.after.append(after)

    def pairs(self) -> tuple[int, int]:
        """How many pairs changed order, and how many there are. Making or breaking a tie is a change."""
        scored = [
            (old, new) for old, new in zip(self.before, self.after, strict=True) if not (old is None or new is None)
        ]
        changes = [(a > b, a < b) != (c > d, c < d) for (a, c), (b, d) in combinations(scored, 2)]
        return sum(changes), len(changes)

    def ranking(self, rewards: list[float | None]) -> list[int]:
        """The positions of the scored samples, best first."""
        scored = {index: reward for index, reward in enumerate(rewards) if reward is not None}
        return sorted(scored, key=lambda index: -scored[index])
