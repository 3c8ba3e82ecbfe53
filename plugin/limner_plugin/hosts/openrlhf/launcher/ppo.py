"""OpenRLHF's own `train_ppo_ray`, with its flags, and two changes that no flag makes.

It reads the rows in the order of their file. OpenRLHF shuffles them with no seed, and differently once a resume has
made the file longer. It also logs the health of each whole step, which a sample's own logs cannot know yet.
"""

import runpy
from typing import Any, Self

import ray
from openrlhf.trainer import ppo_trainer
from openrlhf.utils import deepspeed

from limner.core.scorer import wait
from limner_plugin.hosts.metrics import health_metrics
from limner_plugin.hosts.scorers import running_scorer

_PPOTrainer: Any = ppo_trainer.PPOTrainer.__ray_actor_class__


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


class HealthLoggingTrainer(_PPOTrainer):  # type: ignore[misc]
    def train_step(self, *arguments: Any) -> tuple[dict[str, Any], int]:
        logs, step = super().train_step(*arguments)
        scorer = running_scorer()
        wait(scorer.end_step())
        return logs | {f"limner/{name}": value for name, value in health_metrics(scorer.overview).items()}, step


if __name__ == "__main__":
    ppo_trainer.PPOTrainer = ray.remote(HealthLoggingTrainer)
    deepspeed.DeepspeedStrategy = OrderedStrategy
    runpy.run_module("openrlhf.cli.train_ppo_ray", run_name="__main__")
