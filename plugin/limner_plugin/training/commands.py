"""The command line that runs one stage on each host."""

import importlib.util
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from limner.core.errors import InputError
from limner_plugin.data import Prepared
from limner_plugin.data.export import HostName, as_flags
from limner_plugin.training.checkpoints import Checkpoint, latest_checkpoint
from limner_plugin.training.recipe import HostOptions, Recipe, Settings, Stage, TrlOptions


@dataclass(frozen=True)
class Job:
    """One launch of a host: a whole recipe, or one of its stages."""

    recipe: Recipe
    host: HostName
    settings: Settings
    run: Path
    folder: Path
    """Holds the job's run log, data, checkpoints and model."""
    previous: Path | None
    """The folder of the stage before."""

    @property
    def stage(self) -> Stage | None:
        return self.settings if isinstance(self.settings, Stage) else None

    @property
    def name(self) -> str:
        return self.stage.name if self.stage else ""

    @property
    def options(self) -> HostOptions:
        return self.recipe.on(self.host)

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints"

    @property
    def checkpoint(self) -> Checkpoint | None:
        return latest_checkpoint(self.host, self.checkpoints)

    @property
    def warm_start(self) -> Path | None:
        """The folder of the supervised training that comes before this job, if there is any."""
        wanted = isinstance(self.options, TrlOptions) and self.options.warm_start and not self.previous
        return self.run / "warm-start" if wanted else None

    @property
    def batch(self) -> int:
        return self.settings.prompts * self.settings.samples

    @property
    def base(self) -> Path:
        """The recipe's model as a local folder, which slime needs. A hub model is linked into the run."""
        local = Path(self.recipe.model)
        return local.resolve() if local.is_absolute() or local.is_dir() else self.run / "base" / local


@dataclass(frozen=True)
class Inputs:
    data: Prepared
    held_out: Path | None
    images: bool
    """Whether any stage has images. All stages must build the same model to share checkpoints."""


def command_of(job: Job, inputs: Inputs) -> list[str]:
    """The host's command. It resumes if the job has a checkpoint."""
    own = job.options.args | (job.options.image_args if inputs.images else {})
    if job.host == "openrlhf":
        program, flags = ["-m", "openrlhf.cli.train_ppo_ray"], _openrlhf(job)
    elif job.host == "slime":
        program, flags = [str(slime_folder() / "train.py")], _slime(job)
    else:
        program, flags = ["-m", "limner_plugin.training.trl_run"], _trl(job, inputs.held_out, own)
    flags = flags | inputs.data.settings | own
    if job.host == "trl":
        flags = {name: "false" if value is False else value for name, value in flags.items()}
    return [sys.executable, *program, *as_flags(flags)]


def warm_start_command(job: Job, inputs: Inputs) -> list[str]:
    """The command of the job's warm start. It resumes if that has a checkpoint."""
    options, folder = job.options, job.warm_start
    assert isinstance(options, TrlOptions) and options.warm_start and folder
    checkpoint = latest_checkpoint("trl", folder / "checkpoints")
    flags = {
        "model_name_or_path": job.recipe.model,
        "dataset_name": inputs.data.train,
        "write": options.warm_start.write,
        "train_layers": options.train_layers,
        "output_dir": folder / "checkpoints",
        "resume_from_checkpoint": checkpoint and checkpoint.path,
        "max_steps": options.warm_start.steps,
        "per_device_train_batch_size": options.warm_start.batch_size,
        "learning_rate": options.warm_start.learning_rate,
        "warmup_steps": options.warm_start.steps // 20,
        "gradient_checkpointing": str(options.args.get("gradient_checkpointing", True)).lower(),
        "logging_steps": 5,
        "save_steps": -(-options.warm_start.steps // 8),
        "save_total_limit": 1,
        "seed": job.settings.seed,
        "report_to": "none",
    }
    return [sys.executable, "-m", "limner_plugin.training.trl_warm_start", *as_flags(flags)]


def environment_of(job: Job) -> dict[str, str]:
    """What the host's processes need beyond the reward's address."""
    env = {name: str(value) for name, value in job.options.env.items()}
    if job.host == "slime":
        megatron = os.environ.get("MEGATRON_DIR") or slime_folder().with_name("Megatron-LM")
        paths = [env.get("PYTHONPATH"), megatron, slime_folder(), os.environ.get("PYTHONPATH")]
        env = {"CUDA_DEVICE_MAX_CONNECTIONS": "1", **env, "PYTHONPATH": os.pathsep.join(map(str, filter(None, paths)))}
    return env


def slime_folder() -> Path:
    """slime's checkout: $SLIME_DIR, else the one that is installed, else ./slime."""
    if named := os.environ.get("SLIME_DIR"):
        return Path(named).resolve()
    spec = importlib.util.find_spec("slime")
    return Path(spec.origin).parent.parent if spec and spec.origin else Path("slime").resolve()


def _openrlhf(job: Job) -> dict[str, Any]:
    settings, options = job.settings, job.options
    width = options.args.get("vllm.tensor_parallel_size") or 1
    return {
        "actor.model_name_or_path": job.previous / "model" if job.previous else job.recipe.model,
        "train.agent_func_path": Path(__file__).parent.parent / "hosts" / "openrlhf_agent.py",
        "algo.advantage.estimator": "group_norm",
        "algo.kl.init_coef": 0,
        "rollout.batch_size": settings.prompts,
        "rollout.n_samples_per_prompt": settings.samples,
        "train.batch_size": job.batch,
        "train.num_episodes": 1,  # There is no flag for steps: the dataset has exactly the rows that they take.
        "rollout.max_new_tokens": settings.max_response_tokens,
        "data.max_len": settings.max_prompt_tokens + settings.max_response_tokens,
        "rollout.temperature": settings.temperature,
        "actor.adam.lr": settings.learning_rate,
        "actor.lr_scheduler": "constant",
        "train.seed": settings.seed,
        "ckpt.path": job.checkpoints,
        "ckpt.output_dir": job.folder / "model",
        "ckpt.save_steps": settings.save_every,
        "ckpt.load_enable": job.checkpoint is not None,
        "actor.num_nodes": options.nodes,
        "actor.num_gpus_per_node": options.gpus,
        "vllm.num_engines": _share(options.nodes * options.gpus, width, "GPUs", "vllm.tensor_parallel_size"),
        "train.colocate_all": True,
        "vllm.enable_sleep": True,
        "ds.enable_sleep": True,
        "vllm.gpu_memory_utilization": 0.6,
    }


def _slime(job: Job) -> dict[str, Any]:
    settings, options = job.settings, job.options
    return {
        "hf-checkpoint": job.base,
        # With nothing under --load, slime takes the weights alone from --ref-load and counts steps from 0.
        "ref-load": job.previous / "checkpoints" if job.previous else job.base,
        "load": job.checkpoints,
        "save": job.checkpoints,
        "save-hf": job.folder / "model",
        "save-interval": settings.save_every,
        "save-retain-interval": settings.save_every * 1000,  # Otherwise every checkpoint stays on the disk.
        "override-opt-param-scheduler": job.checkpoint is not None,
        "custom-rm-path": "limner_plugin.hosts.slime.reward",
        "custom-reward-post-process-path": "limner_plugin.hosts.slime.post_process",
        "custom-rollout-log-function-path": "limner_plugin.hosts.slime.log_rollout",
        "advantage-estimator": "grpo",
        "num-rollout": settings.steps,
        "rollout-batch-size": settings.prompts,
        "n-samples-per-prompt": settings.samples,
        "global-batch-size": job.batch,
        "rollout-max-response-len": settings.max_response_tokens,
        "rollout-temperature": settings.temperature,
        "lr": settings.learning_rate,
        "lr-decay-style": "constant",
        "seed": settings.seed + 1,  # Megatron refuses 0.
        "actor-num-nodes": options.nodes,
        "actor-num-gpus-per-node": options.gpus,
        "num-gpus-per-node": options.gpus,
        "colocate": True,
    }


def _trl(job: Job, held_out: Path | None, own: dict[str, Any]) -> dict[str, Any]:
    settings, options, checkpoint = job.settings, job.options, job.checkpoint
    assert isinstance(options, TrlOptions)
    micro = own.get("per_device_train_batch_size") or 1
    before = job.previous or job.warm_start
    return {
        "model_name_or_path": job.recipe.model,
        "start_from": before and before / "model",
        "train_layers": options.train_layers,
        "processor_options": json.dumps(options.processor) if options.processor else None,
        "dataset_name": job.folder / "data" / "train.parquet",
        "stage_rules": job.stage and job.stage.rules.model_dump_json(exclude_defaults=True),
        "probe_dataset": held_out,
        "output_dir": job.checkpoints,
        "resume_from_checkpoint": checkpoint and checkpoint.path,
        "max_steps": settings.steps,
        "num_generations": settings.samples,
        "per_device_train_batch_size": micro,
        "gradient_accumulation_steps": _share(job.batch, micro, "samples a step", "per_device_train_batch_size"),
        "max_completion_length": settings.max_response_tokens,
        "temperature": settings.temperature,
        "learning_rate": settings.learning_rate,
        "lr_scheduler_type": "constant",
        "save_steps": settings.save_every,
        "save_total_limit": 2,
        "seed": settings.seed,
        "shuffle_dataset": False,  # It is shuffled already, in an order that holds when steps are added.
        "report_to": "none",
    }


def _share(total: int, part: object, unit: str, flag: str) -> int:
    size = int(str(part)) if str(part).isdigit() else 0
    if not size or total % size:
        raise InputError(f"{flag} is {part}, which does not divide the {total} {unit}")
    return total // size
