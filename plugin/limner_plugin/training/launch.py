"""Running a plan: the checks, the data, then each job with its server and its host."""

import os
import re
import shlex
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from limner import InputError, LimnerError, SetupError
from limner.pipeline.recording import changed_rewards
from limner_plugin.curriculum import history
from limner_plugin.hosts.launcher.job import Inputs, Job, Progress
from limner_plugin.hosts.samples import FIRST_STEP_VARIABLE, LAUNCH_VARIABLE
from limner_plugin.training import warm_start
from limner_plugin.training.checks import Checks, data_checks, describe_batch, machine_checks, raise_for, run_checks
from limner_plugin.training.gpus import gpu_environment
from limner_plugin.training.inputs import PlanData, prepare_data
from limner_plugin.training.pictures import pictures_sent
from limner_plugin.training.plan import Plan
from limner_plugin.training.processes import child
from limner_plugin.training.ray_cluster import no_cloud_lookup, ray_environment
from limner_plugin.training.reward_config import changes_since_stored, save_config, with_only_tasks
from limner_plugin.training.reward_server import reward_server
from limner_plugin.training.state import locked

EVENTS = "events.jsonl"
_NO_EXAMPLES = "none of the SVG files can serve as an example"


def dry_run(plan: Plan) -> None:
    """Print each remaining command. The rows are checked, and nothing is written, downloaded or started."""
    with tempfile.TemporaryDirectory() as folder:
        data = prepare_data(plan, Path(folder).resolve())
        for job in plan.remaining:
            _announce_reward_changes(job, data)
            about = [job.name and f"stage {job.name}", f"{job.settings.steps} steps", describe_batch(plan, job)]
            _say(f"# {job.model} on {plan.host.name}: {', '.join(filter(None, [*about, job.options.hardware]))}")
            server, inputs = plan.recipe.server, data[job.name].inputs
            url = plan.url or f"http://{server.host or 'HOST'}:{server.port or 'PORT'}"
            env = {"LIMNER_URL": re.sub(r"\?.*|(?<=//)[^/]*@", "", url), **plan.host.environment(job)}
            first = [warm_start.command(plan)] if job.warm_start and warm_start.is_pending(plan) else []
            for command in [*first, _command(plan, job, inputs)]:
                print(*(f"{name}={shlex.quote(value)}" for name, value in env.items()), shlex.join(command))


def train(
    plan: Plan,
    skip_checks: Collection[str] = (),
    new_reward: bool = False,
    begin: Callable[[str], None] = lambda part: None,
) -> None:
    """`begin` is told the name of each part of the work."""
    begin("the checks")
    _require(machine_checks(plan), skip_checks)
    with locked(plan.run) as lock:
        _say(f"Run folder: {plan.run}")
        data = prepare_data(plan)
        for job in plan.remaining if plan.keeps_reward and not new_reward else ():
            _check_same_reward(job, data)
        _require(data_checks(plan, lambda: data), skip_checks)
        for job in plan.remaining:
            if changes := _announce_reward_changes(job, data):
                history.append(plan.run / EVENTS, event="reward", time=time.time(), stage=job.name, changes=changes)
            save_config(with_only_tasks(job.config, data[job.name].prepared.labels), job.folder)
        plan.state.save(plan.run)
        for name in data[plan.jobs[0].name].prepared.labels:
            if briefing := plan.jobs[0].config.build(name)[0].rows().briefing():
                _say(briefing)
        begin("the warm start")
        if not _warm_start(plan, data, lock):
            _say(f"There is no warm start, as {_NO_EXAMPLES}")
            plan = plan.with_warm_start(None)
        for job in plan.remaining:
            begin("training")
            progress = _progress(plan, job)
            if progress.steps < job.settings.steps and progress.ending is None:
                _launch(plan, job, data[job.name].inputs, lock)
            begin("the export")
            _conclude(plan, job)
    _say(f"Done. The trained weights are in {plan.jobs[-1].trained_model}")


def _say(text: object) -> None:
    print(text, file=sys.stderr, flush=True)


def _require(checks: Checks, skip: Collection[str]) -> None:
    """Run all the checks, and then raise one error for all that failed."""
    failures = []
    for outcome in run_checks(checks, skip):
        if outcome.status == "FAIL":
            failures.append(outcome)
        else:
            _say(outcome)
    if failures:
        raise SetupError("\n".join(["nothing was launched, as a check failed", *map(str, failures)]))


def _announce_reward_changes(job: Job, data: PlanData) -> list[str]:
    config = with_only_tasks(job.config, data[job.name].prepared.labels)
    changes = changes_since_stored(config, job.folder)
    if changes:
        _say(f"# The reward has changed since {job.folder} last ran: {'; '.join(changes)}")
    return changes


def _command(plan: Plan, job: Job, inputs: Inputs) -> list[str]:
    return [sys.executable, *plan.host.program(), *plan.host.syntax.write(plan.host.flags(job, inputs))]


def _progress(plan: Plan, job: Job) -> Progress:
    return plan.host.progress(job, plan.state.finished.get(job.name, 0))


def _check_same_reward(job: Job, data: PlanData) -> None:
    changed = changed_rewards(job.folder, with_only_tasks(job.config, data[job.name].prepared.labels))
    if changed:
        raise InputError(
            f"the reward of {', '.join(changed)} can no longer be computed as {job.folder} was scored, because its "
            "code, models or files have changed. Add --new-reward to go on under today's"
        )


def warm_start_only(plan: Plan) -> None:
    """For a host that cannot share an environment with TRL."""
    if plan.warm_start is None:
        raise InputError("this recipe has no warm start: give --examples DIR or --warm-start FILE")
    raise_for(warm_start.missing(plan))
    with locked(plan.run) as lock:
        data = prepare_data(plan)
        plan.state.save(plan.run)
        if not _warm_start(plan, data, lock):
            raise InputError(f"{_NO_EXAMPLES}; train without a warm start, with --set warm_start=false")
    _say(f"The warm start is in {plan.warm_start_folder / 'model'}. Train from it with the same --run")


def _warm_start(plan: Plan, data: PlanData, lock: int) -> bool:
    """False if one is due and has nothing to learn from."""
    if not warm_start.is_pending(plan):
        return True
    job = plan.jobs[0]
    steps = warm_start.write_examples(plan, data[job.name].prepared.train_rows)
    if not steps:
        return False
    _say(f"Warm start: {steps} steps of supervised training")
    one_gpu = {name: value.partition(",")[0] for name, value in gpu_environment(plan).items()}
    own = {name: str(value) for name, value in job.options.env.items()}
    with child(
        warm_start.command(plan, steps), env=os.environ | {"PYTHONUNBUFFERED": "1"} | one_gpu | own, pass_fds=[lock]
    ) as trainer:
        status = trainer.wait()
    if status or not plan.warm_start_checkpoint():
        raise _failure("the warm start", status, plan.run if plan.warm_start_checkpoint() else None)
    warm_start.export(plan)
    return True


def _failure(what: str, status: int, resumable: Path | None) -> LimnerError:
    hint = f"Continue with --resume {shlex.quote(str(resumable))}" if resumable else "It saved no checkpoint"
    return LimnerError(f"{what} {f'exited with {status}' if status >= 0 else f'got signal {-status}'}. {hint}")


def _launch(plan: Plan, job: Job, inputs: Inputs, lock: int) -> None:
    host = plan.host
    step = checkpoint.step if (checkpoint := host.checkpoint(job)) else 0
    title = f"Stage {job.name}" if job.name else "Training"
    _say(f"{title}: {f'resuming after step {step} of' if step else 'starting, for'} {job.settings.steps} steps")
    _say("Using the given server" if plan.url else f"Watch it with: limner view {shlex.quote(str(job.folder))}")
    history.append(plan.run / EVENTS, event="start", time=time.time(), stage=job.name, step=step)
    plan.state.finished.pop(job.name, None)
    plan.state.updates[job.name] = host.updates(job)
    plan.state.save(plan.run)
    gpus = gpu_environment(plan)
    with host.running(job), no_cloud_lookup(plan), ExitStack() as stack:
        reward = stack.enter_context(reward_server(plan, job))
        if not plan.url and (open_trackers := host.trackers(job, host.flags(job, inputs))):
            stack.enter_context(pictures_sent(job, step, open_trackers))
        launch = {LAUNCH_VARIABLE: uuid.uuid4().hex, FIRST_STEP_VARIABLE: str(step)}
        workers = {"PYTHONUNBUFFERED": "1", **host.environment(job), **reward, **launch}
        env = os.environ | gpus | workers | ray_environment(plan, workers)
        status = stack.enter_context(child(_command(plan, job, inputs), env=env, pass_fds=[lock])).wait()
    if status:
        resumable = host.checkpoint(job) or job.previous or job.warm_start
        raise _failure(host.name, status, plan.run if resumable else None)
    plan.state.finished[job.name] = host.progress(job, job.settings.steps).steps
    plan.state.save(plan.run)


def _conclude(plan: Plan, job: Job) -> None:
    """Export the job's model, and record how its stage ended. Raises if the curriculum halts."""
    plan.host.export(job)
    if not job.trained_model.exists():
        raise LimnerError(f"{plan.host.name} ended without leaving weights in {job.trained_model}")
    if not job.rules:
        return
    name, (step, end) = job.name, _progress(plan, job)
    if end is None:
        raise LimnerError(f"{plan.host.name} stopped after step {step} of stage {name}, before any rule ended it")
    outcome = {"reason": end.reason, "advanced": end.advanced, "halted": not end.advanced, "detail": end.detail}
    history.append(plan.run / EVENTS, event="end", time=time.time(), stage=name, step=step, **outcome)
    plan.state.passed = [other for other in plan.state.passed if other != name] + ([name] if end.advanced else [])
    plan.state.save(plan.run)
    if not end.advanced:
        raise LimnerError(
            f"the curriculum halted in stage {name} after step {step} ({end.reason}: {end.detail}). "
            f"To go on, change the stage's steps or rules and --resume {shlex.quote(str(plan.run))}"
        )
    _say(f"Stage {name} passed after step {step} ({end.reason}: {end.detail})")
