"""Checked rows, written as each host needs them."""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from limner import Config, InputError
from limner.core import Split
from limner.files.text import read_jsonl
from limner_plugin.data.images import ImageStore
from limner_plugin.data.policy import NO_THINKING, Policy, qwen_prompt
from limner_plugin.data.rows import Loader, Row, Source

if TYPE_CHECKING:
    from datasets import Dataset

HostName = Literal["openrlhf", "slime", "trl"]
HOSTS: tuple[HostName, ...] = get_args(HostName)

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
    """The host's settings that read the file correctly: flag names without dashes, or `GRPOConfig` keywords."""

    def dataset(self) -> "Dataset":
        """The training rows. For TRL, this is the `train_dataset`."""
        return load_dataset(self.train)


def host_named(name: str) -> HostName:
    for host in HOSTS:
        if host == name.lower():
            return host
    raise InputError(f"unknown host {name!r}: use one of {', '.join(HOSTS)}")


def load_dataset(path: Path) -> "Dataset":
    from datasets import Dataset
    from pyarrow import parquet

    if path.suffix == ".parquet":
        return Dataset(parquet.read_table(path))
    return Dataset.from_list([row for _, row in read_jsonl(path)])


def prepare(
    *sources: SourceLike,
    host: HostName,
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
    `prompts_per_step` is needed for TRL if only some rows have images.
    Raises InputError, naming the row, before any dataset file is written.
    """
    host = host_named(host)
    if not sources:
        raise InputError("no task or file was given")
    if max_prompt_tokens is not None and model is None:
        raise InputError("counting a prompt's tokens needs the policy's tokenizer: name it with --model")
    folder = Path(out).resolve()
    paths = {split: folder / f"{split}.{'parquet' if host == 'trl' else 'jsonl'}" for split in get_args(Split)}
    given = [source if isinstance(source, Source) else Source(source=source) for source in sources]
    for source in given:
        if not isinstance(source.source, list) and Path(source.source).resolve() in paths.values():
            raise InputError(f"{source.source}: the output would overwrite it; choose another folder")
    try:
        loader = Loader(config or Config(), ImageStore(folder / "images", max_image_side))
        splits = {split: [row for source in given for row in loader.rows(source, split)] for split in paths}
        everything = [row for split in splits.values() for row in split]
        policy = Policy(model, processor_options or {}) if model else None
        longest = _longest(everything, policy, max_prompt_tokens) if policy else None
        max_images = max(len(row.images) for row in everything)
        blocks = max_images > 0 or bool(policy and policy.vision)
        records = {split: [_record(row, host, policy, blocks) for row in splits[split]] for split in paths}
        mixed = host == "trl" and len({bool(row.images) for row in splits["train"]}) > 1
        if mixed and not prompts_per_step:
            raise InputError(
                "TRL fails on a step that mixes prompts with and without images: "
                "give --prompts-per-step, and the rows are ordered so that no step does"
            )
        if rows or mixed:
            batch = (mixed and prompts_per_step) or 1
            records["train"] = _passes(records["train"], rows or -(-len(splits["train"]) // batch) * batch, seed, batch)
        for split, path in paths.items():
            if records[split]:
                _write(records[split], path)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    settings = _settings(host, paths["train"], max_images, blocks, policy.template_options if policy else NO_THINKING)
    return Prepared(
        train=paths["train"],
        eval=paths["eval"] if records["eval"] else None,
        rows=len(records["train"]),
        max_images=max_images,
        longest=longest,
        labels={row.label["task"]: row.label for row in everything},
        settings=settings | ({"shuffle_dataset": False} if mixed else {}),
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


def _record(row: Row, host: HostName, policy: Policy | None, blocks: bool) -> dict[str, Any]:
    prompt: object
    if host == "openrlhf":
        # No flag of its own reaches the chat template, so it gets prompts that are already rendered.
        prompt = policy.prompt(row) if policy else qwen_prompt(row)
    else:
        # slime makes the image blocks itself, from the markers.
        prompt = row.chat(blocks=blocks and host == "trl")
    return {"prompt": prompt, "label": json.dumps(row.label), "images": [str(path) for path in row.images]}


def _passes(records: list[dict[str, Any]], count: int, seed: int, batch: int) -> list[dict[str, Any]]:
    """Shuffled passes, in batches whose rows all have images or all have none.

    A longer result begins with the shorter one, so a run that is given more steps keeps its place.
    """
    shuffler = random.Random(seed)
    result: list[dict[str, Any]] = []
    waiting: dict[bool, list[dict[str, Any]]] = {}
    while len(result) < count:
        for record in shuffler.sample(records, len(records)):
            kind = bool(record["images"])
            waiting.setdefault(kind, []).append(record)
            if len(waiting[kind]) == batch:
                result += waiting.pop(kind)
    return result[:count]


def _write(records: Sequence[dict[str, Any]], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".tmp")
    if path.suffix == ".parquet":
        import datasets
        from pyarrow import parquet

        features = datasets.Dataset.from_list(list(records)).features
        if any(record["images"] for record in records):
            features["images"] = datasets.Sequence(datasets.Image())
        else:
            del features["images"]
        columns = {name: [record[name] for record in records] for name in features}
        parquet.write_table(datasets.Dataset.from_dict(columns, features).data.table, draft)
    else:
        lines = [json.dumps(record) + "\n" for record in records]
        # Arrow takes a column's type from the start of a file, and fails later if it saw only empty lists there.
        first = next((index for index, record in enumerate(records) if record["images"]), 0)
        if sum(map(len, lines[:first])) > 100_000:
            lines.insert(0, lines.pop(first))
        draft.write_text("".join(lines), encoding="ascii")
    draft.replace(path)


def _settings(host: HostName, train: Path, max_images: int, blocks: bool, template: dict[str, bool]) -> dict[str, Any]:
    if host == "trl":
        return {"chat_template_kwargs": dict(template)}
    if host == "openrlhf":
        keys = {"data.prompt_dataset": str(train), "data.input_key": "prompt", "data.label_key": "label"}
        return keys | ({"data.image_key": "images", "data.max_images_per_prompt": max_images} if max_images else {})
    return {
        "prompt-data": str(train),
        "input-key": "prompt",
        "label-key": "label",
        "apply-chat-template": True,
        "apply-chat-template-kwargs": dict(template),
        **({"multimodal-keys": {"image": "images"}} if blocks else {}),
    }


def as_flags(settings: Mapping[str, Any]) -> list[str]:
    """Settings as command-line words: true is a bare flag, false and null are left out, a mapping is JSON."""
    words: list[str] = []
    for name, value in settings.items():
        if value is not None and value is not False:
            values = [] if value is True else value if isinstance(value, list) else [value]
            words += [f"--{name}", *(json.dumps(item) if isinstance(item, dict) else str(item) for item in values)]
    return words
