"""A Limner reward inside verifiers 0.4.

Copy this file onto verifiers' path as `limner_taskset.py`. It reads the rows of
`limner data eye --host slime --out data`, and scores on the reward server at $LIMNER_URL.
"""

import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import verifiers.v1 as vf

from limner import OutageError, Sample
from limner_plugin.client import Client

__all__ = ["LimnerTaskset"]


@cache
def server() -> Client:
    return Client(os.environ["LIMNER_URL"])


class Question(vf.TaskData):  # type: ignore[misc]
    label: str


class LimnerTask(vf.Task[Question]):  # type: ignore[misc]
    @vf.reward(weight=1.0)  # type: ignore[untyped-decorator]
    async def limner(self, task: Question, trace: vf.Trace) -> float:
        fields = {"completion": trace.last_reply, "prompt": task.prompt_text, "label": task.label}
        (score,) = await server().score([Sample.model_validate(fields)])
        if score.reward is None:  # verifiers marks the rollout as failed, which is better than paying it 0.
            raise OutageError(f"the sample could not be scored: {score.reason}")
        trace.record_metrics(score.terms)
        return score.reward


class LimnerConfig(vf.TasksetConfig):  # type: ignore[misc]
    rows: Path = Path("data/train.jsonl")
    """Text prompts, as `limner data TASK --host slime` writes them: chat messages and a label."""


class LimnerTaskset(vf.Taskset[LimnerTask, LimnerConfig]):  # type: ignore[misc]
    def load(self) -> Iterator[LimnerTask]:
        for line in self.config.rows.read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            yield LimnerTask(Question(prompt=row["prompt"], label=row["label"]), self.config.task)
