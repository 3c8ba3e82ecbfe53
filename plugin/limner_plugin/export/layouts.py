"""A chosen sample or pair as one row, in the form that each trainer's loader reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from limner_plugin.data.messages import MARKER
from limner_plugin.export.prompts import Conversation, LostPrompt

Layout = Literal["trl", "verl", "llama-factory"]

_SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt"}


@dataclass(frozen=True)
class Pick:
    """One prompt with its best answer, or with a chosen and a rejected one."""

    prompt: Conversation
    answers: Sequence[Conversation]
    """Each is one reply, or an episode's replies with the feedback between them."""
    rewards: Sequence[float]
    thinking: bool

    @property
    def images(self) -> list[str]:
        """Both sides of a pair share one list of images, so it holds only the prompt's."""
        own = self.answers[0].images if len(self.answers) == 1 else ()
        return [str(path) for path in self.prompt.images + own]


def check(example: Pick, layout: Layout) -> None:
    """Raises LostPrompt if the layout cannot hold the example."""
    replies = [text for answer in example.answers for role, text in answer.messages if role == "assistant"]
    if layout == "llama-factory" and len(replies) > len(example.answers) > 1:
        raise LostPrompt("LLaMA-Factory takes no pairs of episodes")
    if layout != "trl" and any(MARKER in reply for reply in replies):
        raise LostPrompt(f"this trainer would take the {MARKER} in their reply for a picture")


def _trl_row(example: Pick, has_images: bool) -> dict[str, Any]:
    """A table's column has one type, so if any row has an image then all have lists of blocks."""
    prompt = _trl_messages(example.prompt, has_images)
    if len(example.answers) == 1:
        row = {"messages": prompt + _trl_messages(example.answers[0], has_images), "reward": example.rewards[0]}
    else:
        row = {"prompt": prompt}
        for side, answer, reward in zip(("chosen", "rejected"), example.answers, example.rewards, strict=True):
            row |= {side: _trl_messages(answer, has_images, with_images=False), f"{side}_reward": reward}
            if any(len(each.messages) > 1 for each in example.answers):
                row[f"{side}_pictures"] = [str(path) for path in answer.images]
    return row | ({"images": example.images} if has_images else {})


def _trl_messages(conversation: Conversation, blocks: bool, with_images: bool = True) -> list[dict[str, Any]]:
    messages = []
    for role, text in conversation.messages:
        parts = re.split(f"({MARKER})", text) if role == "user" else [text]  # In a reply, <image> is an SVG tag.
        content = [
            {"type": "image"} if role == "user" and part == MARKER else {"type": "text", "text": part}
            for part in parts
            if role != "user" or (part and (with_images or part != MARKER))
        ]
        messages.append({"role": role, "content": content if blocks else "".join(b.get("text", "") for b in content)})
    return messages


def _verl_row(example: Pick, has_images: bool) -> dict[str, Any]:
    turns = example.prompt.messages + example.answers[0].messages
    row = {
        "messages": [{"role": role, "content": text} for role, text in turns],
        "enable_thinking": example.thinking,
        "reward": example.rewards[0],
    }
    return row | ({"images": [{"image": path} for path in example.images]} if has_images else {})


def _llama_factory_row(example: Pick, has_images: bool) -> dict[str, Any]:
    """Its `sharegpt` format."""
    prompt, *answers = (
        [{"from": _SPEAKERS[role], "value": text} for role, text in conversation.messages]
        for conversation in (example.prompt, *example.answers)
    )
    row: dict[str, Any] = {"conversations": prompt + answers[0]}
    if len(answers) > 1:
        row = {"conversations": prompt, "chosen": answers[0][0], "rejected": answers[1][0]}
    return row | ({"images": example.images} if has_images else {})


def row_of(example: Pick, layout: Layout, has_images: bool) -> dict[str, Any]:
    """`has_images` says whether any row of the file has one."""
    write = {"trl": _trl_row, "verl": _verl_row, "llama-factory": _llama_factory_row}[layout]
    return write(example, has_images) | {"chat_template_kwargs": {"enable_thinking": example.thinking}}


def llama_factory_entry(file_name: str, is_pairs: bool, has_images: bool) -> dict[str, Any]:
    """What LLaMA-Factory's `dataset_info.json` must say of the file."""
    columns = {"messages": "conversations"}
    columns |= {"chosen": "chosen", "rejected": "rejected"} if is_pairs else {}
    columns |= {"images": "images"} if has_images else {}
    return {"file_name": file_name, "formatting": "sharegpt", "ranking": is_pairs, "columns": columns}
