"""From a command line to the jobs that remain. Resuming takes this one path for every recipe and host."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from limner.core.errors import InputError
from limner_plugin.hosts.base import Host
from limner_plugin.hosts.job import Checkpoint, Job
from limner_plugin.hosts.registry import host_named
from limner_plugin.training.recipe import Recipe, Setting, Settings, Stage, find_recipe, load_recipe
from limner_plugin.training.reward_config import reward_config
from limner_plugin.training.state import State

_FOLDERS_WITH_CHECKPOINTS = (".", "warm-start", "stages/*")


@dataclass(frozen=True)
class RecipeJob(Job):
    """A job, with the settings that only the launcher reads."""

    settings: Settings


@dataclass(frozen=True)
class Plan:
    run: Path
    recipe: Recipe
    host: Host
    state: State
    jobs: list[RecipeJob]
    url: str | None
    """A reward server to attach to, instead of starting one."""

    @property
    def remaining(self) -> list[RecipeJob]:
        """The last job always counts, since it may have been given more steps."""
        return self.jobs[min(len(self.state.passed), len(self.jobs) - 1) :]

    def warm_start_checkpoint(self, job: Job) -> Checkpoint | None:
        folder = self.host.warm_start_folder(job)
        return self.host.latest_checkpoint(folder / "checkpoints") if folder else None


def make_plan(
    source: str, host: str, settings: Sequence[Setting], run: Path | None, resume: Path | None, url: str | None
) -> Plan:
    """Check everything that needs no data, model or reward. Nothing is written."""
    trainer = host_named(host)
    if resume and run and resume.resolve() != run.resolve():
        raise InputError("a run resumes in its own folder: give --resume without --run")
    path = find_recipe(source)
    name = path.parent.name if path.stem == "recipe" else path.stem
    run = (resume or run or Path("runs", f"{name}-{trainer.name}-{time.strftime('%Y%m%d-%H%M%S')}")).resolve()

    saved = State.load(run)
    resumed = saved if resume else None
    if resumed and resumed.host != trainer.name:
        raise InputError(f"{run} was trained with --host {resumed.host}, whose checkpoints {trainer.name} cannot read")
    kept = [setting for setting in resumed.settings if setting not in settings] if resumed else []
    recipe = load_recipe(source, [*kept, *settings])
    if url and recipe.stages and not trainer.applies_rules:
        raise InputError(f"stages on {host} are judged from the run log, so `limner train` must start the server")

    state = resumed or State(host=trainer.name, model=recipe.model)
    state.settings = [*kept, *settings]
    plan = Plan(run, recipe, trainer, state, _jobs(recipe, trainer, run, bool(resume), state), url)
    if resume:
        _check_resume(plan)
    elif (saved and saved.finished) or any(any(run.glob(f"{f}/checkpoints/*")) for f in _FOLDERS_WITH_CHECKPOINTS):
        raise InputError(f"{run} already holds checkpoints: continue it with --resume, or choose another --run")
    return plan


def _jobs(recipe: Recipe, host: Host, run: Path, resuming: bool, state: State) -> list[RecipeJob]:
    jobs: list[RecipeJob] = []
    stages: Sequence[Settings] = recipe.stages or [recipe]
    for settings in stages:
        stage = settings if isinstance(settings, Stage) else None
        folder = run / "stages" / stage.name if stage else run
        job = RecipeJob(
            model=recipe.model,
            options=recipe.on(host),
            settings=settings,
            config=reward_config(settings),
            name=stage.name if stage else "",
            rules=stage.rules if stage else None,
            run=run,
            folder=folder,
            previous=jobs[-1].folder if jobs else None,
        )
        job.require_context(settings.max_context_tokens, "max_context_tokens")
        jobs.append(job)
    return jobs


def _check_resume(plan: Plan) -> None:
    state, job, host = plan.state, plan.remaining[0], plan.host
    if state.model != job.model:
        raise InputError(f"{plan.run} trains {state.model}, and this recipe {job.model}")
    if state.passed != [other.name for other in plan.jobs[: len(state.passed)]]:
        raise InputError(f"{plan.run} has passed the stages {', '.join(state.passed)}; this recipe begins otherwise")
    checkpoint = host.checkpoint(job)
    finished = state.finished.get(job.name, 0) >= job.settings.steps
    after_a_stage = job.previous and (job.previous / "model").exists()
    if not (checkpoint or finished or after_a_stage or plan.warm_start_checkpoint(job)):
        raise InputError(
            f"cannot resume: no {host.name} checkpoint in {job.checkpoints}. "
            "Give --resume a run folder, or start afresh with --run"
        )
    updates = state.updates.get(job.name, 1 if state.version == 1 else None)
    if checkpoint and updates not in (None, host.updates(job)):
        raise InputError(
            f"{plan.run} made {updates} update(s) in each step, and these settings give {host.updates(job)}. "
            f"Its checkpoints count on the first, so resume with --set updates={updates} and the same batch sizes"
        )
