"""OpenRLHF's dataset, command line and checkpoints."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from limner import InputError
from limner_plugin.generation import load_processor
from limner_plugin.hosts.launcher.base import ADAM_BYTES, Host, even_updates, marked_number
from limner_plugin.hosts.launcher.job import Checkpoint, Inputs, Job
from limner_plugin.hosts.launcher.packages import (
    Problem,
    advise_linear_attention,
    require,
    require_flash_attention,
    require_pins_of,
)
from limner_plugin.hosts.launcher.rows import CheckedRow, DatasetFacts, Record
from limner_plugin.hosts.samples import EVALUATION_KEY
from limner_plugin.hosts.trackers import Tracker, open_trackers

_HOSTS = Path(__file__).parents[2]

# flash-attn imports torch while it builds, so vLLM, which brings torch, must come first.
_INSTALL = (
    "pip install vllm==0.29.0 && FLASH_ATTN_CUDA_ARCHS=90 pip install flash-attn==2.8.3 --no-build-isolation && "
    "pip install 'openrlhf[vllm]==0.11.2'"
)


class OpenRLHF(Host):
    name = "openrlhf"
    title = "OpenRLHF"
    renders_prompts = True  # None of its flags reaches the chat template, so none could turn thinking off.
    setting_flags: ClassVar = {
        "rollout.batch_size": "prompts",
        "rollout.n_samples_per_prompt": "samples",
        "rollout.max_new_tokens": "max_response_tokens",
    }

    def record(self, row: CheckedRow) -> Record:
        # OpenRLHF does not tell a reward that it is evaluating, so the held-out rows say it themselves.
        label = row.label | {EVALUATION_KEY: True} if row.split == "eval" else row.label
        return {"prompt": row.render(), "label": json.dumps(label), "images": row.images}

    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        text = {"data.prompt_dataset": str(facts.train), "data.input_key": "prompt", "data.label_key": "label"}
        images = {"data.image_key": "images", "data.max_images_per_prompt": facts.max_images}
        return text | images if facts.max_images else text

    def program(self) -> list[str]:
        return ["-m", f"{__package__}.ppo"]

    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        if {",", "@"} & set(str(job.run)):
            raise InputError(f"{job.run}: OpenRLHF cannot read a dataset whose path holds , or @; choose another --run")
        settings, options = job.settings, job.options
        flags = {
            "actor.model_name_or_path": job.starting_model,
            "train.agent_func_path": _HOSTS / ("openrlhf_episodes.py" if job.turns > 1 else "openrlhf_agent.py"),
            "algo.advantage.estimator": "dr_grpo",
            "algo.kl.init_coef": 0,
            "rollout.batch_size": settings.prompts,
            "rollout.n_samples_per_prompt": settings.samples,
            "train.batch_size": job.batch // self.updates(job),
            "train.num_episodes": 1,  # There is no flag for steps: the dataset has exactly the rows that they take.
            "rollout.max_new_tokens": settings.max_response_tokens,
            "data.max_len": job.context_tokens,
            "rollout.temperature": settings.temperature,
            "actor.adam.lr": job.learning_rate,
            "actor.lr_scheduler": "constant",
            "train.seed": settings.seed,
            "ckpt.path": job.checkpoints,
            "ckpt.output_dir": job.trained_model,
            "ckpt.save_steps": settings.save_every,
            "ckpt.load_enable": self.checkpoint(job) is not None,
            "actor.num_nodes": options.nodes,
            "actor.num_gpus_per_node": options.gpus,
            "vllm.num_engines": options.gpu_groups("vllm.tensor_parallel_size"),
            "train.colocate_all": True,
            "vllm.enable_sleep": True,
            "ds.enable_sleep": True,
            "vllm.gpu_memory_utilization": 0.6,
            **inputs.settings,
            **({"data.max_images_per_prompt": inputs.max_images} if job.turns > 1 else {}),
            **options.all_args(inputs.images),
        }
        job.require_room(flags, ["data.max_len"])
        if inputs.mixed and str(flags.get("ds.zero_stage")) == "3":
            episodes = job.turns > 1
            cause = "a turn may bring no picture" if episodes else "some samples have images and others have none"
            raise InputError(
                f"{cause}, which hangs OpenRLHF under ZeRO stage 3: only some GPUs would run the sharded vision tower. "
                "Use --set openrlhf.args.ds.zero_stage=2"
                + ("" if episodes else ", or train on the two kinds in separate stages")
            )
        return flags

    def updates(self, job: Job) -> int:
        replicas = job.options.gpu_groups("ds.tensor_parallel_size", "ds.ring_attn_size")
        return even_updates(self, job.settings, replicas * job.options.count("train.micro_batch_size"))

    def checkpoint(self, job: Job) -> Checkpoint | None:
        step = marked_number(job.checkpoints / "_actor/latest")
        path = job.checkpoints / f"_actor/global_step{step}"
        return Checkpoint(path, step) if step is not None and path.is_dir() else None

    def export(self, job: Job) -> None:
        """OpenRLHF saves the tokenizer alone, and a model with a vision tower needs its whole processor."""
        if job.trained_model.is_dir():
            load_processor(job.model, {}).save_pretrained(job.trained_model)

    def missing(self, job: Job, images: bool) -> list[Problem]:
        own = require("openrlhf>=0.11.2,<0.12", "vllm==0.29.0", "deepspeed", fix=_INSTALL)
        return own + require_flash_attention() + require_pins_of("openrlhf") + advise_linear_attention(job.model)

    def gpu_bytes(self, job: Job, parameters: float, capacity: float) -> float:
        spared = job.options.args.get("ds.adam_offload") or job.options.args.get("ds.lora.rank")
        return 0 if spared else ADAM_BYTES * parameters / job.options.gpu_groups()

    def disk_per_parameter(self, job: Job) -> float:
        # A checkpoint holds bfloat16 weights, a float32 copy and Adam's two moments. An export holds the first.
        saves = job.settings.steps // job.settings.save_every
        exports = 1 + (saves if job.options.args.get("ckpt.save_hf") else 0)  # ckpt.max_num does not limit these.
        return 14 * min(saves, job.options.count("ckpt.max_num", 3)) + 2 * exports

    def trackers(self, job: Job, flags: Mapping[str, Any]) -> Callable[[], list[Tracker]] | None:
        # OpenRLHF has no hook for logging, and its adapter runs in the vLLM processes.
        name, folder = f"{flags.get('logger.wandb.run_name', 'limner')}-pictures", flags.get("logger.tensorboard_dir")
        if flags.get("logger.wandb.key"):  # The trainer has logged in with it before the first step ends.
            project = flags.get("logger.wandb.project", "openrlhf_train_ppo")
            place = {"entity": flags.get("logger.wandb.org"), "group": flags.get("logger.wandb.group")}
            run = {"project": project, "name": name, **place}
            return partial(open_trackers, folder and Path(folder, name), run, "train/global_step")
        return partial(open_trackers, Path(folder, name), None) if folder else None


HOST = OpenRLHF()
