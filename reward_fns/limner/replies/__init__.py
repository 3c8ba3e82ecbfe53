"""Reading a model's reply: its thinking, special tokens and code fences. Every medium and text task uses it."""

from limner.replies.answer import MAX_REPLY, answer_of, split_answer
from limner.replies.fences import fenced_blocks

__all__ = ["MAX_REPLY", "answer_of", "fenced_blocks", "split_answer"]
