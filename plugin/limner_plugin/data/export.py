"""Checked rows, written as a host needs them."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from limner import Config, InputError
from limner.core import Split
from limner_plugin.data.formats import is_prepared
from limner_plugin.data.images import ImageStore
from limner_plugin.data.policy import NO_THINKING, Policy, qwen_prompt
from limner_plugin.data.rows import Loader, Row, Source
from limner_plugin.hosts.launcher.base import Host
from limner_plugin.hosts.launcher.rows import CheckedRow, DatasetFacts, Record, load_dataset, write_dataset
from limner_plugin.hosts.registry import host_named

if TYPE_CHECKING:
    from datasets import Dataset

SourceLike = Source | str | Path


@dataclass(frozen=True)
class Prepared:
    """What `prepare` wrote."""

    train: Path
    eval: Path | None
    """Held-out rows, if a task has any."""
    rows: int
    max_images: int
    """The most images in one prompt."""
    longest: int | None
    """Tokens in the longest prompt, images expanded. None if no model was given."""
    labels: dict[str, dict[str, Any]]
    """One label for each task in the data."""
    settings: dict[str, Any]
    """The host's settings that read the file correctly: its flags without dashes, or its keywords."""
    mixed: bool = False
    """Whether some training rows have images and others have none."""
    checked_rows: Sequence[Row] = field(default=(), repr=False)
    """Each distinct row, the training ones first and in the order of their first use."""
    train_rows: Sequence[Row] = field(default=(), repr=False)
    claims: Sequence[Mapping[str, bool]] = field(default=(), repr=False)
    """For each of `checked_rows`, what it asks for and whether the reward checks each part."""

    def dataset(self) -> "Dataset":
        """The training rows, for a trainer that takes a `Dataset` instead of a file."""
        return load_dataset(self.train)


def prepare(
    *sources: SourceLike,
    host: str,
    out: str | Path,
    config: Config | None = None,
    model: str | None = None,
    processor_options: Mapping[str, Any] | None = None,
    max_prompt_tokens: int | None = None,
    max_image_side: int | None = None,
    rows: int | None = None,
    prompts_per_step: int | None = None,
    seed: int = 0,
) -> Prepared:
    """Load and check the sources, then write them into the folder `out` for one host.

    `model` gives the chat template and the token counts; without it, prompts take the format of Qwen3.5 and Qwen3.8.
    `rows` asks for exactly that many training rows, from shuffled passes over the data.
    `prompts_per_step` puts the rows with images in steps of their own, for a host that separates them.
    Raises InputError, naming the row, before any dataset file is written.
    """
    trainer = host_named(host)
    if not sources:
        raise InputError("no task or file was given")
    if max_prompt_tokens is not None and model is None:
        raise InputError("counting a prompt's tokens needs the policy's tokenizer: name it with --model")
    folder = Path(out).resolve()
    paths = {split: folder / f"{split}{trainer.data_suffix}" for split in get_args(Split)}
    given = [source if isinstance(source, Source) else Source(source=source) for source in sources]
    for source in given:
        if not isinstance(source.source, list) and Path(source.source).resolve() in paths.values():
            raise InputError(f"{source.source}: the output would overwrite it; choose another folder")
    for path in paths.values():
        if path.exists() and not is_prepared(path):
            raise InputError(f"{path} is not a dataset that Limner wrote, and would be lost; choose another folder")
    try:
        loader = Loader(config or Config(), ImageStore(folder / "images", max_image_side))
        splits = {split: [row for source in given for row in loader.rows(source, split)] for split in paths}
        everything = [row for split in splits.values() for row in split]
        policy = Policy(model, processor_options or {}) if model else None
        longest = _longest(everything, policy, max_prompt_tokens) if policy else None
        max_images = max(len(row.images) for row in everything)
        vision = max_images > 0 or bool(policy and policy.vision)
        records = {split: _records(splits[split], split, trainer, policy, vision) for split in paths}
        mixed = len({bool(row.images) for row in splits["train"]}) > 1
        separated = bool(mixed and prompts_per_step and trainer.separates_image_steps)
        order = list(range(len(splits["train"])))
        if rows or separated:
            batch = prompts_per_step if separated and prompts_per_step else 1
            count = rows or math.ceil(len(splits["train"]) / batch) * batch
            order = _shuffled_passes(splits["train"], count, seed, batch)
            records["train"] = [records["train"][index] for index in order]
        for split, path in paths.items():
            if records[split]:
                write_dataset(records[split], path)
            else:
                path.unlink(missing_ok=True)  # It may be left from other data.
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    held_out = paths["eval"] if records["eval"] else None
    template_options = dict(policy.template_options if policy else NO_THINKING)
    facts = DatasetFacts(paths["train"], held_out, max_images, vision, separated, template_options)
    distinct = [*(splits["train"][index] for index in dict.fromkeys(order)), *splits["eval"]]
    return Prepared(
        train=paths["train"],
        eval=held_out,
        rows=len(records["train"]),
        max_images=max_images,
        longest=longest,
        labels={row.label["task"]: row.label for row in everything},
        settings=trainer.data_settings(facts),
        mixed=mixed,
        checked_rows=distinct,
        train_rows=splits["train"],
        claims=[loader.claims(row) for row in distinct],
    )


def _longest(rows: list[Row], policy: Policy, limit: int | None) -> int:
    lengths = [policy.length(row) for row in rows]
    over = [(row, length) for row, length in zip(rows, lengths, strict=True) if limit is not None and length > limit]
    if over:
        row, length = over[0]
        images = f" with its {len(row.images)} image(s) expanded" if row.images else ""
        others = f"; {len(over) - 1} more rows are too, the longest at {max(lengths)}" if len(over) > 1 else ""
        fix = "shrink the images (max_image_side)" if row.images else "shorten it"
        raise InputError(
            f"{row.where}: the prompt is {length} tokens{images}, over the limit of {limit}{others}. "
            f"Raise max_prompt_tokens or {fix}"
        )
    return max(lengths)


def _records(rows: list[Row], split: Split, host: Host, policy: Policy | None, vision: bool) -> list[Record]:
    return [
        host.record(
            CheckedRow(
                messages=row.chat(blocks=False),
                content_blocks=row.chat(blocks=vision),
                render=partial(policy.prompt if policy else qwen_prompt, row),
                label=row.label,
                images=[str(path) for path in row.images],
                split=split,
                index=index,
            )
        )
        for index, row in enumerate(rows)
    ]


def _shuffled_passes(rows: list[Row], count: int, seed: int, batch: int) -> list[int]:
    """Positions in shuffled passes, in batches whose rows all have images or all have none.

    A longer result begins with the shorter one, so a run that is given more steps keeps its place.
    """
    shuffler = random.Random(seed)
    result: list[int] = []
    waiting: dict[bool, list[int]] = {}
    while len(result) < count:
        for index in shuffler.sample(range(len(rows)), len(rows)):
            has_images = bool(rows[index].images)
            waiting.setdefault(has_images, []).append(index)
            if len(waiting[has_images]) == batch:
                result += waiting.pop(has_images)
    return result[:count]
