"""Supervised training on generated replies, with TRL's `SFTTrainer`. Its flags are `SFTConfig`'s and the few below."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from datasets import Dataset, disable_progress_bars
from trl import SFTConfig, SFTTrainer
from trl.trainer.utils import create_model_from_path

from limner import InputError
from limner.config.naming import load_named
from limner.config.sections import EpisodeOptions
from limner.core.errors import errors_as_exit
from limner.pipeline.episode import plain_feedback
from limner_plugin.hosts.rows import load_dataset
from limner_plugin.hosts.trl.callbacks import Progress
from limner_plugin.hosts.trl.setup import freeze_below, parse_flags


@dataclass
class WarmArguments:
    model_name_or_path: str
    dataset_name: str
    write: str
    train_layers: int | None = None
    turns: int = 1


def examples(job: WarmArguments, count: int, seed: int) -> list[dict[str, Any]]:
    """Training prompts drawn at random, each with a generated reply.

    For episodes, every turn is taught equally often. Earlier replies are generated too, and bring no picture.
    """
    dataset, write, random = load_dataset(Path(job.dataset_name)), load_named(job.write), Random(seed)
    if "images" in dataset.column_names:
        raise InputError("a warm start takes prompts without images")

    def reply_to(row: dict[str, Any]) -> str:
        reply = write(json.loads(row["label"]), random) if callable(write) else None
        if not isinstance(reply, str):
            raise InputError(f"{job.write} must be a function that returns a reply as text")
        return reply

    found, feedback = [], plain_feedback(EpisodeOptions()).text
    for index, row in enumerate(random.choices(list(dataset), k=count)):
        prompt = list(row["prompt"])
        for _ in range(index % job.turns):
            said = {"assistant": reply_to(row), "user": feedback}
            prompt += [{"role": role, "content": [{"type": "text", "text": text}]} for role, text in said.items()]
        found.append({"prompt": prompt, "completion": [{"role": "assistant", "content": reply_to(row)}]})
    return found


def main(argv: Sequence[str]) -> None:
    job, config = parse_flags(argv, WarmArguments, SFTConfig)
    disable_progress_bars()
    dataset = Dataset.from_list(examples(job, config.max_steps * config.per_device_train_batch_size, config.seed))
    model = create_model_from_path(job.model_name_or_path, dtype="float32")
    if job.train_layers:
        freeze_below(model, job.train_layers)
    trainer = SFTTrainer(model=model, args=config, train_dataset=dataset)
    Progress().replace_progress_bar(trainer)
    trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)


if __name__ == "__main__":
    with errors_as_exit():
        main(sys.argv[1:])
