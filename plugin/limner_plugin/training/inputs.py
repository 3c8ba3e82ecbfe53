"""Preparing the data of every job in a plan."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from limner.files.atomic import write_atomically
from limner_plugin.data import Prepared, prepare
from limner_plugin.hosts.launcher.job import Inputs
from limner_plugin.training import episodes
from limner_plugin.training.plan import Plan, RecipeJob

LABELS = "labels.jsonl"
"""In the data folder of a job, for its reward server."""


@dataclass(frozen=True)
class JobData:
    prepared: Prepared
    inputs: Inputs


PlanData = dict[str, JobData]
"""By the job's name."""


def prepare_data(plan: Plan, scratch: Path | None = None) -> PlanData:
    """With `scratch`, the data is written there instead of into the run, and no tokenizer is loaded."""
    found = {job.name: _prepare_job(plan, job, scratch) for job in plan.jobs}
    most_images = {job.name: found[job.name][0].max_images + job.turns - 1 for job in plan.jobs}
    images = any(most_images.values())

    def in_run(value: Any) -> Any:
        """A path as it will be in a real launch. Other values pass through."""
        if scratch and isinstance(value, str | Path) and Path(value).is_relative_to(scratch):
            return plan.run / Path(value).relative_to(scratch)
        return value

    result = {}
    for job in plan.jobs:
        data, held_out = found[job.name]
        settings = {flag: in_run(value) for flag, value in data.settings.items()}
        mixed = data.mixed or job.turns > 1
        inputs = Inputs(in_run(data.train), in_run(held_out), settings, images, mixed, most_images[job.name])
        result[job.name] = JobData(data, inputs)
    return result


def _prepare_job(plan: Plan, job: RecipeJob, scratch: Path | None) -> tuple[Prepared, Path | None]:
    """The job's data, and the file of its held-out rows."""
    settings = job.settings
    out = (scratch or plan.run) / job.folder.relative_to(plan.run) / "data"
    load = partial(
        prepare,
        host=plan.host.name,
        config=job.config,
        model=None if scratch else job.model,
        processor_options=job.options.processor_options,
        max_prompt_tokens=None if scratch else settings.max_prompt_tokens,
        max_image_side=settings.max_image_side,
        prompts_per_step=settings.prompts,
        seed=settings.seed,
    )
    data = load(*settings.tasks, out=out, rows=settings.steps * settings.prompts)
    for_training = {row.where for row in data.train_rows}
    labels = (row.label | {"split": "train" if row.where in for_training else "eval"} for row in data.checked_rows)
    write_atomically(out / LABELS, "".join(json.dumps(label) + "\n" for label in labels))
    if job.turns > 1:
        episodes.check_tasks(job, data)
        if not scratch:
            episodes.check_policy(job)
        if plan.url and not scratch:
            episodes.check_server(job, plan.url)
    if settings.held_out and job.rules and job.rules.probe_every:
        whole = [source.model_copy(update={"hold_out": False}) for source in settings.held_out]
        return data, load(*whole, out=out / "held-out", prompts_per_step=1).train
    return data, data.eval
