"""Running a plan: data, the reward check, then each job with its server and its host."""

import os
import re
import shlex
import sys
import tempfile
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from limner import Config, LimnerError
from limner_plugin.data import prepare
from limner_plugin.training import history
from limner_plugin.training.checkpoints import latest_checkpoint
from limner_plugin.training.commands import Inputs, Job, command_of, environment_of, warm_start_command
from limner_plugin.training.curriculum import Ending, ending
from limner_plugin.training.machines import check_host, fetch_model, ray_environment
from limner_plugin.training.plan import Plan
from limner_plugin.training.processes import child
from limner_plugin.training.recipe import TrlOptions
from limner_plugin.training.reward import check_reward, narrowed, reward_config, reward_server, save_config, server_host
from limner_plugin.training.state import locked

EVENTS = "events.jsonl"


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def dry_run(plan: Plan) -> None:
    """Print each remaining command. The rows are checked, and nothing is written, downloaded or started."""
    with tempfile.TemporaryDirectory() as scratch:
        all_inputs = _inputs(plan, Path(scratch).resolve())
        for job in plan.remaining:
            about = [job.name and f"stage {job.name}", f"{job.settings.steps} steps", job.options.hardware]
            _say(f"# {job.recipe.model} on {job.host}: {', '.join(filter(None, about))}")
            server = job.recipe.server
            url = plan.url or f"http://{server.host or 'HOST'}:{server.port or 'PORT'}"
            env = {"LIMNER_URL": re.sub(r"\?.*|(?<=//)[^/]*@", "", url), **environment_of(job)}
            for build in [warm_start_command, command_of] if _is_cold(job) else [command_of]:
                words = build(job, all_inputs[job.folder])
                words = [word.replace(str(Path(scratch).resolve()), str(plan.run)) for word in words]
                print(*(f"{name}={shlex.quote(value)}" for name, value in env.items()), shlex.join(words))


def train(plan: Plan) -> None:
    first = plan.remaining[0]
    check_host(first)
    if not plan.url:
        server_host(first)
    with locked(plan.run) as lock:
        _say(f"Run folder: {plan.run}")
        all_inputs = _inputs(plan, None)
        for job in plan.remaining:
            command_of(job, all_inputs[job.folder])  # A fault in a late stage shows now.
        _check_rewards(plan, all_inputs)
        fetch_model(first)
        plan.state.save(plan.run)
        for job in plan.remaining:
            if _is_cold(job):
                _warm_start(plan, job, all_inputs[job.folder], lock)
            if not _is_over(plan, job):
                _launch(plan, job, all_inputs[job.folder], lock)
            _conclude(plan, job)
    _say(f"Done. The trained weights are in {plan.jobs[-1].folder / 'model'}")


def _inputs(plan: Plan, scratch: Path | None) -> dict[Path, Inputs]:
    """Every job's data, by its folder. With `scratch`, it is written there and no tokenizer is loaded."""
    found = {}
    for job in plan.jobs:
        settings = job.settings
        out = (scratch or plan.run) / job.folder.relative_to(plan.run) / "data"
        load = partial(
            prepare,
            host=job.host,
            config=reward_config(settings),
            model=None if scratch else job.recipe.model,
            processor_options=job.options.processor if isinstance(job.options, TrlOptions) else None,
            max_prompt_tokens=None if scratch else settings.max_prompt_tokens,
            max_image_side=settings.max_image_side,
            prompts_per_step=settings.prompts,
            seed=settings.seed,
        )
        data = load(*settings.tasks, out=out, rows=settings.steps * settings.prompts)
        held_out = None
        if job.host == "trl" and job.stage and settings.rules.probe_every:
            held_out = (
                load(*settings.held_out, out=out / "held-out", prompts_per_step=1).train
                if settings.held_out
                else data.eval
            )
        found[job.folder] = (data, held_out)
    images = any(data.max_images for data, _ in found.values())
    return {folder: Inputs(data, held_out, images) for folder, (data, held_out) in found.items()}


def _check_rewards(plan: Plan, all_inputs: dict[Path, Inputs]) -> None:
    checked: list[Config] = []
    for job in plan.remaining:
        data = all_inputs[job.folder].data
        _say(f"Data for {', '.join(data.labels)}: {data.rows} rows, the longest prompt {data.longest} tokens")
        config = narrowed(reward_config(job.settings), data.labels)
        save_config(config, job.folder)
        if config not in checked:
            checked.append(config)
            for name, score in check_reward(config, data.labels, plan.url).items():
                _say(f"Reward check for {name}: {'rendered and ' if score.png else ''}scored {score.reward:.3f}")


def _taken(plan: Plan, job: Job) -> int:
    """The steps behind the job's finished weights. Any TRL checkpoint can serve as such."""
    if job.host == "trl":
        return checkpoint.step if (checkpoint := job.checkpoint) else 0
    return plan.state.finished.get(job.name, 0)


def _ending(plan: Plan, job: Job) -> Ending | None:
    taken = _taken(plan, job)
    if not (job.stage and taken):
        return None
    if job.host == "trl":
        steps, probes = history.recorded(job.folder, taken)
    else:
        steps, probes = history.logged(job.folder, job.batch), []
    return ending(job.stage.rules, steps, probes, spent=taken >= job.settings.steps)


def _is_over(plan: Plan, job: Job) -> bool:
    return _taken(plan, job) >= job.settings.steps or _ending(plan, job) is not None


def _is_cold(job: Job) -> bool:
    return job.warm_start is not None and not (job.warm_start / "model").exists()


def _warm_start(plan: Plan, job: Job, inputs: Inputs, lock: int) -> None:
    assert job.warm_start
    _say("Warm start: supervised training on generated replies")
    env = os.environ | {"PYTHONUNBUFFERED": "1", **environment_of(job)}
    with child(warm_start_command(job, inputs), env=env, pass_fds=[lock]) as trainer:
        status = trainer.wait()
    checkpoint = latest_checkpoint("trl", job.warm_start / "checkpoints")
    if status or not checkpoint:
        raise _failure("the warm start", status, plan.run if checkpoint else None)
    (job.warm_start / "model").symlink_to(checkpoint.path.relative_to(job.warm_start))


def _failure(what: str, status: int, resumable: Path | None) -> LimnerError:
    hint = f"Continue with --resume {shlex.quote(str(resumable))}" if resumable else "It saved no checkpoint"
    return LimnerError(f"{what} {f'exited with {status}' if status >= 0 else f'got signal {-status}'}. {hint}")


def _launch(plan: Plan, job: Job, inputs: Inputs, lock: int) -> None:
    step = checkpoint.step if (checkpoint := job.checkpoint) else 0
    title = f"Stage {job.stage.name}" if job.stage else "Training"
    _say(f"{title}: {f'resuming after step {step} of' if step else 'starting, for'} {job.settings.steps} steps")
    _say(f"Watch it with: limner view {shlex.quote(str(job.folder))}" if not plan.url else "Using the given server")
    history.append(plan.run / EVENTS, event="start", time=time.time(), stage=job.name, step=step)
    plan.state.finished.pop(job.name, None)
    plan.state.save(plan.run)
    attached = {"LIMNER_URL": plan.url or "", "LIMNER_TOKEN": os.environ.get("LIMNER_TOKEN", ""), "LIMNER_CONFIG": ""}
    with nullcontext(attached) if plan.url else reward_server(job) as reward:
        env = {"PYTHONUNBUFFERED": "1", **environment_of(job), **reward}
        env |= ray_environment(job, env) if job.host != "trl" else {}
        with child(command_of(job, inputs), env=os.environ | env, pass_fds=[lock]) as host:
            status = host.wait()
    if status:
        raise _failure(job.host, status, plan.run if job.checkpoint or job.previous or job.warm_start else None)
    plan.state.finished[job.name] = _taken(plan, job) if job.host == "trl" else job.settings.steps
    plan.state.save(plan.run)


def _conclude(plan: Plan, job: Job) -> None:
    """Name the job's weights, and record how its stage ended. Raises if the curriculum halts."""
    model = job.folder / "model"
    if job.host == "trl" and (checkpoint := job.checkpoint):
        model.unlink(missing_ok=True)
        model.symlink_to(checkpoint.path.relative_to(job.folder))
    if not model.exists():
        raise LimnerError(f"{job.host} ended without leaving weights in {model}")
    if not job.stage:
        return
    name, step, end = job.stage.name, _taken(plan, job), _ending(plan, job)
    if end is None:
        raise LimnerError(f"{job.host} stopped after step {step} of stage {name}, before any rule ended it")
    outcome = {"reason": end.reason, "advanced": end.advanced, "halted": not end.advanced, "detail": end.detail}
    history.append(plan.run / EVENTS, event="end", time=time.time(), stage=name, step=step, **outcome)
    plan.state.passed = [other for other in plan.state.passed if other != name] + [name] * end.advanced
    plan.state.save(plan.run)
    if not end.advanced:
        raise LimnerError(
            f"the curriculum halted in stage {name} after step {step} ({end.reason}: {end.detail}). "
            f"To go on, change the stage's steps or rules and --resume {shlex.quote(str(plan.run))}"
        )
    _say(f"Stage {name} passed after step {step} ({end.reason}: {end.detail})")
