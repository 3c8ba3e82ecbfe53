"""The tokens that come between two replies of an episode."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from PIL import Image

from limner import InputError
from limner.config.sections import EpisodeOptions
from limner.pipeline.episode import Feedback, plain_feedback
from limner_plugin.hosts.answers import placeholders_of, without_end_tokens

_REPLY = "REPLY-OF-THE-POLICY"


class ChatTemplate:
    """A policy's processor, and the keywords of its chat template. The default ones turn thinking off."""

    def __init__(self, processor: Any, template_options: Mapping[str, Any] | None = None) -> None:
        if not hasattr(processor, "image_processor"):
            raise InputError("in an episode the policy looks at its picture, and this one takes text only")
        self.processor, self.tokenizer = processor, processor.tokenizer
        default = {"enable_thinking": False} if "enable_thinking" in str(processor.chat_template) else {}
        self._options = default if template_options is None else template_options
        self._placeholders = placeholders_of(processor)
        self.image_id: int = self.tokenizer.convert_tokens_to_ids(str(processor.image_token))
        self._feedback_tokens: dict[int, int] = {}

    def usable_length(self, reply: list[int]) -> int:
        """How many of a reply's tokens come before one that announces a picture, for which there would be no pixels.

        One that is spelt out letter by letter counts too, since verl and SGLang encode a conversation's text again.
        """
        if not self._announces_a_picture(reply):
            return len(reply)
        return bisect_left(range(len(reply)), True, key=lambda last: self._announces_a_picture(reply[: last + 1]))

    def feedback_tokens(self, options: EpisodeOptions) -> int:
        """What the feedback on a drawing that ran takes, with its picture."""
        if options.picture_size not in self._feedback_tokens:
            self._feedback_tokens[options.picture_size] = len(self.encode(plain_feedback(options)))
        return self._feedback_tokens[options.picture_size]

    def text_of(self, reply: list[int]) -> str:
        """Special tokens inside the reply are kept, since `</think>` is one in some tokenizers."""
        return without_end_tokens(self.tokenizer.decode(reply))

    def encode(self, feedback: Feedback) -> list[int]:
        """From the token that ends a reply to where the next reply starts, with the picture's tokens expanded.

        They are cut from a made-up exchange. Templating the real one would change earlier turns, and so would
        encoding their text again.
        """
        picture = [{"type": "image"}] if feedback.image else []
        messages = [
            {"role": "user", "content": [{"type": "text", "text": "Draw."}]},
            {"role": "assistant", "content": [{"type": "text", "text": _REPLY}]},
            {"role": "user", "content": [*picture, {"type": "text", "text": feedback.text}]},
        ]
        text = self.processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False, **self._options)
        _, found, rest = text.partition(_REPLY)
        if not found:
            raise InputError("the policy's chat template drops earlier replies, so it cannot play an episode")
        images = {"images": [[feedback.image]]} if feedback.image else {}
        encoded = self.processor(text=[rest], **images, add_special_tokens=False, return_tensors="pt")
        ids: list[int] = encoded["input_ids"][0].tolist()
        return ids

    def pixel_inputs(self, pictures: list[list[Image.Image]]) -> dict[str, Any]:
        """The tensors that the model takes for a batch's pictures, given row by row. Empty if there are none."""
        return dict(self.processor.image_processor(images=pictures, return_tensors="pt")) if any(pictures) else {}

    def _announces_a_picture(self, ids: list[int]) -> bool:
        texts = [self.tokenizer.decode(ids, skip_special_tokens=skip) for skip in (False, True)]
        return any(token in text for token in self._placeholders for text in texts)
