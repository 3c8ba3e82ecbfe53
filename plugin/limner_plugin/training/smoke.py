"""`limner train --smoke`: a whole run in miniature, at the full length of its replies."""

import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import psutil

from limner import InputError, LimnerError, SetupError
from limner.runs.timeline import Timeline
from limner_plugin.generation import load_model, load_processor
from limner_plugin.training import launch
from limner_plugin.training.gpus import memory_in_use
from limner_plugin.training.plan import Plan, make_plan, new_run_folder
from limner_plugin.training.processes import in_own_process
from limner_plugin.training.recipe import Setting

POLL_SECONDS = 0.5


@dataclass(frozen=True)
class SmokeResult:
    run: Path
    step_seconds: float
    steps: int
    """Of the whole run."""
    peak_ram_gb: float
    peak_gpu_gb: float

    def __str__(self) -> str:
        on_gpu = f"{self.peak_gpu_gb:.1f} GB on the fullest GPU, and " if self.peak_gpu_gb else ""
        hours = self.steps * self.step_seconds / 3600
        return (
            "The smoke test passed: two steps, a checkpoint, a resume, an export and a load.\n"
            f"Peak memory: {on_gpu}{self.peak_ram_gb:.1f} GB of RAM.\n"
            f"A step took {self.step_seconds:.1f} seconds with every reply at the token limit.\n"
            f"At that rate the run's {self.steps} steps take {hours:.1f} hours. You can delete {self.run}."
        )


def smoke(
    source: str, host: str, settings: Sequence[Setting], run: Path | None, url: str | None, skip: Collection[str] = ()
) -> SmokeResult:
    """Of a curriculum it tries the first stage. Raises LimnerError, naming the part that failed."""
    if url:
        raise InputError("--smoke times steps by the run's log, which another server would keep; leave out --url")
    run = run or new_run_folder(source, f"{host}-smoke")
    whole = make_plan(source, host, settings, run, None, None)
    first_stage = (
        whole.jobs[0].settings.model_dump(mode="json", exclude={"name", "rules"}) if whole.recipe.stages else {}
    )
    short = [*settings, *first_stage.items(), ("stages", None), ("steps", 2), ("save_every", 1)]
    short += [("warm_start.steps", 2)] if whole.warm_start else []
    parts = ["the recipe"]
    try:
        with _PeakMemory() as peak:
            plan = _at_full_length(make_plan(source, host, short, run, None, None))
            launch.train(plan, skip, begin=parts.append)
            seconds = _step_seconds(plan)
            parts.append("the resume")
            resumed = _at_full_length(make_plan(source, host, [("steps", 3)], None, run, None, trust_code=True))
            launch.train(resumed, {*skip, "reward"}, begin=lambda part: parts.append(f"{part} after the resume"))
        parts.append("the load of the trained model")
        model = str(plan.jobs[0].trained_model)
        in_own_process(partial(_load, model), f"the process that loaded {model} crashed")
    except LimnerError as error:
        raise LimnerError(f"the smoke test failed in {parts[-1]}: {error}") from None
    return SmokeResult(plan.run, seconds, sum(job.settings.steps for job in whole.jobs), peak.ram / 1e9, peak.gpu / 1e9)


def _at_full_length(plan: Plan) -> Plan:
    return replace(plan, jobs=[replace(job, full_length=True) for job in plan.jobs])


def _step_seconds(plan: Plan) -> float:
    """From the last reward of the first step to that of the second: an update, a save, generation and scoring."""
    ends = {place.step: stored.record.time for stored, place in Timeline(plan.run).follow() if not place.evaluation}
    if len(ends) < 2:
        raise SetupError(f"the trainer ended, and {plan.run} holds the samples of only {len(ends)} step(s)")
    first, second, *_ = (ends[step] for step in sorted(ends))
    return second - first


def _load(model: str) -> None:
    load_model(model, hasattr(load_processor(model, {}), "image_processor"))


class _PeakMemory:
    """In bytes, of this process and its descendants, and of the fullest GPU."""

    def __init__(self) -> None:
        self.ram = self.gpu = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._done.wait(POLL_SECONDS):
            total = 0
            for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
                with suppress(psutil.Error):
                    total += process.memory_info().rss
            self.ram, self.gpu = max(self.ram, total), max(self.gpu, memory_in_use())
