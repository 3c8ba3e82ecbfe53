"""From a command line to the jobs that remain. Resuming takes this one path for every recipe and host."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from limner.core.errors import InputError
from limner_plugin.data.export import HostName
from limner_plugin.training.checkpoints import latest_checkpoint
from limner_plugin.training.commands import Job
from limner_plugin.training.recipe import Recipe, Setting, find_recipe, load_recipe
from limner_plugin.training.state import State

_TRAINED = (".", "warm-start", "stages/*")


@dataclass(frozen=True)
class Plan:
    run: Path
    state: State
    jobs: list[Job]
    url: str | None
    """A reward server to attach to, instead of starting one."""

    @property
    def remaining(self) -> list[Job]:
        """The last job always counts, since it may have been given more steps."""
        return self.jobs[min(len(self.state.passed), len(self.jobs) - 1) :]


def make_plan(
    source: str, host: HostName, settings: Sequence[Setting], run: Path | None, resume: Path | None, url: str | None
) -> Plan:
    """Check everything that needs no data, model or reward. Nothing is written."""
    if resume and run and resume.resolve() != run.resolve():
        raise InputError("a run resumes in its own folder: give --resume without --run")
    path = find_recipe(source)
    name = path.parent.name if path.stem == "recipe" else path.stem
    run = (resume or run or Path("runs", f"{name}-{host}-{time.strftime('%Y%m%d-%H%M%S')}")).resolve()
    if host == "openrlhf" and {",", "@"} & set(str(run)):
        raise InputError(f"{run}: OpenRLHF cannot read a dataset whose path holds , or @; choose another --run")

    saved = State.load(run)
    if saved and resume and saved.host != host:
        raise InputError(f"{run} was trained with --host {saved.host}, whose checkpoints {host} cannot read")
    kept = [setting for setting in saved.settings if setting not in settings] if saved and resume else []
    recipe = load_recipe(source, [*kept, *settings])
    recipe.on(host)
    if url and recipe.stages and host != "trl":
        raise InputError(f"stages on {host} are judged from the run log, so `limner train` must start the server")

    state = saved if saved and resume else State(host=host, model=recipe.model)
    state.settings = [*kept, *settings]
    plan = Plan(run, state, _jobs(recipe, host, run), url)
    if resume:
        _check_resume(plan)
    elif (saved and saved.finished) or any(any(run.glob(f"{part}/checkpoints/*")) for part in _TRAINED):
        raise InputError(f"{run} already holds checkpoints: continue it with --resume, or choose another --run")
    return plan


def _jobs(recipe: Recipe, host: HostName, run: Path) -> list[Job]:
    if not recipe.stages:
        return [Job(recipe, host, recipe, run, run, None)]
    folders = [run / "stages" / stage.name for stage in recipe.stages]
    stages = zip(recipe.stages, folders, [None, *folders], strict=False)
    return [Job(recipe, host, stage, run, folder, previous) for stage, folder, previous in stages]


def _check_resume(plan: Plan) -> None:
    state, job = plan.state, plan.remaining[0]
    if state.model != job.recipe.model:
        raise InputError(f"{plan.run} trains {state.model}, and this recipe {job.recipe.model}")
    if state.passed != [other.name for other in plan.jobs[: len(state.passed)]]:
        raise InputError(f"{plan.run} has passed the stages {', '.join(state.passed)}; this recipe begins otherwise")
    finished = state.finished.get(job.name, 0) >= job.settings.steps
    warmed = job.warm_start and latest_checkpoint("trl", job.warm_start / "checkpoints")
    if not (job.checkpoint or finished or warmed or (job.previous and (job.previous / "model").exists())):
        raise InputError(
            f"cannot resume: no {job.host} checkpoint in {job.checkpoints}. "
            "Give --resume a run folder, or start afresh with --run"
        )
