"""Supervised training before GRPO, for any host. TRL trains it, and the merged model is what the host starts from."""

import json
import logging
import math
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from limner import InputError
from limner.config.naming import load_named
from limner.config.sections import EpisodeOptions
from limner.files.atomic import write_atomically
from limner.pipeline.episode import plain_feedback
from limner.tasks._pictures import PictureRows
from limner_plugin.data.formats import read_records
from limner_plugin.data.messages import MARKER, read_messages
from limner_plugin.data.policy import NO_THINKING, Policy
from limner_plugin.data.rows import Row, without_nulls
from limner_plugin.generation import load_processor
from limner_plugin.hosts.launcher.base import export_once
from limner_plugin.hosts.launcher.packages import Problem, require
from limner_plugin.hosts.trl.launcher.host import HOST as TRL
from limner_plugin.hosts.trl.launcher.host import INSTALL, TrlOptions, uses_adapter, write_model
from limner_plugin.training.plan import Plan
from limner_plugin.training.recipe import WarmStart

logger = logging.getLogger("limner")

PASSES = 3
"""Over a fixed set of examples, if the recipe gives no steps."""

Conversation = Sequence[tuple[str, str]]
"""Each role and its text. The last is the reply to learn."""


class Example(NamedTuple):
    where: str
    conversation: Conversation
    images: Sequence[Path] = ()


def is_pending(plan: Plan) -> bool:
    return plan.warm_start is not None and not (plan.warm_start_folder / "model").exists()


def missing(plan: Plan) -> list[Problem]:
    """What the warm start needs and this environment lacks. Raises InputError if its own files are at fault."""
    if not is_pending(plan):
        return []
    options = _options(plan)
    if options.write:
        _writer(options.write)
    elif options.data:
        _from_file(Path(options.data))
    apart = (
        f"add --warm-start-only --run DIR where TRL is installed ({INSTALL}), then repeat this command with that --run"
    )
    fix = apart if plan.host.name == "verl" else f"{INSTALL}; or {apart}"
    return require("trl>=1.21,<2", "accelerate", "peft", fix=fix, reason="for the warm start")


def write_examples(plan: Plan, rows: Sequence[Row]) -> int:
    """Write the dataset, given the training prompts, and say how many steps to take on it.

    That is 0 if the only examples were the SVG files among the pictures, and none of them will do.
    """
    options, job = _options(plan), plan.jobs[0]
    if options.write:
        count = (options.steps or 100) * options.batch_size
        conversations = _generated(options.write, rows, count, job.turns, Random(job.settings.seed))
        examples = [Example(options.write, conversation) for conversation in conversations]
    else:
        given = _from_file(Path(options.data)) if options.data else _demonstrated(plan)
        examples = _short_enough(given or _answered(plan, rows), plan)
        if given and not examples:
            limit = job.settings.max_response_tokens
            raise InputError(f"no example for the warm start fits in max_response_tokens ({limit}); raise it")
        if not examples:
            return 0
    has_images = any(example.images for example in examples)
    template_options = Policy(job.model, {}).template_options if has_images else NO_THINKING
    settings = {"chat_template_kwargs": template_options} if template_options else {}
    lines = []
    for _, conversation, images in examples:
        # TRL puts the images before the user's text.
        texts = ((role, text.replace(MARKER, "") if images and role == "user" else text) for role, text in conversation)
        *prompt, reply = ({"role": role, "content": text} for role, text in texts)
        record = {"prompt": prompt, "completion": [reply], **settings}
        lines.append(json.dumps(record | ({"images": list(map(str, images))} if images else {})) + "\n")
    write_atomically(plan.warm_start_folder / "examples.jsonl", "".join(lines))
    return options.steps or math.ceil((1 if options.write else PASSES) * len(lines) / options.batch_size)


def command(plan: Plan, steps: int | None = None) -> list[str]:
    """It resumes the warm start if that has a checkpoint."""
    options, job, folder = _options(plan), plan.jobs[0], plan.warm_start_folder
    steps, checkpoint = steps or options.steps or 100, plan.warm_start_checkpoint()
    on_trl = job.options if isinstance(job.options, TrlOptions) else None
    lora = (on_trl is None or uses_adapter(job)) if options.lora is None else options.lora
    flags: dict[str, Any] = {
        "model_name_or_path": job.model,
        "dataset_name": folder / "examples.jsonl",
        **(
            {"use_peft": True, "lora_r": 32, "lora_alpha": 32}
            if lora
            else {"train_layers": on_trl and on_trl.train_layers}
        ),
        "processor_options": json.dumps(on_trl.processor) if on_trl and on_trl.processor else None,
        "output_dir": folder / "checkpoints",
        "resume_from_checkpoint": checkpoint and checkpoint.path,
        "max_steps": steps,
        "per_device_train_batch_size": 1 if job.options.gpus else options.batch_size,
        "gradient_accumulation_steps": options.batch_size if job.options.gpus else 1,
        "learning_rate": options.learning_rate,
        "warmup_steps": steps // 20,
        "gradient_checkpointing": on_trl.args.get("gradient_checkpointing", True) if on_trl else True,
        "logging_steps": 5,
        "save_steps": math.ceil(steps / 8),
        "save_total_limit": 1,
        "seed": job.settings.seed,
        "report_to": "none",
    }
    return [sys.executable, "-m", "limner_plugin.hosts.trl.launcher.warm_start", *TRL.syntax.write(flags)]


def export(plan: Plan) -> None:
    export_once(plan.warm_start_checkpoint(), plan.warm_start_folder / "model", partial(write_model, plan.recipe.model))


def _options(plan: Plan) -> WarmStart:
    assert plan.warm_start
    return plan.warm_start


def _writer(reference: str) -> Any:
    write = load_named(reference)
    if not callable(write):
        raise InputError(f"{reference} must be a function that returns a reply as text")
    return write


def _generated(reference: str, rows: Sequence[Row], count: int, turns: int, random: Random) -> list[Conversation]:
    """For episodes, every turn is taught equally often. Earlier replies are generated too, and bring no picture."""
    write, feedback = _writer(reference), plain_feedback(EpisodeOptions()).text
    if any(row.images for row in rows):
        raise InputError("a warm start takes prompts without images")

    def reply_to(row: Row) -> tuple[str, str]:
        reply = write(row.label, random)
        if not isinstance(reply, str):
            raise InputError(f"{reference} must be a function that returns a reply as text")
        return "assistant", reply

    conversations: list[Conversation] = []
    for index, row in enumerate(random.choices(rows, k=count)):
        earlier = [message for _ in range(index % turns) for message in (reply_to(row), ("user", feedback))]
        conversations.append([*row.messages, *earlier, reply_to(row)])
    return conversations


def _short_enough(examples: Sequence[Example], plan: Plan) -> list[Example]:
    """A reply that GRPO would cut off teaches the policy to be cut off, and may not fit in memory."""
    job = plan.jobs[0]
    processor, limit = load_processor(job.model, {}), job.settings.max_response_tokens
    tokenizer = getattr(processor, "tokenizer", processor)
    kept = []
    for example in examples:
        replies = [text for role, text in example.conversation if role == "assistant"]
        longest = max(map(len, tokenizer(replies, add_special_tokens=False, verbose=False)["input_ids"]))
        if longest < limit:  # A reply also needs its end token.
            kept.append(example)
        else:
            message = "%s: left out of the warm start, as its reply has %d tokens and max_response_tokens is %d"
            logger.warning(message, example.where, longest, limit)
    return kept


def _demonstrated(plan: Plan) -> list[Example]:
    examples: list[Example] = []
    for prompt, reply in plan.demonstrations():
        messages = [("system", prompt.system), ("user", prompt.user), ("assistant", reply)]
        examples.append(Example(prompt.label.get("file", prompt.user), [each for each in messages if each[1]]))
    return examples


def _answered(plan: Plan, rows: Sequence[Row]) -> list[Example]:
    """The training rows whose picture came as an SVG file, with that as the reply."""
    tasks = {name: plan.jobs[0].config.build(name)[0].rows() for name in {row.label["task"] for row in rows}}
    return [
        Example(row.where, [*row.messages, ("assistant", reply)], row.images)
        for row in rows
        if isinstance(task := tasks[row.label["task"]], PictureRows) and (reply := task.reply_for(row.label))
    ]


def _from_file(path: Path) -> list[Example]:
    """Rows with `messages`, as `limner export --format sft` writes them."""
    examples: list[Example] = []
    for where, record in read_records(path, skip=path):
        try:
            messages, _ = read_messages(without_nulls(record.get("messages")), [])
        except ValueError as error:
            raise InputError(f"{where}: {error}") from None
        if not messages or messages[-1][0] != "assistant":
            raise InputError(f"{where}: expected `messages` that end with the assistant's reply")
        if any(MARKER in text for role, text in messages if role == "user"):
            raise InputError(f"{where}: a warm start takes prompts without images")
        examples.append(Example(where, messages))
    if not examples:
        raise InputError(f"{path}: no rows")
    return examples
