"""Draw, look, revise: the turns of one episode, for any trainer and any scorer."""

import asyncio
import io
import re
from dataclasses import dataclass
from typing import Any

from PIL import Image, ImageOps

from limner.config.sections import EpisodeOptions
from limner.core import Picture, Sample, Score, Turn, printable
from limner.core.scorer import Scorer

MAX_QUOTED = 300
"""Characters of an error message, or of a term's note, that the policy is shown."""
MAX_FEEDBACK = 1200
"""Characters of feedback in all."""
MAX_PICTURE_BYTES = 16 * 2**20
"""What the earlier turns' pictures may add to the last turn's request, which a server would refuse past its limit."""

_REDUCED_SIDE = 512
_SHOWN = "This is your picture."
_AGAIN = "Reply with the whole drawing again, changed so that it matches the request better."
_BORDER = "#808080"


@dataclass(frozen=True)
class Feedback:
    """The user message that follows a turn. The picture comes before the text."""

    text: str
    image: Image.Image | None


class Episode:
    """Give `take` each reply in turn until it returns None. `score` is then what the episode is paid.

    `sample` has the prompt, label, step and group; its completion is not used. Only the last turn is logged, with the
    earlier ones inside it. A reply that was cut short ends the episode. An unscored turn leaves the episode unscored.
    """

    def __init__(self, scorer: Scorer, sample: Sample, options: EpisodeOptions | None = None) -> None:
        self._scorer, self._sample, self.options = scorer, sample, options or EpisodeOptions()
        self.earlier: list[Turn] = []
        """The turns that were answered with feedback."""
        self._score: Score | None = None

    @property
    def over(self) -> bool:
        return self._score is not None

    @property
    def score(self) -> Score:
        if self._score is None:
            raise RuntimeError("the episode is not over")
        return self._score

    async def take(self, reply: str, truncated: bool = False, *, last: bool = False) -> Feedback | None:
        """Score one turn's own text. `last` ends the episode early, as when the context has no room for another."""
        if self.over:
            raise RuntimeError("the episode is over")
        fields = self.turn_fields(reply, truncated)
        if last or self.ends_with(truncated):
            (self._score,) = await self._scorer.score([self._sample.model_copy(update=fields)])
            return None
        # The turn before is enough to notice an unchanged drawing.
        preview = self._sample.model_copy(update=fields | {"purpose": "preview", "earlier": self.earlier[-1:]})
        (score,) = await self._scorer.score([preview], pictures=True)
        text = _feedback_text(score, self.options.show_reward)
        turn = Turn(completion=fields["completion"], score=score, feedback=text)
        if score.png and len(score.png) > MAX_PICTURE_BYTES // self.options.turns:
            turn = await asyncio.to_thread(_reduced, turn)
        self.earlier.append(turn)
        image = await asyncio.to_thread(_square, score.png, self.options.picture_size) if score.png else None
        return Feedback(text, image)

    def ends_with(self, truncated: bool) -> bool:
        """Whether the next reply is the last."""
        return truncated or len(self.earlier) + 1 >= self.options.turns

    def turn_fields(self, reply: str, truncated: bool) -> dict[str, Any]:
        """The fields of the next turn's `Sample`, for a caller that scores the last turn itself."""
        completion = Sample(completion=reply).completion
        weights = {"turn_weights": self.options.weights} if self.options.weights else {}
        return {"completion": completion, "truncated": truncated, "earlier": list(self.earlier), **weights}


def plain_feedback(options: EpisodeOptions) -> Feedback:
    """What follows a drawing that ran, with a blank picture. Trainers count its tokens."""
    return Feedback(f"{_SHOWN}\n{_AGAIN}", Image.new("RGB", (options.picture_size, options.picture_size), _BORDER))


def _reduced(turn: Turn) -> Turn:
    with Image.open(io.BytesIO(turn.score.png or b"")) as picture:
        picture.thumbnail((_REDUCED_SIDE, _REDUCED_SIDE))
        png = Picture(picture.convert("RGB")).png
    return turn.model_copy(update={"score": turn.score.model_copy(update={"png": png}), "reduced": True})


def _square(png: bytes, side: int) -> Image.Image:
    """Every picture has one size, so that it costs a known number of tokens and no processor refuses its shape."""
    with Image.open(io.BytesIO(png)) as picture:
        scale = side / max(picture.size)
        size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
        fitted = picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    return ImageOps.pad(fitted, (side, side), color=_BORDER)


def _feedback_text(score: Score, show_reward: bool) -> str:
    if score.png:
        lines = [_SHOWN]
        if score.error:
            lines.append(f"It stopped part-way: {_quoted(score.error)}")
    elif score.status == "rejected":
        lines = [f"There is no picture: {_quoted(score.reason)}"]
    else:
        lines = ["The picture cannot be shown."]
    if show_reward and score.reward is not None:
        lines.append(f"It earned {score.reward:.2f} out of 1.")
        for name in [score.gate] if score.gate else score.counted:
            lines.append(f"{name} {score.terms[name]:.2f} {_quoted(score.notes.get(name))}".strip())
    return "\n".join(lines)[: MAX_FEEDBACK - len(_AGAIN) - 1] + "\n" + _AGAIN


def _quoted(message: str | None) -> str:
    """A message can quote the policy. No part of it may read as a special token, such as <image> or [INST]."""
    text = printable((message or "")[:MAX_QUOTED]).replace("<", "\u2039").replace(">", "\u203a")
    return re.sub(r"\[(/?[A-Z_]+)\]", r"(\1)", text)
