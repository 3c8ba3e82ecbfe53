"""verl's dataset, command line and checkpoints."""

import json
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from limner import InputError, LimnerError
from limner.browser.chromium import usable_cores
from limner.core import text_of
from limner_plugin.hosts.launcher.base import ADAM_BYTES, Host, even_updates, export_once, marked_number
from limner_plugin.hosts.launcher.flags import Syntax
from limner_plugin.hosts.launcher.job import Checkpoint, Inputs, Job
from limner_plugin.hosts.launcher.packages import (
    Problem,
    advise_linear_attention,
    require,
    require_flash_attention,
    require_pins_of,
)
from limner_plugin.hosts.launcher.rows import CheckedRow, DatasetFacts, Record
from limner_plugin.hosts.trackers import Tracker, open_trackers
from limner_plugin.hosts.verl.launcher.overrides import as_overrides, read_overrides

_ADAPTERS = "pkg://limner_plugin.hosts.verl"
_ACTOR = "actor_rollout_ref.actor"
_ROLLOUT = "actor_rollout_ref.rollout"
_SAMPLER = "trainer.v1.sampler.custom_sampler"
_INSTALL = "pip install 'verl[vllm]==0.9.1'"


class Verl(Host):
    name = "verl"
    title = "verl"
    data_suffix = ".parquet"
    syntax = Syntax(as_overrides, read_overrides)
    setting_flags: ClassVar = {
        "trainer.total_training_steps": "steps",
        "data.train_batch_size": "prompts",
        f"{_ROLLOUT}.n": "samples",
        "data.max_prompt_length": "max_prompt_tokens",
        "data.limner_reply_tokens": "max_response_tokens",
    }

    def record(self, row: CheckedRow) -> Record:
        shown = {"prompt_images": row.images} if row.images else {}
        return {
            "data_source": f"limner/{row.label['task']}",
            "prompt": row.messages,  # verl makes the image blocks itself, from the markers.
            "reward_model": {"style": "rule", "ground_truth": json.dumps(row.label)},
            # This is all that a plain reward function is told about the row.
            "extra_info": {"index": row.index, "split": row.split, "prompt": text_of(row.messages), **shown},
            "images": row.images,
        }

    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        return {
            "data.train_files": str(facts.train),
            "data.val_files": str(facts.held_out or facts.train),  # verl opens one even if it never validates.
            **{f"+data.apply_chat_template_kwargs.{key}": value for key, value in facts.template_options.items()},
        }

    def program(self) -> list[str]:
        return ["-m", "verl.trainer.main_ppo"]

    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        settings, options = job.settings, job.options
        response_tokens = options.count("data.max_response_length", job.response_tokens)
        flags = {
            "actor_rollout_ref.model.path": job.starting_model,
            "actor_rollout_ref.model.external_lib": "limner_plugin.hosts.verl.positions",
            "reward.reward_manager.source": "importlib",
            "reward.reward_manager.module.path": f"{_ADAPTERS}.manager",
            "reward.reward_manager.name": "RewardManager",
            "reward.num_workers": 1,
            f"{_SAMPLER}.path": f"{_ADAPTERS}.sampler",
            f"{_SAMPLER}.name": "Sampler",
            "algorithm.adv_estimator": "grpo",
            "algorithm.norm_adv_by_std_in_grpo": False,
            "data.train_batch_size": settings.prompts,
            "data.max_prompt_length": settings.max_prompt_tokens,
            "data.max_response_length": job.response_tokens,
            "data.shuffle": False,  # It is shuffled already, in an order that holds when steps are added.
            f"{_ACTOR}.ppo_mini_batch_size": settings.prompts // self.updates(job),  # verl counts it in prompts.
            f"{_ACTOR}.ppo_micro_batch_size_per_gpu": 1,
            f"{_ACTOR}.optim.lr": job.learning_rate,
            f"{_ROLLOUT}.name": "vllm",
            f"{_ROLLOUT}.n": settings.samples,
            f"{_ROLLOUT}.temperature": settings.temperature,
            f"{_ROLLOUT}.seed": settings.seed,
            f"{_ROLLOUT}.max_model_len": settings.max_prompt_tokens + response_tokens,
            f"{_ROLLOUT}.tensor_model_parallel_size": 1,
            f"{_ROLLOUT}.log_prob_micro_batch_size_per_gpu": 1,
            "trainer.nnodes": options.nodes,
            "trainer.n_gpus_per_node": options.gpus,
            "trainer.total_epochs": 1,
            "trainer.total_training_steps": settings.steps,
            "trainer.val_before_train": False,
            "trainer.save_freq": settings.save_every,
            "trainer.max_actor_ckpt_to_keep": 2,
            "trainer.default_local_dir": job.checkpoints,
            "trainer.resume_mode": "auto" if self.checkpoint(job) else "disable",
            "trainer.logger": ["console"],
            "trainer.project_name": "limner",
            "trainer.experiment_name": "-".join(filter(None, ["run", job.run.name, job.name])),
            "hydra.run.dir": job.folder / "hydra",
            **inputs.settings,
            **({f"{_ROLLOUT}.ignore_eos": True} if job.full_length else {}),
        }
        if job.turns > 1:
            flags |= {
                f"{_ROLLOUT}.agent.agent_loop_config_path": Path(__file__).parents[1] / "agent_loops.yaml",
                f"{_ROLLOUT}.agent.default_agent_loop": "limner_episode",
                "reward.reward_manager.module.path": f"{_ADAPTERS}.episodes",
                "reward.reward_manager.name": "EpisodeRewardManager",
                "+data.limner_reply_tokens": settings.max_response_tokens,
            }
        flags |= options.all_args(inputs.images)
        responses = ["data.max_response_length", f"{_ROLLOUT}.response_length"]
        job.require_room(flags, [f"{_ROLLOUT}.max_model_len"], responses)
        # verl hands these settings only to its own sampler.
        ignored = ("algorithm.filter_groups.enable", "trainer.v1.sampler.sync_refill_failed_groups")
        clashes = [key for key in ignored if str(flags.get(key)).lower() == "true"]
        clashes += [key for key in ["trainer.v1.trainer_mode"] if flags.get(key, "sync") != "sync"]
        if clashes and _ADAPTERS in str(flags[f"{_SAMPLER}.path"]):
            raise InputError(
                f"{clashes[0]} does not work with Limner's sampler, which stops the run in an outage. "
                f"To do without the sampler, add {_SAMPLER}.path=null after --"
            )
        return flags

    def updates(self, job: Job) -> int:
        options = job.options
        options.gpu_groups(f"{_ROLLOUT}.tensor_model_parallel_size")  # Raises if the engines do not fit the GPUs.
        replicas = options.gpu_groups(f"{_ACTOR}.fsdp_config.ulysses_sequence_parallel_size")
        return even_updates(self, job.settings, replicas * options.count(f"{_ACTOR}.ppo_micro_batch_size_per_gpu"))

    def checkpoint(self, job: Job) -> Checkpoint | None:
        step = marked_number(job.checkpoints / "latest_checkpointed_iteration.txt")
        path = job.checkpoints / f"global_step_{step}"
        return Checkpoint(path, step) if step is not None and (path / "actor").is_dir() else None

    def export(self, job: Job) -> None:
        """verl saves one shard for each GPU. Its own tool joins them."""
        backend = "megatron" if job.options.args.get("model_engine") == "megatron" else "fsdp"

        def join(checkpoint: Path, model: Path) -> None:
            command = [sys.executable, "-m", "verl.model_merger", "merge", "--backend", backend]
            command += ["--local_dir", str(checkpoint / "actor"), "--target_dir", str(model)]
            if subprocess.run(command, stdout=sys.__stderr__, check=False).returncode:
                raise LimnerError(f"verl could not join the shards in {checkpoint}; they are kept, for --resume")

        export_once(self.checkpoint(job), job.trained_model, join)

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        """verl keeps its list of checkpoints in memory, so it never deletes those of an earlier launch."""
        self._prune_checkpoints(job, room=1)
        yield
        self._prune_checkpoints(job, room=0)

    def _prune_checkpoints(self, job: Job, room: int) -> None:
        latest, keep = self.checkpoint(job), _kept_checkpoints(job)
        if latest is None or keep is None:
            return
        numbered = {int(path.name.rpartition("_")[2]): path for path in job.checkpoints.glob("global_step_*[0-9]")}
        whole = sorted(step for step, path in numbered.items() if step <= latest.step and (path / "actor").is_dir())
        for step in whole[: -max(1, keep - room)]:
            shutil.rmtree(numbered[step])

    def missing(self, job: Job, images: bool) -> list[Problem]:
        engine = str(job.options.args.get(f"{_ROLLOUT}.name", "vllm"))
        engines = [engine] if engine in ("vllm", "sglang") else []
        own = _python_is_supported() + require("verl>=0.9.1,<0.10", *engines, "TransferQueue>=0.1.10", fix=_INSTALL)
        own += require_flash_attention() + _without_trl() + _enough_cores(job)
        own += require("qwen-vl-utils", fix="pip install qwen-vl-utils") if images else []
        return own + require_pins_of("verl") + advise_linear_attention(job.model)

    def gpu_bytes(self, job: Job, parameters: float, capacity: float) -> float:
        savings = ("offload_policy", "lora_rank", "model_dtype", "model_engine")
        spared = any(name.endswith(savings) and value for name, value in job.options.args.items())
        return 0 if spared else ADAM_BYTES * parameters / job.options.gpu_groups()

    def disk_per_parameter(self, job: Job) -> float:
        # A checkpoint holds float32 weights and Adam's two moments. The export holds bfloat16 weights.
        saves = -(-job.settings.steps // job.settings.save_every)
        keep = _kept_checkpoints(job) or saves
        stranded = max(1, keep - 1) if self.checkpoint(job) else 0  # From before a resume, until the launch ends.
        return 12 * min(saves, max(2, keep) + stranded) + 2

    def trackers(self, job: Job, flags: Mapping[str, Any]) -> Callable[[], list[Tracker]] | None:
        loggers = str(flags["trainer.logger"])
        project, name = flags["trainer.project_name"], flags["trainer.experiment_name"]
        folder = (os.environ | job.environment).get("TENSORBOARD_DIR") or f"tensorboard_log/{project}/{name}"
        tensorboard = Path(folder) if "tensorboard" in loggers else None
        wandb = {"project": project, "name": f"{name}-pictures"} if "wandb" in loggers else None
        return partial(open_trackers, tensorboard, wandb) if tensorboard or wandb else None


def _kept_checkpoints(job: Job) -> int | None:
    """None if all are to stay."""
    flag = "trainer.max_actor_ckpt_to_keep"
    return None if str(job.options.args.get(flag, 2)) in ("None", "null") else job.options.count(flag, 2)


def _python_is_supported() -> list[Problem]:
    version = platform.python_version()
    fix = "make its environment with Python 3.12"
    return [] if version.startswith(("3.11.", "3.12.")) else [Problem(f"verl does not run on Python {version}", fix)]


def _without_trl() -> list[Problem]:
    """If verl finds TRL, it imports a class that TRL no longer has."""
    if require("trl>=1.13", fix=""):
        return []
    fix = "pip uninstall trl, and run a warm start from another environment with --warm-start-only"
    return [Problem("TRL 1.13 or later is installed, beside which verl crashes as it loads the model", fix)]


def _enough_cores(job: Job) -> list[Problem]:
    """Ray would wait for them for ever. On a cluster, other machines have their share."""
    needed, cores = 3 * job.options.gpus + 9, job.options.count("ray_kwargs.ray_init.num_cpus", usable_cores())
    if cores >= needed or job.options.nodes > 1 or os.environ.get("RAY_ADDRESS", "local") != "local":
        return []
    what = f"verl reserves {needed} CPUs, 3 for each GPU and 9 more, and Ray would have {cores}"
    return [Problem(what, f"add ray_kwargs.ray_init.num_cpus={needed} after --")]


HOST = Verl()
