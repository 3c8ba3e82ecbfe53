"""One job on TRL's `GRPOTrainer`. Its flags are those of `GRPOConfig` and `ModelConfig`, and the few below."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from trl import GRPOConfig, GRPOTrainer, ModelConfig, get_quantization_config
from trl.trainer.utils import create_model_from_path

from limner.config.naming import load_named
from limner.core.errors import InputError, errors_as_exit
from limner_plugin.curriculum.rules import Rules
from limner_plugin.generation import load_processor
from limner_plugin.hosts.launcher.rows import load_dataset
from limner_plugin.hosts.trl.episodes import EpisodeTrainer
from limner_plugin.hosts.trl.launcher.callbacks import Prober, RememberedReward, StepMonitor
from limner_plugin.hosts.trl.launcher.setup import freeze_below, freeze_vision_tower, new_adapter, parse_flags


@dataclass
class JobArguments:
    dataset_name: str
    start_from: str | None = None
    """Full weights or a LoRA adapter to continue from, with a new optimiser."""
    updates: int = 1
    """Optimiser updates on each batch of generations."""
    episode_tokens: int | None = None
    """Play episodes, each of at most this many tokens with its prompt."""
    train_layers: int | None = None
    train_modules: list[str] | None = None
    prepare_trainer: str | None = None
    processor_options: str = "{}"
    stage_rules: str | None = None
    probe_dataset: str | None = None


def parse(argv: Sequence[str]) -> tuple[JobArguments, GRPOConfig, ModelConfig]:
    job, config, model = parse_flags(argv, JobArguments, GRPOConfig, ModelConfig)
    return job, config, model


def load_policy(job: JobArguments, config: GRPOConfig, options: ModelConfig) -> tuple[Any, Any]:
    """The model, and the config of the new adapter that it needs, if any."""
    keywords = {
        "revision": options.model_revision,
        "dtype": options.dtype,
        "attn_implementation": options.attn_implementation,
        "trust_remote_code": config.trust_remote_code,
        **(config.model_init_kwargs or {}),
    }
    config.model_init_kwargs = None
    if quantization := get_quantization_config(options):
        keywords["quantization_config"] = quantization
    if job.start_from and (Path(job.start_from) / "adapter_config.json").is_file():
        from peft import PeftConfig, PeftModel

        under = PeftConfig.from_pretrained(job.start_from).base_model_name_or_path
        base = create_model_from_path(under or options.model_name_or_path, **keywords)
        return PeftModel.from_pretrained(base, job.start_from, is_trainable=True), None
    return create_model_from_path(job.start_from or options.model_name_or_path, **keywords), new_adapter(options)


def freeze_all_but(model: Any, names: Sequence[str]) -> None:
    """Leave only the modules of these names trainable."""
    parts = {name: f".{name}." for name in names}
    for name, part in parts.items():
        if not any(part in f".{path}" for path, _ in model.named_parameters()):
            raise InputError(f"train_modules: a {type(model).__name__} has no module named {name}")
    for path, parameter in model.named_parameters():
        parameter.requires_grad_(any(part in f".{path}" for part in parts.values()))


def main(argv: Sequence[str]) -> None:
    job, config, options = parse(argv)
    # A confident policy has gradients so close to 0 that a CPU is slow on them. Threads started later inherit this.
    torch.set_flush_denormal(True)
    torch.manual_seed(config.seed)
    model, adapter = load_policy(job, config, options)
    if job.train_modules:
        freeze_all_but(model, job.train_modules)
    elif job.train_layers:
        freeze_below(model, job.train_layers)
    else:
        freeze_vision_tower(model)
    processor = load_processor(
        options.model_name_or_path, {"padding_side": "left", **json.loads(job.processor_options)}
    )
    reward = RememberedReward(name="limner")
    reward.updates = job.updates
    kind = partial(EpisodeTrainer, max_context=job.episode_tokens) if job.episode_tokens else GRPOTrainer
    trainer = kind(
        model=model,
        reward_funcs=reward,
        args=config,
        train_dataset=load_dataset(Path(job.dataset_name)),
        processing_class=processor,
        peft_config=adapter,
    )
    if job.prepare_trainer:
        prepare: Any = load_named(job.prepare_trainer)
        prepare(trainer)
    folder = Path(config.output_dir).parent
    rules = Rules.model_validate_json(job.stage_rules) if job.stage_rules else None
    prober = Prober(trainer, Path(job.probe_dataset), rules, folder) if rules and job.probe_dataset else None
    StepMonitor(folder, reward, rules, prober).replace_progress_bar(trainer)
    trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)


if __name__ == "__main__":
    with errors_as_exit():
        main(sys.argv[1:])
