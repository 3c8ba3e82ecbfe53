"""Supervised training with TRL's `SFTTrainer`. It takes the flags of `SFTConfig` and `ModelConfig`, and three more."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from datasets import Image, disable_progress_bars
from trl import ModelConfig, SFTConfig, SFTTrainer
from trl.trainer.utils import create_model_from_path

from limner.core.errors import errors_as_exit
from limner_plugin.generation import load_processor
from limner_plugin.hosts.launcher.rows import load_dataset
from limner_plugin.hosts.trl.launcher.callbacks import ProgressLine
from limner_plugin.hosts.trl.launcher.setup import freeze_below, freeze_vision_tower, new_adapter, parse_flags


@dataclass
class WarmArguments:
    dataset_name: str
    train_layers: int | None = None
    processor_options: str = "{}"


def main(argv: Sequence[str]) -> None:
    fast = torch.cpu._is_avx512_bf16_supported()  # Mixed precision is slower on a processor that only emulates it.
    job, config, options = parse_flags(argv, WarmArguments, SFTConfig, ModelConfig, cpu_bf16=fast)
    disable_progress_bars()
    config.max_length = None  # The default would cut every example at 1,024 tokens.
    # Only weights that are not trained can do without float32.
    dtype = "bfloat16" if options.use_peft and not config.use_cpu else "float32"
    model = create_model_from_path(options.model_name_or_path, dtype=dtype)
    freeze_vision_tower(model)
    if job.train_layers:
        freeze_below(model, job.train_layers)
    dataset = load_dataset(Path(job.dataset_name))
    processor = None
    if "images" in dataset.column_names:
        dataset = dataset.cast_column("images", [Image()])
        processor = load_processor(options.model_name_or_path, json.loads(job.processor_options))
    trainer = SFTTrainer(
        model=model, args=config, train_dataset=dataset, processing_class=processor, peft_config=new_adapter(options)
    )
    ProgressLine().replace_progress_bar(trainer)
    trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)


if __name__ == "__main__":
    with errors_as_exit():
        main(sys.argv[1:])
