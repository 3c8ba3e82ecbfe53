"""TRL's dataset, command line and checkpoints. TRL is a library, so the command runs this folder's `grpo.py`."""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from limner import LimnerError
from limner_plugin.hosts.base import EXPORTED_STEP, Host, marked_number, replacing_folder
from limner_plugin.hosts.job import Checkpoint, HostOptions, Inputs, Job
from limner_plugin.hosts.packages import Problem, advise_linear_attention, require
from limner_plugin.hosts.rows import CheckedRow, DatasetFacts, Record

_TRAINER_FILES = ("optimizer", "scheduler", "rng_state", "trainer_state", "training_args")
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


class Trl(Host):
    name = "trl"
    title = "TRL"
    data_suffix = ".parquet"
    separates_image_steps = True
    options_type = TrlOptions
    uses_ray = False
    applies_rules = True
    reply_flag = "max_completion_length"
    context_flags = ("episode_tokens", "vllm_max_model_length")

    def record(self, row: CheckedRow) -> Record:
        return {"prompt": row.content_blocks, "label": json.dumps(row.label), "images": row.images}

    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        return {"chat_template_kwargs": facts.template_options, **({"shuffle_dataset": False} if facts.mixed else {})}

    def data_usage(self, settings: Mapping[str, Any]) -> str:
        return f"Read it with datasets.Dataset.from_parquet, and give GRPOConfig: {settings}"

    def processor_options(self, job: Job) -> dict[str, Any]:
        return _options(job).processor

    def program(self) -> list[str]:
        return ["-m", f"{__package__}.grpo"]

    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        settings, options, checkpoint = job.settings, _options(job), self.checkpoint(job)
        micro_batch, updates = self.batch_multiple(job), self.updates(job)
        # A stage goes on with the adapter of the one before, which only its checkpoint holds.
        before = self.latest_checkpoint(job.previous / "checkpoints") if job.previous else None
        start = before.path if before else job.starting_model
        with_vllm = {
            "vllm_max_model_length": job.context_tokens,
            "vllm_importance_sampling_mode": "token_truncate",  # The default gives long replies no weight at all.
        }
        return {
            "model_name_or_path": job.model,
            "start_from": None if start == job.model else start,
            # Small updates to full weights would round away in bfloat16.
            "dtype": "bfloat16" if uses_adapter(job) and options.gpus else "float32",
            **(with_vllm if _is_on(job, "use_vllm") else {}),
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
            "per_device_train_batch_size": micro_batch,
            "steps_per_generation": job.batch // micro_batch,
            "gradient_accumulation_steps": job.batch // micro_batch // updates,
            "max_completion_length": settings.max_response_tokens,
            "temperature": settings.temperature,
            "learning_rate": self.learning_rate(job),
            "lr_scheduler_type": "constant",
            "save_total_limit": 2,
            "seed": settings.seed,
            "shuffle_dataset": False,  # It is shuffled already, in an order that holds when steps are added.
            "report_to": "none",
        }

    def episode_flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        return {"episode_tokens": job.context_tokens}

    def write_flags(self, flags: Mapping[str, Any]) -> list[str]:
        # Many of TRL's flags are true by default, so false has to be said.
        return super().write_flags({name: "false" if value is False else value for name, value in flags.items()})

    def learning_rate(self, job: Job) -> float:
        return job.settings.learning_rate or (1e-5 if uses_adapter(job) else 1e-6)

    def full_length_flags(self, job: Job) -> dict[str, Any]:
        options = (
            {"ignore_eos": True} if _is_on(job, "use_vllm") else {"min_new_tokens": job.settings.max_response_tokens}
        )
        return {"generation_kwargs": json.dumps(options)}

    def batch_multiple(self, job: Job) -> int:
        return job.options.count("per_device_train_batch_size")

    def latest_checkpoint(self, folder: Path) -> Checkpoint | None:
        complete = filter(None, map(_read_checkpoint, folder.glob("checkpoint-*")))
        return max(complete, key=lambda checkpoint: checkpoint.step, default=None)

    def checkpoint(self, job: Job) -> Checkpoint | None:
        found = super().checkpoint(job)
        return found and replace(found, step=found.step // self.updates(job))

    def export(self, job: Job) -> None:
        checkpoint = self.checkpoint(job)
        if checkpoint and marked_number(job.trained_model / EXPORTED_STEP) != checkpoint.step:
            export_checkpoint(checkpoint, job.model, job.trained_model)

    def missing(self, job: Job) -> list[Problem]:
        problems = require("trl>=1.21,<2", "accelerate", *(["peft"] if uses_adapter(job) else []), fix=INSTALL)
        if _is_on(job, "use_vllm"):
            problems += require("vllm>=0.23,<0.36", fix="pip install 'trl[vllm]==1.21.*'")
        return problems + (advise_linear_attention(job.model) if job.options.gpus else [])

    def missing_for_images(self, job: Job) -> list[Problem]:
        return require("torchvision", fix=INSTALL)

    def disk_per_parameter(self, job: Job) -> float:
        # A checkpoint holds float32 weights and Adam's two moments. The oldest goes once a new one is written.
        trained_share = 0.03 if uses_adapter(job) else 1
        saves = -(-job.settings.steps // job.settings.save_every)
        return 12 * trained_share * min(saves, job.options.count("save_total_limit", 2) + 1) + (
            2 if uses_adapter(job) else 4
        )


def _options(job: Job) -> TrlOptions:
    assert isinstance(job.options, TrlOptions)
    return job.options


def uses_adapter(job: Job) -> bool:
    return _is_on(job, "use_peft")


def _is_on(job: Job, flag: str) -> bool:
    return str(job.options.args.get(flag)).lower() == "true"


def export_checkpoint(checkpoint: Checkpoint, base: str, model: Path) -> None:
    """Make a folder that stands alone: a later save may delete the checkpoint, and vLLM cannot serve a bare adapter."""
    with replacing_folder(model) as draft:
        draft.mkdir()
        if (checkpoint.path / "adapter_config.json").is_file():
            if subprocess.run(
                [sys.executable, "-m", f"{__package__}.merge", checkpoint.path, base, draft], check=False
            ).returncode:
                raise LimnerError(f"the adapter in {checkpoint.path} could not be merged; it is kept, for --resume")
        else:
            for file in checkpoint.path.iterdir():
                if file.is_file() and not file.name.startswith(_TRAINER_FILES):
                    shutil.copy(file, draft)
        (draft / EXPORTED_STEP).write_text(str(checkpoint.step))


def _read_checkpoint(path: Path) -> Checkpoint | None:
    """None if the checkpoint is incomplete. TRL writes this file after the weights."""
    try:
        return Checkpoint(path, json.loads((path / "trainer_state.json").read_text())["global_step"])
    except (OSError, ValueError, KeyError):
        return None


HOST = Trl()
