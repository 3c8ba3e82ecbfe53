"""slime's dataset, command line and checkpoints."""

import importlib.util
import json
import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, ClassVar

from limner.core.errors import SetupError, describe
from limner_plugin.hosts.launcher.base import Host, even_updates, marked_number
from limner_plugin.hosts.launcher.job import Checkpoint, Inputs, Job
from limner_plugin.hosts.launcher.packages import Problem, require
from limner_plugin.hosts.launcher.rows import CheckedRow, DatasetFacts, Record
from limner_plugin.hosts.slime.hooks import ENGINE_MARGIN
from limner_plugin.hosts.slime.launcher.weights import add_missing_tensors

_HOOKS = "limner_plugin.hosts.slime"
_USE_IMAGE = "run in slime's Docker image, slimerl/slime"


class Slime(Host):
    name = "slime"
    title = "slime"
    needs_section = True  # Megatron must be told the model's shape, in `args`.
    setting_flags: ClassVar = {
        "num-rollout": "steps",
        "rollout-batch-size": "prompts",
        "n-samples-per-prompt": "samples",
        "rollout-max-response-len": "max_response_tokens",
    }

    def record(self, row: CheckedRow) -> Record:
        # slime makes the image blocks itself, from the markers.
        record = {"prompt": row.messages, "label": json.dumps(row.label), "images": row.images}
        return record | {"metadata": {"prompt_images": row.images}} if row.images else record

    def data_settings(self, facts: DatasetFacts) -> dict[str, Any]:
        return {
            "prompt-data": str(facts.train),
            "input-key": "prompt",
            "label-key": "label",
            "apply-chat-template": True,
            "apply-chat-template-kwargs": facts.template_options,
            **({"multimodal-keys": {"image": "images"}} if facts.vision else {}),
        }

    def program(self) -> list[str]:
        return [str(_checkout() / "train.py")]

    def flags(self, job: Job, inputs: Inputs) -> dict[str, Any]:
        settings, options = job.settings, job.options
        start = job.warm_start / "model" if job.warm_start else _base_model(job)
        flags = {
            "hf-checkpoint": _base_model(job),
            # With nothing under --load, slime takes the weights alone from --ref-load and counts steps from 0.
            "ref-load": job.previous / "checkpoints" if job.previous else start,
            "load": job.checkpoints,
            "save": job.checkpoints,
            "save-hf": job.trained_model,
            "save-interval": settings.save_every,
            "save-retain-interval": settings.save_every * 1000,  # Otherwise every checkpoint stays on the disk.
            "override-opt-param-scheduler": self.checkpoint(job) is not None,
            "custom-rm-path": f"{_HOOKS}.reward",
            "custom-reward-post-process-path": f"{_HOOKS}.post_process",
            "custom-rollout-log-function-path": f"{_HOOKS}.log_rollout",
            "advantage-estimator": "grpo",
            "disable-grpo-std-normalization": True,
            "calculate-per-token-loss": True,  # As the other hosts do.
            "num-rollout": settings.steps,
            "rollout-batch-size": settings.prompts,
            "n-samples-per-prompt": settings.samples,
            "global-batch-size": job.batch // self.updates(job),
            "rollout-max-response-len": settings.max_response_tokens,
            "rollout-temperature": settings.temperature,
            "lr": job.learning_rate,
            "lr-decay-style": "constant",
            "seed": settings.seed + 1,  # Megatron refuses 0.
            "actor-num-nodes": options.nodes,
            "actor-num-gpus-per-node": options.gpus,
            "num-gpus-per-node": options.gpus,
            "colocate": True,
            **inputs.settings,
        }
        if job.turns > 1:
            flags["custom-generate-function-path"] = f"{_HOOKS}.episodes.generate"
            # With --rollout-max-context-len, slime fails on every prompt that has an image.
            flags["sglang-context-length"] = job.context_tokens + ENGINE_MARGIN
        elif job.full_length:
            flags["custom-generate-function-path"] = f"{_HOOKS}.hooks.generate_to_the_limit"
        flags |= options.all_args(inputs.images)
        job.require_room(flags, ["sglang-context-length"])
        return flags

    def environment(self, job: Job) -> dict[str, str]:
        env = job.environment
        paths = [env.get("PYTHONPATH"), _megatron(), _checkout(), os.environ.get("PYTHONPATH")]
        return {"CUDA_DEVICE_MAX_CONNECTIONS": "1", **env, "PYTHONPATH": os.pathsep.join(map(str, filter(None, paths)))}

    def running(self, job: Job) -> AbstractContextManager[None]:
        _download(job)
        return nullcontext()

    def updates(self, job: Job) -> int:
        options = job.options
        sharding = ("tensor-model-parallel-size", "pipeline-model-parallel-size", "context-parallel-size")
        micro_batch = 1 if options.args.get("use-dynamic-batch-size") else options.count("micro-batch-size")
        return even_updates(self, job.settings, options.gpu_groups(*sharding) * micro_batch)

    def checkpoint(self, job: Job) -> Checkpoint | None:
        number = marked_number(job.checkpoints / "latest_checkpointed_iteration.txt")
        if number is None or not (path := job.checkpoints / f"iter_{number:07d}").is_dir():
            return None
        return Checkpoint(path, number + 1)  # slime counts from 0.

    def export(self, job: Job) -> None:
        """slime saves only what it trained, under a config that also describes the rest, such as a vision tower."""
        if job.trained_model.is_dir():
            add_missing_tensors(job.trained_model, _download(job))

    def missing(self, job: Job, images: bool) -> list[Problem]:
        numpy = require("numpy<2", fix="pip install 'numpy<2' contourpy matplotlib", reason="slime asserts it")
        if not (_checkout() / "train.py").is_file():
            fix = f"{_USE_IMAGE}, or export SLIME_DIR=/path/to/slime"
            return [Problem(f"slime is not in {_checkout()}", fix), *numpy]
        # slime is a checkout with no pins, so its own code says what it needs.
        backends, problems = _checkout() / "slime/backends", []
        if (setup := backends / "megatron_utils/initialize.py").is_file():
            problems += numpy if "does not support numpy 2" in setup.read_text(encoding="utf-8") else []
            if not (_megatron().is_dir() or importlib.util.find_spec("megatron")):
                fix = f"{_USE_IMAGE}, or export MEGATRON_DIR=/path/to/Megatron-LM"
                problems.append(Problem(f"Megatron is not in {_megatron()}", fix))
        if (backends / "sglang_utils").is_dir():
            problems += require("sglang", fix=_USE_IMAGE)
        if images:
            reason = "older versions silently drop the height and width of Qwen3.5's image tokens"
            fix = "use a slime image with that SGLang, or another --host"
            problems += require("sglang>=0.5.19", fix=fix, reason=reason, fatal=False)
        return problems

    def disk_per_parameter(self, job: Job) -> float:
        # A checkpoint holds bfloat16 weights, a float32 copy and Adam's two moments. The old one goes once the new
        # one is written, unless it is that of the first step. The export holds the bfloat16 weights.
        keeps_first = job.settings.save_every == 1
        return 14 * (2 + keeps_first) + 2


def _checkout() -> Path:
    """slime's checkout: $SLIME_DIR, else the one that is installed, else ./slime."""
    if named := os.environ.get("SLIME_DIR"):
        return Path(named).resolve()
    spec = importlib.util.find_spec("slime")
    return Path(spec.origin).parent.parent if spec and spec.origin else Path("slime").resolve()


def _megatron() -> Path:
    return Path(os.environ.get("MEGATRON_DIR") or _checkout().with_name("Megatron-LM"))


def _base_model(job: Job) -> Path:
    """The recipe's model as a local folder. A hub model is linked into the run."""
    local = Path(job.model)
    return local.resolve() if local.is_absolute() or local.is_dir() else job.run / "base" / local


def _download(job: Job) -> Path:
    """Fetch a hub model, since slime reads folders only."""
    folder = _base_model(job)
    if not folder.exists():
        from huggingface_hub import snapshot_download

        try:
            snapshot = snapshot_download(job.model)
        except Exception as error:
            raise SetupError(f"cannot download {job.model}: {describe(error)}") from None
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.unlink(missing_ok=True)
        folder.symlink_to(snapshot)
    return folder


HOST = Slime()
