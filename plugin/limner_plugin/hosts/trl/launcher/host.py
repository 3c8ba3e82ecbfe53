"""TRL's dataset, command line and checkpoints. TRL is a library, so the command runs this folder's `grpo.py`."""

import json
import math
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from limner import InputError, LimnerError
from limner_plugin.curriculum import history
from limner_plugin.hosts.launcher.base import ADAM_BYTES, Host, even_updates, export_once
from limner_plugin.hosts.launcher.flags import Syntax, as_flags
from limner_plugin.hosts.launcher.job import Checkpoint, HostOptions, Hyperparameters, Inputs, Job, Progress
from limner_plugin.hosts.launcher.packages import Problem, advise_linear_attention, require
from limner_plugin.hosts.launcher.rows import CheckedRow, DatasetFacts, Record

_TRAINER_FILES = ("optimizer*", "scheduler*", "rng_state*", "trainer_state*", "training_args*", "global_step*")
_MICRO_BATCH = "per_device_train_batch_size"
INSTALL = "pip install 'trl==1.21.*' accelerate peft torchvision"


class TrlOptions(HostOptions):
    nodes: Literal[1] = 1
    gpus: int = Field(default=0, ge=0, le=1)
    """0 takes a GPU if there is one."""
    processor: dict[str, Any] = {}
    """Keywords for `AutoProcessor.from_pretrained`."""
    train_layers: int | None = Field(default=None, ge=1)
    """Train only this many layers at the top of the language model, which shortens the backward pass."""
    train_modules: list[str] | None = Field(default=None, min_length=1)
    """Train only the modules of these names, such as `connector`. A warm start still follows `train_layers`."""
    prepare_trainer: str | None = None
    """`file.py:function` or `module:function`, which is called with the `GRPOTrainer` before GRPO starts."""

    @property
    def usual_learning_rate(self) -> float:
        return 1e-5 if _is_on(self, "use_peft") else 1e-6

    @property
    def processor_options(self) -> dict[str, Any]:
        return self.processor


def _write_flags(flags: Mapping[str, Any]) -> list[str]:
    """Many of TRL's flags are true by default, so false has to be said."""
    return as_flags({name: "false" if value is False else value for name, value in flags.items()})


class Trl(Host):
    name = "trl"
    title = "TRL"
    data_suffix = ".parquet"
    separates_image_steps = True
    options_type = TrlOptions
    uses_ray = False
    needs_run_log = False
    syntax = Syntax(write=_write_flags)
    data_usage = "Read it with datasets.Dataset.from_parquet, and give GRPOConfig: {settings}"
    setting_flags: ClassVar = {
        "num_generations": "samples",
        "max_completion_length": "max_response_tokens",
        "max_steps": "steps",  # Last, because it depends on the samples.
    }

    def record(self, row: CheckedRow) -> Record:
        return {"prompt": row.content_blocks, "label": json.dumps(row.label), "images": row.images}

    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        order = {"shuffle_dataset": False} if facts.separated else {}
        return {"chat_template_kwargs": facts.template_options, **order}

    def setting_from(self, flag: str, options: HostOptions, settings: Hyperparameters) -> int:
        """`max_steps` counts updates, and is rounded up to whole steps."""
        updates = even_updates(self, settings, options.count(_MICRO_BATCH)) if flag == "max_steps" else 1
        return math.ceil(options.count(flag) / updates)

    def program(self) -> list[str]:
        return ["-m", f"{__package__}.grpo"]

    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        settings, options, checkpoint = job.settings, job.options, self.checkpoint(job)
        assert isinstance(options, TrlOptions)
        micro_batch, updates = options.count(_MICRO_BATCH), self.updates(job)
        # A stage goes on with the adapter of the one before, which only its checkpoint holds.
        before = latest_checkpoint(job.previous / "checkpoints") if job.previous else None
        start = before.path if before else job.starting_model
        with_vllm = {
            "vllm_max_model_length": job.context_tokens,
            "vllm_importance_sampling_mode": "token_truncate",  # The default gives long replies no weight at all.
        }
        to_the_limit = (
            {"ignore_eos": True, "stop_token_ids": []}  # TRL also names the end tokens to vLLM.
            if _is_on(job.options, "use_vllm")
            else {"min_new_tokens": settings.max_response_tokens}
        )
        batches = {
            "steps_per_generation": job.batch // micro_batch,
            "gradient_accumulation_steps": job.batch // micro_batch // updates,
        }
        for flag, count in batches.items():
            if options.count(flag, count) != count:
                raise InputError(
                    f"{flag} is {options.count(flag)}, and the recipe's prompts, samples and updates give {count}. "
                    "The dataset and the steps are counted from those, so change them with --set"
                )
        flags = {
            "model_name_or_path": job.model,
            "start_from": None if start == job.model else start,
            # Small updates to full weights would round away in bfloat16.
            "dtype": "bfloat16" if uses_adapter(job) and options.gpus else "float32",
            **(with_vllm if _is_on(job.options, "use_vllm") else {}),
            "train_layers": options.train_layers,
            "train_modules": options.train_modules,
            "prepare_trainer": options.prepare_trainer,
            "processor_options": json.dumps(options.processor) if options.processor else None,
            "dataset_name": inputs.train,
            "stage_rules": job.rules and job.rules.model_dump_json(exclude_defaults=True),
            "probe_dataset": inputs.held_out if job.rules and job.rules.probe_every else None,
            "output_dir": job.checkpoints,
            "resume_from_checkpoint": checkpoint and checkpoint.path,
            # What TRL calls a step is one update.
            "updates": updates,
            "max_steps": settings.steps * updates,
            "save_steps": settings.save_every * updates,
            "num_generations": settings.samples,
            _MICRO_BATCH: micro_batch,
            **batches,
            "scale_rewards": "none",
            "max_completion_length": settings.max_response_tokens,
            "temperature": settings.temperature,
            "learning_rate": job.learning_rate,
            "lr_scheduler_type": "constant",
            "save_total_limit": 2,
            "seed": settings.seed,
            "shuffle_dataset": False,  # It is shuffled already, in an order that holds when steps are added.
            "report_to": "none",
            "generation_kwargs": json.dumps(to_the_limit) if job.full_length else None,
            "episode_tokens": job.context_tokens if job.turns > 1 else None,
            **inputs.settings,
            **options.all_args(inputs.images),
        }
        job.require_room(flags, ["episode_tokens", "vllm_max_model_length"])
        return flags

    def updates(self, job: Job) -> int:
        return even_updates(self, job.settings, job.options.count(_MICRO_BATCH))

    def checkpoint(self, job: Job) -> Checkpoint | None:
        found = latest_checkpoint(job.checkpoints)
        return found and replace(found, step=found.step // self.updates(job))

    def progress(self, job: Job, finished: int) -> Progress:
        """`grpo.py` applies a stage's rules after every step, and any of its checkpoints can be the trained model."""
        taken = checkpoint.step if (checkpoint := self.checkpoint(job)) else 0
        return job.progress(taken, *history.from_metrics(job.folder, taken))

    def export(self, job: Job) -> None:
        export_once(self.checkpoint(job), job.trained_model, partial(write_model, job.model))

    def missing(self, job: Job, images: bool) -> list[Problem]:
        extras = [*(["peft"] if uses_adapter(job) else []), *(["torchvision"] if images else [])]
        problems = require("trl>=1.21,<2", "accelerate", *extras, fix=INSTALL)
        if _is_on(job.options, "use_vllm"):
            problems += require("vllm>=0.23,<0.36", fix="pip install 'trl[vllm]==1.21.*'")
        return problems + (advise_linear_attention(job.model) if job.options.gpus else [])

    def gpu_bytes(self, job: Job, parameters: float, capacity: float) -> float:
        options, args = job.options, job.options.args
        assert isinstance(options, TrlOptions)
        if uses_adapter(job) or options.train_layers or options.train_modules or {"optim", "dtype"} & set(args):
            return 0
        apart = _is_on(options, "vllm_enable_sleep_mode") or args.get("vllm_mode") == "server"
        engine = float(args.get("vllm_gpu_memory_utilization", 0.3)) if _is_on(options, "use_vllm") and not apart else 0
        return ADAM_BYTES * parameters + engine * capacity

    def disk_per_parameter(self, job: Job) -> float:
        # A checkpoint holds float32 weights and Adam's two moments. The oldest goes once a new one is written.
        trained_share = 0.03 if uses_adapter(job) else 1
        saves = -(-job.settings.steps // job.settings.save_every)
        return 12 * trained_share * min(saves, job.options.count("save_total_limit", 2) + 1) + (
            2 if uses_adapter(job) else 4
        )


def uses_adapter(job: Job) -> bool:
    return _is_on(job.options, "use_peft")


def _is_on(options: HostOptions, flag: str) -> bool:
    return str(options.args.get(flag)).lower() == "true"


def write_model(base: str, checkpoint: Path, model: Path) -> None:
    """Make a folder that stands alone: a later save may delete the checkpoint, and vLLM cannot serve a bare adapter."""
    if not (checkpoint / "adapter_config.json").is_file():
        shutil.copytree(checkpoint, model, ignore=shutil.ignore_patterns(*_TRAINER_FILES))
    elif subprocess.run(
        [sys.executable, "-m", f"{__package__}.merge", checkpoint, base, model], check=False
    ).returncode:
        raise LimnerError(f"the adapter in {checkpoint} could not be merged; it is kept, for --resume")


def latest_checkpoint(folder: Path) -> Checkpoint | None:
    """Its step counts updates, as TRL does."""
    complete = filter(None, map(_read_checkpoint, folder.glob("checkpoint-*")))
    return max(complete, key=lambda checkpoint: checkpoint.step, default=None)


def _read_checkpoint(path: Path) -> Checkpoint | None:
    """None if the checkpoint is incomplete. TRL writes this file after the weights."""
    try:
        return Checkpoint(path, json.loads((path / "trainer_state.json").read_text())["global_step"])
    except (OSError, ValueError, KeyError):
        return None


HOST = Trl()
