"""Chosen samples as a dataset, or as plain files."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from limner import InputError, Rejected
from limner.core.errors import blaming
from limner.files.atomic import replacing, write_atomically
from limner.runs.log import is_run, stored_file
from limner.runs.sources import medium_of, source_of
from limner_plugin.data.images import ImageStore
from limner_plugin.data.messages import MARKER
from limner_plugin.data.rows import Source
from limner_plugin.export.layouts import Layout, Pick, check, llama_factory_entry, row_of
from limner_plugin.export.prompts import Conversation, LostPrompt, Prompts, opened_thought, was_thinking
from limner_plugin.export.selection import Candidate, best_pairs, best_samples, read_candidates
from limner_plugin.hosts.answers import without_end_tokens

Format = Literal["sft", "dpo", "files"]

DEFAULT_MARGIN = 0.1
_EXPORTED_NAME = re.compile(r".+-[0-9a-f]{8}\.\w+")


@dataclass(frozen=True)
class Exported:
    rows: int
    samples: int
    """How many scored samples they were chosen from."""
    images: Path | None
    """The folder of the images that the rows name."""
    left_out: dict[str, int]
    """By reason, the rows that were chosen and could not be written."""
    rebuilt: int
    """The rows whose prompt was in no dataset, and was rebuilt from the log."""
    dataset_info: dict[str, Any] | None = None
    """For LLaMA-Factory, the file's entry in its `dataset_info.json`."""


def export(
    runs: Sequence[Path],
    kind: Format,
    out: Path,
    *,
    layout: Layout | None = None,
    top: int = 1,
    min_reward: float | None = None,
    margin: float = DEFAULT_MARGIN,
    held_out: bool = False,
    data: Sequence[Source] = (),
) -> Exported:
    """Raises InputError, and leaves `out` as it was, if there is nothing to write."""
    layout = layout or ("verl" if out.suffix.lower() == ".parquet" and kind == "sft" else "trl")
    _check_target(out, kind, layout, data)
    runs = list(dict.fromkeys(run.resolve() for run in runs))
    candidates = [one for run in runs for one in read_candidates(run, held_out)]
    picks: list[Sequence[Candidate]] = (
        list(best_pairs(candidates, margin, min_reward or 0))
        if kind == "dpo"
        else [(one,) for one in best_samples(candidates, top, min_reward)]
    )
    store = ImageStore(out.resolve().with_name(f"{out.stem}-images"))
    prompts = {run: Prompts(run, data, store) for run in runs}
    examples: list[Pick] = []
    left_out: Counter[str] = Counter()
    with blaming(f"cannot write {out}", OSError):
        if kind == "files" and picks:
            _write_files([pick[0] for pick in picks], out)
            return Exported(len(picks), len(candidates), None, {}, 0)
        for pick in picks:
            try:
                examples.append(_example(pick, prompts[pick[0].run], store, layout))
            except LostPrompt as reason:
                left_out[str(reason)] += 1
        if not examples:
            raise InputError(f"nothing to export: {_why_nothing(kind, candidates, left_out, margin)}")
        # Arrow takes a column's type from the start of a file, so a row with images comes first.
        first = max(examples, key=lambda example: (bool(example.images), bool(example.answers[0].images)))
        examples.sort(key=lambda example: example is not first)
        has_images = bool(first.images)
        _write_rows([row_of(example, layout, has_images) for example in examples], out)
    rebuilt = sum(finder.rebuilt for finder in prompts.values())
    entry = llama_factory_entry(str(out.resolve()), kind == "dpo", has_images) if layout == "llama-factory" else None
    images = store.folder if has_images else None
    return Exported(len(examples), len(candidates), images, dict(left_out), rebuilt, entry)


def _example(pick: Sequence[Candidate], prompts: Prompts, store: ImageStore, layout: Layout) -> Pick:
    record = pick[0].record()
    answers = [_turns(one, store) for one in pick]
    example = Pick(prompts.of(record), answers, [one.reward for one in pick], was_thinking(record))
    check(example, layout)
    return example


def _write_rows(rows: list[dict[str, Any]], out: Path) -> None:
    with replacing(out) as draft, draft.open("wb") as file:
        if out.suffix.lower() == ".parquet":
            from datasets import Dataset, disable_progress_bars

            disable_progress_bars()
            Dataset.from_list(rows).to_parquet(file)
        else:
            file.writelines(json.dumps(row).encode() + b"\n" for row in rows)


def _write_files(chosen: Sequence[Candidate], folder: Path) -> None:
    """Each sample's picture and source, and a `metadata.jsonl` that lists them.

    It goes on from what an interrupted export left, and replaces nothing.
    """
    files: dict[str, bytes | Path] = {}
    lines = []
    for one in chosen:
        record = one.record()
        label = record.sample.label
        caption = str(label.get("caption") or label.get("brief") or record.task)
        stem = "-".join([*re.findall(r"\w+", caption.lower()[:60]), *re.findall(r"\w+", record.id[:8])])
        medium, code = medium_of(one.run, record), source_of(one.run, record)
        suffix, source = ".txt", record.sample.completion
        with suppress(Rejected):
            if medium and code:
                suffix, source = medium.suffix, medium.clean_source(code, record.score.facts)
        files[stem + suffix] = source.encode(errors="replace")
        if picture := stored_file(one.run, record.picture):
            files[f"{stem}.png"] = picture
        shown = f"{stem}.png" if f"{stem}.png" in files else stem + suffix
        lines.append({"file_name": shown, "source": stem + suffix, "caption": caption, "reward": one.reward})
    files["metadata.jsonl"] = "".join(json.dumps(line) + "\n" for line in lines).encode()

    def content(name: str) -> bytes:
        return found.read_bytes() if isinstance(found := files[name], Path) else found

    there = {path.name: path for path in folder.glob("[!.]*")}
    for name, path in there.items():
        # The run may have grown since, so that other samples are now the best.
        is_ours = path.read_bytes() == content(name) if name in files else _EXPORTED_NAME.fullmatch(name)
        if not is_ours:
            raise InputError(f"--out {folder}: expected a new or empty folder, and it holds {name}")
    for name in files:
        if name not in there:
            write_atomically(folder / name, content(name))


def _check_target(out: Path, kind: Format, layout: Layout, data: Sequence[Source]) -> None:
    folder = out.resolve().parent
    if kind == "files":
        if out.is_file():
            raise InputError(f"--out {out}: expected a new or empty folder")
        return
    if out.suffix.lower() not in (".jsonl", ".parquet"):
        raise InputError(f"--out {out}: the name must end in .jsonl or .parquet")
    if layout == "verl" and (kind == "dpo" or out.suffix.lower() != ".parquet"):
        raise InputError("--layout verl: verl reads only --format sft, from a .parquet file")
    in_run = is_run(folder) and out.stem in ("ratings", "metrics", "events", "replies")
    in_run |= folder.name in ("samples", "data") and is_run(folder.parent)
    if in_run or any(Path(str(source.source)).resolve() == out.resolve() for source in data):
        raise InputError(f"--out {out}: that would change a run or a dataset; choose another file")


def _why_nothing(kind: Format, candidates: Sequence[Candidate], left_out: Counter[str], margin: float) -> str:
    if left_out:
        return "; ".join(f"{count} left out, because {reason}" for reason, count in left_out.items())
    if not candidates:
        return "there is no scored reply, apart from any that --held-out would include"
    if not (rewards := [one.reward for one in candidates if one.can_be_chosen]):
        return f"all {len(candidates)} samples were rejected, cut short, rated nope or earned 0"
    wanted = f"no group has a sample that leads another by {margin:g} (--margin) and" if kind == "dpo" else "no sample"
    return f"{wanted} reaches --min-reward; the best reward is {max(rewards):.3f}"


def _turns(candidate: Candidate, store: ImageStore) -> Conversation:
    """The messages after the prompt: one reply, or an episode's replies with the feedback between them."""
    record = candidate.record()
    thought = opened_thought(record.sample.prompt)
    messages, images = [], []
    for turn, picture in zip(record.sample.earlier, record.earlier_pictures, strict=False):
        messages += [("assistant", thought + without_end_tokens(turn.completion))]
        messages += [("user", (MARKER if picture else "") + turn.feedback)]
        try:
            images += [store.add(stored_file(candidate.run, picture), Path())] if picture else []
        except ValueError:
            raise LostPrompt("the picture of an earlier turn is gone or damaged") from None
    return Conversation(
        (*messages, ("assistant", thought + without_end_tokens(record.sample.completion))), tuple(images)
    )
