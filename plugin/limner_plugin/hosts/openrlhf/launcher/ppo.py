"""OpenRLHF's own `train_ppo_ray`, with its flags, but reading the rows in the order of their file.

No flag does that. It shuffles them with no seed, and differently once a resume has made the file longer.
"""

import runpy
from typing import Any, Self

from openrlhf.utils import deepspeed


class RowNumbers:
    """A sampler that counts upwards. Its state has the key of torchdata's, which older checkpoints hold."""

    def __init__(self, rows: int) -> None:
        self._rows, self._next = rows, 0

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Self:
        self._next = 0
        return self

    def __next__(self) -> int:
        if self._next >= self._rows:
            raise StopIteration
        self._next += 1
        return self._next - 1

    def state_dict(self) -> dict[str, int]:
        return {"yielded": self._next}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self._next = state["yielded"]


class OrderedStrategy(deepspeed.DeepspeedStrategy):  # type: ignore[misc]
    def setup_dataloader(self, rows: Any, *arguments: Any, **keywords: Any) -> Any:
        return super().setup_dataloader(rows, *arguments, **keywords, sampler=RowNumbers(len(rows)))


if __name__ == "__main__":
    deepspeed.DeepspeedStrategy = OrderedStrategy
    runpy.run_module("openrlhf.cli.train_ppo_ray", run_name="__main__")
