"""The checks that come before any GPU is claimed. `limner doctor --host` and `limner train` both run them."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

from limner import Config, InputError, LimnerError, SetupError
from limner.browser.chromium import find_chromium
from limner_plugin.hosts.launcher.job import Job
from limner_plugin.hosts.launcher.packages import Problem
from limner_plugin.training import warm_start
from limner_plugin.training.disk import GB, check_disk, parameter_count
from limner_plugin.training.gpus import choose_gpus
from limner_plugin.training.inputs import PlanData, prepare_data
from limner_plugin.training.plan import Plan, make_plan
from limner_plugin.training.ray_cluster import on_cluster
from limner_plugin.training.recipe import Setting
from limner_plugin.training.reward_check import try_reward
from limner_plugin.training.reward_config import with_only_tasks
from limner_plugin.training.reward_server import listening_address

DEFAULT_RECIPE = "qwen3.5-4b"
CHECK_NAMES = ("packages", "gpus", "batch", "disk", "data", "command", "images", "browser", "reward")

TOKENS_PER_SECOND = 100
"""The speed that is assumed for one reply on a GPU. All of a step's replies are generated side by side."""

Checks = Mapping[str, Callable[[], str]]
"""By name. A check returns what it found, and raises LimnerError to fail or Caution to warn."""


class Caution(Exception):
    """Training can start, but someone should know."""


@dataclass(frozen=True)
class Outcome:
    name: str
    status: Literal["ok", "warn", "FAIL"]
    detail: str

    def __str__(self) -> str:
        return f"{self.status:<5} {self.name:<13} {self.detail}"


def check_host(
    host: str,
    recipe: str = DEFAULT_RECIPE,
    settings: Sequence[Setting] = (),
    run: Path | None = None,
    url: str | None = None,
) -> Iterator[Outcome]:
    """Run every check for a launch with these arguments. Nothing is written, and the policy is not downloaded."""
    plan = make_plan(recipe, host, settings, run, None, url)
    yield from run_checks(machine_checks(plan))
    with tempfile.TemporaryDirectory() as scratch:
        yield from run_checks(data_checks(plan, cache(partial(prepare_data, plan, Path(scratch)))))


def machine_checks(plan: Plan) -> Checks:
    """Those that need no data, and take a moment."""
    checks = {"packages": _packages, "gpus": _gpus, "batch": _batch, "disk": _disk}
    return {name: partial(check, plan) for name, check in checks.items()}


def data_checks(plan: Plan, data: Callable[[], PlanData]) -> Checks:
    checks = {"data": _data, "command": _command, "images": _images, "browser": _browser, "reward": _reward}
    return {name: partial(check, plan, data) for name, check in checks.items()}


def run_checks(checks: Checks, skip: Collection[str] = ()) -> Iterator[Outcome]:
    """A failed check of the data or the browser ends the run of checks, since the later ones need both."""
    if unknown := set(skip) - set(CHECK_NAMES):
        raise InputError(f"there is no check named {min(unknown)!r}; the checks are {', '.join(CHECK_NAMES)}")
    for name, check in checks.items():
        try:
            yield Outcome(name, "warn", "skipped") if name in skip else Outcome(name, "ok", check())
        except Caution as caution:
            yield Outcome(name, "warn", str(caution))
        except LimnerError as error:
            yield Outcome(name, "FAIL", str(error))
            if name in ("data", "browser"):
                return


def _packages(plan: Plan) -> str:
    raise_for(plan.host.missing(plan.jobs[0], images=False) + warm_start.missing(plan))
    return f"{plan.host.title} and what it needs are installed"


def raise_for(problems: Sequence[Problem]) -> None:
    """One sentence for each fix, naming all that it cures."""
    by_fix: dict[str, list[str]] = {}
    for problem in problems:
        by_fix.setdefault(problem.fix, []).append(problem.what)
    if text := ". ".join(f"{'; '.join(whats)}. Fix: {fix}" for fix, whats in by_fix.items()):
        raise SetupError(text) if any(problem.fatal for problem in problems) else Caution(text)


def _gpus(plan: Plan) -> str:
    options = plan.jobs[0].options
    if on_cluster(plan):
        address = "your server" if plan.url else listening_address(plan)
        raise Caution(
            f"not counted: `ray status` must show {options.nodes * options.gpus} free GPUs, "
            f"and every node must reach the reward at {address}"
        )
    chosen = choose_gpus(plan)
    if capacity := min((gpu.total for gpu in chosen), default=0):
        needed = plan.host.gpu_bytes(plan.jobs[0], parameter_count(plan.recipe.model) or 0, capacity)
        if needed > capacity:
            raise SetupError(
                f"training all of {plan.recipe.model} needs at least {needed / GB:.0f} GB on each GPU, and one has "
                f"{capacity / GB:.0f} GB. Train a LoRA, or use a smaller model or more GPUs"
            )
    return f"training uses GPU {', '.join(gpu.name for gpu in chosen)}" if chosen else "training uses the CPU"


def _batch(plan: Plan) -> str:
    sizes = {describe_batch(plan, job) for job in plan.remaining}
    if any(plan.host.updates(job) < job.settings.updates for job in plan.remaining):
        raise Caution(f"{'; '.join(sorted(sizes))}, since the recipe's `updates` does not divide evenly")
    return "; ".join(sorted(sizes))


def describe_batch(plan: Plan, job: Job) -> str:
    settings, updates = job.settings, plan.host.updates(job)
    return f"{settings.prompts} x {settings.samples} samples a step, in {updates} update(s) of {job.batch // updates}"


def _disk(plan: Plan) -> str:
    if summary := check_disk(plan):
        return summary
    per_parameter = plan.host.disk_per_parameter(plan.jobs[0])
    raise Caution(f"the size of {plan.recipe.model} is unknown: allow {per_parameter:.0f} bytes for each parameter")


def _data(plan: Plan, data: Callable[[], PlanData]) -> str:
    found = []
    for job in plan.remaining:
        prepared = data()[job.name].prepared
        longest = f", the longest prompt {prepared.longest} tokens" if prepared.longest else ""
        found.append(f"{prepared.rows} rows of {', '.join(prepared.labels)}{longest}")
    return "; ".join(found)


def _command(plan: Plan, data: Callable[[], PlanData]) -> str:
    for job in plan.remaining:
        plan.host.flags(job, data()[job.name].inputs)
    return f"no combination of settings is known to fail on {plan.host.title}"


def _images(plan: Plan, data: Callable[[], PlanData]) -> str:
    if not any(each.inputs.images for each in data().values()):
        return "the policy is shown none"
    reported = plan.host.missing(plan.jobs[0], images=False)
    raise_for([problem for problem in plan.host.missing(plan.jobs[0], images=True) if problem not in reported])
    return f"{plan.host.title} has what it needs for them"


def _browser(plan: Plan, data: Callable[[], PlanData]) -> str:
    if plan.url:
        return "the reward server has its own"
    for job in plan.remaining:
        labels = data()[job.name].prepared.labels
        if any(job.config.build(name)[0].medium_for(label) for name, label in labels.items()):
            return find_chromium(job.config.render.browser)
    return "no task draws"


def _reward(plan: Plan, data: Callable[[], PlanData]) -> str:
    tried: list[Config] = []
    found, too_slow = [], False
    for job in plan.remaining:
        labels = data()[job.name].prepared.labels
        if (config := with_only_tasks(job.config, labels)) in tried:
            continue
        tried.append(config)
        trial = try_reward(config, labels, plan.url, job.batch)
        for name, score in trial.scores.items():
            found.append(f"a known reply to {name} {'rendered and ' if score.png else ''}scored {score.reward:.3f}")
        scoring = job.batch / trial.samples_per_second
        generating = job.settings.max_response_tokens / 2 / TOKENS_PER_SECOND
        found.append(f"scoring a step's {job.batch} samples takes about {scoring:.0f} s")
        if job.options.gpus and scoring > max(generating, 1):
            found[-1] += f", and generating them about {generating:.0f} s, so the GPUs will wait"
            too_slow = True
    if too_slow:
        raise Caution(
            f"{'; '.join(found)}. Fix: --set reward.embedder.device=cuda, --set server.ray=auto to render on a "
            "cluster's CPUs, or --url with a `limner serve` on a machine with more cores"
        )
    return "; ".join(found)
