"""`limner train --smoke`: a whole run in miniature, at the full length of its replies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from limner import InputError, LimnerError, SetupError
from limner.runs.timeline import Timeline
from limner_plugin.generation import load_model, load_processor
from limner_plugin.training import launch
from limner_plugin.training.memory import PeakMemory
from limner_plugin.training.plan import Plan, make_plan, new_run_folder
from limner_plugin.training.processes import in_own_process
from limner_plugin.training.recipe import Setting

STEPS = 4
"""The first one compiles, the second is timed, the third is timed with a checkpoint, and the fourth ends that."""


@dataclass(frozen=True)
class SmokeResult:
    run: Path
    step_seconds: float
    save_seconds: float
    steps: int
    saves: int
    """Both of the whole run."""
    peak_ram_gb: float
    peak_gpu_gb: float

    def __str__(self) -> str:
        on_gpu = f"{self.peak_gpu_gb:.1f} GB on the trainer's fullest GPU, and " if self.peak_gpu_gb else ""
        hours = (self.steps * self.step_seconds + self.saves * self.save_seconds) / 3600
        return (
            "The smoke test passed: four steps, a checkpoint, a resume, an export and a load.\n"
            f"Peak memory: {on_gpu}{self.peak_ram_gb:.1f} GB of RAM.\n"
            f"A step took {self.step_seconds:.1f} seconds with every reply at the token limit, "
            f"and a checkpoint {self.save_seconds:.1f} more.\n"
            f"At that rate the run's {self.steps} steps take {hours:.1f} hours. You can delete {self.run}."
        )


def smoke(
    source: str, host: str, settings: Sequence[Setting], run: Path | None, url: str | None, skip: Collection[str] = ()
) -> SmokeResult:
    """Of a curriculum it tries the first stage. Raises LimnerError, naming the part that failed."""
    if url:
        raise InputError("--smoke times steps by the run's log, which another server would keep; leave out --url")
    whole, plan = smoke_plans(source, host, settings, run)
    parts = ["the recipe"]
    try:
        with PeakMemory(plan.jobs[0].options.gpus or 1) as peak:
            launch.train(plan, skip, begin=parts.append)
            seconds = measured_seconds(plan.run)
            parts.append("the resume")
            longer = make_plan(source, host, [("steps", STEPS + 1)], None, plan.run, None, trust_code=True)
            resumed = _at_full_length(longer)
            launch.train(resumed, {*skip, "reward"}, begin=lambda part: parts.append(f"{part} after the resume"))
        parts.append("the load of the trained model")
        model = str(plan.jobs[0].trained_model)
        in_own_process(partial(_load, model), f"the process that loaded {model} crashed")
    except LimnerError as error:
        raise LimnerError(f"the smoke test failed in {parts[-1]}: {error}") from None
    steps = sum(job.settings.steps for job in whole.jobs)
    saves = sum(job.settings.steps // job.settings.save_every for job in whole.jobs)
    return SmokeResult(plan.run, *seconds, steps, saves, peak.ram / 1e9, peak.gpu / 1e9)


def smoke_plans(source: str, host: str, settings: Sequence[Setting], run: Path | None) -> tuple[Plan, Plan]:
    """The whole run, and its miniature."""
    run = run or new_run_folder(source, f"{host}-smoke")
    whole = make_plan(source, host, settings, run, None, None)
    first_stage = (
        whole.jobs[0].settings.model_dump(mode="json", exclude={"name", "rules"}) if whole.recipe.stages else {}
    )
    short = [*settings, *first_stage.items(), ("stages", None), ("steps", STEPS), ("save_every", STEPS - 1)]
    short += [("warm_start.steps", 2)] if whole.warm_start else []
    return whole, _at_full_length(make_plan(source, host, short, run, None, None))


def _at_full_length(plan: Plan) -> Plan:
    return replace(plan, jobs=[replace(job, full_length=True) for job in plan.jobs])


def measured_seconds(run: Path) -> tuple[float, float]:
    """Of a step and of a checkpoint, from the times between the steps' last rewards."""
    ends = {place.step: stored.record.time for stored, place in Timeline(run).follow() if not place.evaluation}
    if len(ends) < STEPS:
        raise SetupError(f"the trainer ended, and {run} holds the samples of only {len(ends)} step(s)")
    second, third, fourth = (ends[step] for step in sorted(ends)[-3:])
    return third - second, max(0, (fourth - third) - (third - second))


def _load(model: str) -> None:
    load_model(model, hasattr(load_processor(model, {}), "image_processor"))
