"""Chosen samples as rows in TRL's conversational formats."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from limner import InputError
from limner.files.atomic import replacing
from limner.runs.log import is_run
from limner_plugin.data.images import ImageStore
from limner_plugin.data.messages import MARKER
from limner_plugin.data.rows import Source
from limner_plugin.export.prompts import Chat, LostPrompt, Prompts, opened_thought
from limner_plugin.export.selection import Candidate, best_pairs, best_samples, read_candidates
from limner_plugin.hosts.answers import without_end_tokens

Format = Literal["sft", "dpo"]

DEFAULT_MARGIN = 0.1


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


def export(
    runs: Sequence[Path],
    kind: Format,
    out: Path,
    *,
    top: int = 1,
    min_reward: float | None = None,
    margin: float = DEFAULT_MARGIN,
    held_out: bool = False,
    data: Sequence[Source] = (),
) -> Exported:
    """Raises InputError, and leaves `out` as it was, if there is nothing to write."""
    _check_target(out, data)
    runs = list(dict.fromkeys(run.resolve() for run in runs))
    candidates = [one for run in runs for one in read_candidates(run, held_out)]
    picks: list[Sequence[Candidate]] = (
        [(one,) for one in best_samples(candidates, top, min_reward)]
        if kind == "sft"
        else list(best_pairs(candidates, margin, min_reward or 0))
    )
    store = ImageStore(out.resolve().with_name(f"{out.stem}-images"))
    prompts = {run: Prompts(run, data, store) for run in runs}
    rows: list[tuple[Sequence[Candidate], Chat, list[Chat]]] = []
    left_out: Counter[str] = Counter()
    try:
        for pick in picks:
            try:
                rows.append((pick, prompts[pick[0].run].of(pick[0].record()), [_turns(one, store) for one in pick]))
            except LostPrompt as reason:
                left_out[str(reason)] += 1
        if not rows:
            raise InputError(f"nothing to export: {_why_nothing(kind, candidates, left_out, margin)}")
        # A table's column has one type, so if any row has an image then all have lists of blocks.
        blocks = any(prompt.images or (kind == "sft" and turns[0].images) for _, prompt, turns in rows)
        # Arrow takes a column's type from the start of a file, so a row with images comes first.
        rows.insert(
            0, rows.pop(max(range(len(rows)), key=lambda at: (bool(rows[at][1].images), bool(rows[at][2][0].images))))
        )
        with replacing(out) as draft, draft.open("w", encoding="utf-8") as file:
            for row in rows:
                file.write(json.dumps((_sft_row if kind == "sft" else _dpo_row)(*row, blocks)) + "\n")
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
    rebuilt = sum(finder.rebuilt for finder in prompts.values())
    return Exported(len(rows), len(candidates), store.folder if blocks else None, dict(left_out), rebuilt)


def _check_target(out: Path, data: Sequence[Source]) -> None:
    folder = out.resolve().parent
    if out.suffix.lower() != ".jsonl":
        raise InputError(f"--out {out}: the name must end in .jsonl")
    in_run = is_run(folder) and out.stem in ("ratings", "metrics", "events")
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


def _turns(candidate: Candidate, store: ImageStore) -> Chat:
    """The messages after the prompt: one reply, or an episode's replies with the feedback between them."""
    record = candidate.record()
    thought = opened_thought(record.sample.prompt)
    messages, images = [], []
    for turn, picture in zip(record.sample.earlier, record.earlier_pictures, strict=False):
        messages += [("assistant", thought + without_end_tokens(turn.completion))]
        messages += [("user", (MARKER if picture else "") + turn.feedback)]
        try:
            images += [store.add(picture, candidate.run)] if picture else []
        except ValueError:
            raise LostPrompt("the picture of an earlier turn is gone or damaged") from None
    return Chat((*messages, ("assistant", thought + without_end_tokens(record.sample.completion))), tuple(images))


def _sft_row(pick: Sequence[Candidate], prompt: Chat, turns: Sequence[Chat], blocks: bool) -> dict[str, Any]:
    images = {"images": [str(path) for path in prompt.images + turns[0].images]} if blocks else {}
    return {"messages": _chat(prompt, blocks) + _chat(turns[0], blocks), **images, "reward": pick[0].reward}


def _dpo_row(pick: Sequence[Candidate], prompt: Chat, turns: Sequence[Chat], blocks: bool) -> dict[str, Any]:
    """Both sides of a pair share one list of images, so an episode's own pictures get columns of their own."""
    row: dict[str, Any] = {"prompt": _chat(prompt, blocks)}
    for side, candidate, replies in zip(("chosen", "rejected"), pick, turns, strict=True):
        row |= {side: _chat(replies, blocks, with_images=False), f"{side}_reward": candidate.reward}
        if any(len(each.messages) > 1 for each in turns):
            row[f"{side}_pictures"] = [str(path) for path in replies.images]
    return row | ({"images": [str(path) for path in prompt.images]} if blocks else {})


def _chat(chat: Chat, blocks: bool, with_images: bool = True) -> list[dict[str, Any]]:
    messages = []
    for role, text in chat.messages:
        parts = re.split(f"({MARKER})", text) if role == "user" else [text]  # In a reply, <image> is an SVG tag.
        content = [
            {"type": "image"} if role == "user" and part == MARKER else {"type": "text", "text": part}
            for part in parts
            if role != "user" or (part and (with_images or part != MARKER))
        ]
        messages.append({"role": role, "content": content if blocks else "".join(b.get("text", "") for b in content)})
    return messages
