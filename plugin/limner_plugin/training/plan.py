"""From a command line to the jobs that remain. Resuming takes this one path for every recipe and host."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from limner.config.layers import merged, without_secrets
from limner.config.trust import code_named, refuse_code
from limner.core import Prompt
from limner.core.errors import InputError
from limner.files.text import read_yaml
from limner.tasks._pictures import PictureRows
from limner_plugin.hosts.launcher.base import Host
from limner_plugin.hosts.launcher.job import Checkpoint, Job
from limner_plugin.hosts.registry import HOST_NAMES, host_named
from limner_plugin.hosts.trl.launcher.host import latest_checkpoint
from limner_plugin.training import reward_config
from limner_plugin.training.recipe import (
    Recipe,
    Setting,
    Stage,
    StageSettings,
    WarmStart,
    checked_recipe,
    find_recipe,
    recipe_data,
    resolved,
    with_flags_as_settings,
)
from limner_plugin.training.state import LOCK, State

_TRAINER_RUNS_CODE = re.compile(
    r"write|prepare_trainer|.*trust.remote.code|.*(path|func|class|cls|_target_|lib|libs|spec|config)"
    r"|.*(url|host|address|endpoint)"
)
"""The keys and trainers' flags with which a recipe can name code or an address."""
_ANY_KEY = re.compile(".+", re.S)
_RUN_PARTS = (reward_config.FILE, "data", "model", "stages", "warm-start", "metrics.jsonl", "probes.jsonl")


@dataclass(frozen=True)
class RecipeJob(Job):
    """A job, with the settings that only the launcher reads."""

    settings: StageSettings


@dataclass(frozen=True)
class Plan:
    run: Path
    recipe: Recipe
    host: Host
    state: State
    jobs: list[RecipeJob]
    url: str | None
    """A reward server to attach to, instead of starting one."""
    warm_start: WarmStart | None = None
    keeps_reward: bool = False
    """It resumes a run, and the command line does not change the reward."""

    @property
    def remaining(self) -> list[RecipeJob]:
        """The last job always counts, since it may have been given more steps."""
        return self.jobs[min(len(self.state.passed), len(self.jobs) - 1) :]

    @property
    def warm_start_folder(self) -> Path:
        return self.run / "warm-start"

    def warm_start_checkpoint(self) -> Checkpoint | None:
        return latest_checkpoint(self.warm_start_folder / "checkpoints")

    def demonstrations(self) -> list[tuple[Prompt, str]]:
        """The examples of the first job's tasks, each as a prompt and its reply."""
        config = self.jobs[0].config
        return [pair for name in config.task_names() for pair in config.build(name)[0].rows().demonstrations()]

    def has_answered_pictures(self) -> bool:
        """Whether some of the first job's pictures come as source, which is then a good reply to them."""
        job = self.jobs[0]
        sources = [Path(each.source).expanduser() for each in job.settings.tasks if not isinstance(each.source, list)]
        folders = [source for source in sources if source.is_dir()]
        tasks = (job.config.build(name)[0].rows() for name in job.config.task_names())
        return any(isinstance(rows, PictureRows) and rows.has_replies(folders) for rows in tasks)

    def with_warm_start(self, options: WarmStart | None) -> "Plan":
        first = replace(self.jobs[0], warm_start=self.warm_start_folder if options else None)
        return replace(self, warm_start=options, jobs=[first, *self.jobs[1:]])


def make_plan(
    source: str,
    host: str,
    settings: Sequence[Setting],
    run: Path | None,
    resume: Path | None,
    url: str | None,
    trust_code: bool = False,
) -> Plan:
    """Check everything that needs no data, model or reward. Nothing is written."""
    trainer = host_named(host)
    if resume and run and resume.resolve() != run.resolve():
        raise InputError("a run resumes in its own folder: give --resume without --run")
    run = (resume or run or new_run_folder(source, trainer.name)).resolve()
    saved = State.load(run)
    resumed = saved if resume else None
    if resumed and resumed.host != trainer.name:
        raise InputError(f"{run} was trained with --host {resumed.host}, whose checkpoints {trainer.name} cannot read")
    changed = {part for key, _ in settings for part in key.split(".")[: 3 if key.startswith("stages.") else 1]}
    data = recipe_data(_stored_recipe(source, run, resumed, "config" not in changed) if resumed else source, settings)
    if resumed and not trust_code:
        refuse_code(run, _code_in(data) - _code_asked_for(source, settings))
    data = with_flags_as_settings(data, source, trainer)
    recipe = checked_recipe(data, source)
    if url and recipe.stages and trainer.needs_run_log:
        raise InputError(f"stages on {host} are judged from the run log, so `limner train` must start the server")

    state = resumed or State(host=trainer.name, model=recipe.model)
    keeps_reward = bool(resume) and not changed & {"config", "reward"}
    plan = _with_warm_start(Plan(run, recipe, trainer, state, _jobs(recipe, trainer, run), url, None, keeps_reward))
    state.recipe = resolved(data, recipe, trainer) | {
        "learning_rate": replace(plan.jobs[0], settings=recipe).learning_rate
    }
    if resume:
        _check_resume(plan)
    else:
        _check_unused(plan, saved)
    return plan


def new_run_folder(source: str, suffix: str) -> Path:
    path = find_recipe(source)
    name = path.parent.name if path.stem == "recipe" else path.stem
    return Path("runs", f"{name}-{suffix}-{time.strftime('%Y%m%d-%H%M%S')}")


def _stored_recipe(source: str, run: Path, state: State, with_rewards: bool) -> dict[str, Any]:
    """The recipe and the rewards that the run stored. Only secrets, which it never stores, come from the file."""
    if state.recipe is None:
        data = recipe_data(source, state.settings)
    else:
        data = deepcopy(state.recipe)
        with suppress(InputError):
            data = merged(data, _secrets_in(recipe_data(source), data))
    stages = [(stage, run / "stages" / str(stage.get("name"))) for stage in data.get("stages") or ()]
    sections = stages or [(data, run)]
    if with_rewards and all((folder / reward_config.FILE).is_file() for _, folder in sections):
        judge = _secrets_in(data.get("reward") or {}, {"judge": {}})
        for section, folder in sections:
            section.update(config=str(folder / reward_config.FILE), reward={})
        data["reward"] = judge
    return data


def _code_in(recipe: dict[str, Any]) -> set[str]:
    """The code and addresses that a recipe's data and its reward configs name. Any environment variable may be one."""
    named = code_named([recipe.get(key) for key in ("warm_start", *HOST_NAMES)], _TRAINER_RUNS_CODE)
    for name, key in ("server", "ray"), *((host, "env") for host in HOST_NAMES):
        if isinstance(options := recipe.get(name), dict):
            named |= code_named({key: options.get(key)}, _ANY_KEY) - {"ray: auto"}
    stages = recipe.get("stages")
    for section in recipe, *(stages if isinstance(stages, list) else ()):
        if isinstance(section, dict):
            config = Path(str(section.get("config")))
            named |= code_named([section.get("reward"), read_yaml(config) if config.is_file() else None])
    return named


def _code_asked_for(source: str, settings: Sequence[Setting]) -> set[str]:
    """The code that the command line names, by its recipe and settings. The recipe's file may be gone."""
    for base in source, dict[str, Any]():
        with suppress(InputError):
            return _code_in(recipe_data(base, settings))
    return set()


def _secrets_in(data: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """The entries that `without_secrets` drops, within the sections that `stored` has."""
    kept = without_secrets(data)
    secrets = {name: value for name, value in data.items() if name not in kept}
    for name, value in data.items():
        is_section = isinstance(value, dict) and isinstance(stored.get(name), dict)
        if is_section and (inner := _secrets_in(value, stored[name])):
            secrets[name] = inner
    return secrets


def _jobs(recipe: Recipe, host: Host, run: Path) -> list[RecipeJob]:
    jobs: list[RecipeJob] = []
    stages: Sequence[StageSettings] = recipe.stages or [recipe]
    for settings in stages:
        stage = settings if isinstance(settings, Stage) else None
        job = RecipeJob(
            model=recipe.model,
            options=recipe.on(host),
            settings=settings,
            config=reward_config.reward_config(settings),
            name=stage.name if stage else "",
            rules=stage.rules if stage else None,
            run=run,
            folder=run / "stages" / stage.name if stage else run,
            previous=jobs[-1].folder if jobs else None,
        )
        job.require_context(settings.max_context_tokens, "max_context_tokens")
        jobs.append(job)
    return jobs


def _with_warm_start(plan: Plan) -> Plan:
    options = WarmStart() if plan.recipe.warm_start is None else plan.recipe.warm_start
    if not options or not (options.write or options.data or plan.demonstrations() or plan.has_answered_pictures()):
        return plan
    return plan.with_warm_start(options)


def _check_unused(plan: Plan, saved: State | None) -> None:
    """A finished warm start may be there already, from --warm-start-only."""
    is_warm = (plan.warm_start_folder / "model").exists() and saved is not None and saved.model == plan.recipe.model
    folders = [".", "stages/*", *([] if is_warm else ["warm-start"])]
    if (saved and saved.finished) or any(any(plan.run.glob(f"{folder}/checkpoints/*")) for folder in folders):
        raise InputError(f"{plan.run} already holds checkpoints: continue it with --resume, or choose another --run")
    taken = [name for name in _RUN_PARTS if (plan.run / name).exists()]
    if taken and not (saved or (plan.run / LOCK).exists()):
        raise InputError(f"training would replace {plan.run / taken[0]}, which it did not make; choose another --run")


def _check_resume(plan: Plan) -> None:
    state, job, host = plan.state, plan.remaining[0], plan.host
    if state.model != job.model:
        raise InputError(f"{plan.run} trains {state.model}, and this recipe {job.model}")
    if state.passed != [other.name for other in plan.jobs[: len(state.passed)]]:
        raise InputError(f"{plan.run} has passed the stages {', '.join(state.passed)}; this recipe begins otherwise")
    checkpoint = host.checkpoint(job)
    finished = state.finished.get(job.name, 0) >= job.settings.steps
    after_a_stage = job.previous and (job.previous / "model").exists()
    if not (checkpoint or finished or after_a_stage or plan.warm_start_checkpoint()):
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
