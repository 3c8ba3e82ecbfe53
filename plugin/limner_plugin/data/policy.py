"""How the policy model sees a row: its chat template, with thinking off, and its token count."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

from limner.core.errors import InputError, SetupError, blaming
from limner_plugin.data.messages import MARKER, QWEN_MARKER
from limner_plugin.data.rows import Row
from limner_plugin.generation import load_processor

NO_THINKING = {"enable_thinking": False}


def qwen_prompt(row: Row) -> str:
    """A row as the templates of Qwen3.5 and Qwen3.8 render it with thinking off, without needing their files."""
    if any(role == "assistant" for role, _ in row.messages):
        raise InputError(f"{row.where}: models render earlier assistant turns differently, so name one with --model")
    turns = "".join(f"<|im_start|>{role}\n{text.strip()}<|im_end|>\n" for role, text in row.messages)
    return turns.replace(MARKER, QWEN_MARKER) + "<|im_start|>assistant\n<think>\n\n</think>\n\n"


class Policy:
    def __init__(self, model: str, options: Mapping[str, Any]) -> None:
        self._model = model
        self.processor = load_processor(model, options)
        self._tokenizer = getattr(self.processor, "tokenizer", self.processor)
        self.vision = hasattr(self.processor, "image_processor")
        self._image_tokens = cache(self._count_image_tokens)
        if not self.processor.chat_template:
            raise SetupError(f"{model} has no chat template; use an instruction-tuned model")
        # A processor warns on every call about a keyword that its template does not use.
        self.template_options = NO_THINKING if "enable_thinking" in str(self.processor.chat_template) else {}

    def prompt(self, row: Row) -> str:
        if row.images and not self.vision:
            raise InputError(f"{row.where}: the row has an image, and {self._model} takes text only")
        with blaming(f"{row.where}: the chat template of {self._model} refuses it", Exception):
            text: str = self.processor.apply_chat_template(
                row.chat(blocks=self.vision), tokenize=False, add_generation_prompt=True, **self.template_options
            )
        token = getattr(self.processor, "image_token", None)
        if token and (found := text.count(str(token))) != len(row.images):
            raise InputError(f"{row.where}: {len(row.images)} image(s), but the rendered prompt has {found} {token}")
        return text

    def length(self, row: Row) -> int:
        """The prompt's tokens once every image is expanded."""
        text = self.prompt(row)
        if not row.images:
            return len(self._tokenizer(text, add_special_tokens=False)["input_ids"])
        with blaming(f"{row.where}: the processor of {self._model} refuses it", ValueError):
            return self._image_tokens(text, tuple(map(_size, row.images)))

    def _count_image_tokens(self, text: str, sizes: tuple[tuple[int, int], ...]) -> int:
        # The count depends on sizes alone, so a folder of equal pictures under one instruction is processed once.
        images = [Image.new("RGB", size) for size in sizes]
        return len(self.processor(text=[text], images=images, add_special_tokens=False)["input_ids"][0])


def _size(path: Path) -> tuple[int, int]:
    with Image.open(path) as image:
        return image.size
