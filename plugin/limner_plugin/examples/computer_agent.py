"""An agent loop for your own policy and computer. `milestones` scores it by the task files in desktop/."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Protocol

from limner import Config, Pipeline, Sample, Score

Policy = Callable[[str, list[str], bytes], Awaitable[str]]
"""Gives the next action, from the instruction, the actions so far and a screenshot."""


class Computer(Protocol):
    async def screenshot(self) -> bytes: ...

    async def act(self, action: str) -> None: ...


scorer = Pipeline(Config(task="milestones", tasks={"milestones": {"folder": "desktop"}}))


async def episode(policy: Policy, computer: Computer, instruction: str, label: Mapping[str, Any]) -> Score:
    actions: list[str] = []
    while len(actions) < label["max_steps"] and "done" not in actions:
        actions.append(await policy(instruction, actions, await computer.screenshot()))
        await computer.act(actions[-1])
    sample = Sample(prompt=instruction, completion="\n".join(actions), label=label, image=await computer.screenshot())
    (score,) = await scorer.score([sample])
    return score
