"""When a stage of a curriculum ends, and what follows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import Literal

from pydantic import Field

from limner.core import Options

Reason = Literal["regression", "floor", "collapse", "ceiling", "target", "short", "budget"]
Action = Literal["advance", "halt", "continue"]


class Actions(Options):
    """What each reason for ending a stage does. A stage that has spent its steps cannot continue."""

    regression: Action = "halt"
    floor: Action = "halt"
    collapse: Action = "halt"
    ceiling: Action = "advance"
    target: Action = "advance"
    short: Literal["advance", "halt"] = "halt"
    budget: Literal["advance", "halt"] = "advance"


class Rules(Options):
    advance_at: float | None = None
    """The mean reward over `window` steps that ends the stage."""
    window: int = Field(default=5, ge=1)
    patience: int = Field(default=6, ge=1)
    """Steps in a row at the floor, at the ceiling or collapsed."""
    floor: float = 0.01
    ceiling: float = 0.99
    min_spread: float = Field(default=0.002, ge=0)
    """A step has collapsed if the mean deviation within its groups is below this."""
    probe_every: int = Field(default=10, ge=0)
    """Steps between greedy answers to held-out prompts; 0 for none."""
    probe_prompts: int = Field(default=8, ge=1)
    probe_drop: float = Field(default=0.25, gt=0)
    """The fall from the stage's best probe that counts as a regression."""
    actions: Actions = Actions()


@dataclass(frozen=True)
class Step:
    mean: float
    spread: float

    @classmethod
    def of(cls, groups: Iterable[Iterable[float | None]]) -> "Step | None":
        """The step that these groups of rewards make, leaving out unscored samples. None if all were unscored."""
        scored = [kept for group in groups if (kept := [reward for reward in group if reward is not None])]
        if not scored:
            return None
        return cls(fmean(reward for group in scored for reward in group), fmean(map(pstdev, scored)))


@dataclass(frozen=True)
class Ending:
    reason: Reason
    advanced: bool
    detail: str


def ending(rules: Rules, steps: Sequence[Step], probes: Sequence[float], spent: bool) -> Ending | None:
    """How the stage ends after these steps, or None if it goes on. `spent` says that it has no steps left."""
    for reason, detail in _reasons(rules, steps, probes, spent):
        if (action := getattr(rules.actions, reason)) != "continue":
            return Ending(reason, action == "advance", detail)
    return None


def _reasons(rules: Rules, steps: Sequence[Step], probes: Sequence[float], spent: bool) -> Iterator[tuple[Reason, str]]:
    """Every reason that holds, the gravest first."""
    if probes and max(probes) - probes[-1] >= rules.probe_drop:
        yield "regression", f"the held-out reward fell from {max(probes):.3f} to {probes[-1]:.3f}"
    states = [_state(rules, step) for step in steps[-rules.patience :]]
    if len(states) == rules.patience and len(set(states)) == 1 and states[0]:
        last = f"mean {steps[-1].mean:.3f} and spread {steps[-1].spread:.4f}"
        yield states[0], f"{rules.patience} steps in a row, the last with {last}"
    window = steps[-rules.window :]
    mean = fmean(step.mean for step in window) if window else 0.0
    detail = f"the mean reward of the last {len(window)} steps is {mean:.3f}"
    # A policy that may be collapsing is not promoted early, however well its one answer scores.
    sound = states[-1:] != ["collapse"] or rules.actions.collapse != "halt"
    reached = rules.advance_at is not None and mean >= rules.advance_at
    if reached and (spent or (sound and len(window) == rules.window)):
        yield "target", detail
    if spent and rules.advance_at is not None and not reached:
        yield "short", f"{detail}, under {rules.advance_at}"
    elif spent:
        yield "budget", detail


def _state(rules: Rules, step: Step) -> Reason | None:
    if step.mean <= rules.floor:
        return "floor"
    if step.mean >= rules.ceiling:
        return "ceiling"
    return "collapse" if step.spread < rules.min_spread else None
