"""Draw, look, revise: the turns of one episode, for any trainer and any scorer."""

import asyncio
import io
import re
from dataclasses import dataclass

from PIL import Image, ImageOps

from limner.config.sections import EpisodeOptions
from limner.core import Sample, Score, Turn, printable
from limner.core.scorer import Scorer

MAX_QUOTED = 300
"""Characters of an error message, or of a term's note, that the policy is shown."""
MAX_FEEDBACK = 1200
"""Characters of feedback in all, so that a trainer can leave room for it."""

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
        self._scorer, self._sample, self._options = scorer, sample, options or EpisodeOptions()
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
        turn = Sample(completion=reply, truncated=truncated, earlier=self.earlier)
        fields = {"completion": turn.completion, "truncated": truncated, "earlier": list(self.earlier)}
        if last or truncated or len(self.earlier) + 1 >= self._options.turns:
            (self._score,) = await self._scorer.score([self._sample.model_copy(update=fields)])
            return None
        preview = self._sample.model_copy(update=fields | {"purpose": "preview"})
        (score,) = await self._scorer.score([preview], pictures=True)
        if score.turn_rewards:  # The scorer paid it as an episode so far, and this is one turn.
            score = score.model_copy(update={"reward": score.turn_rewards[-1], "turn_rewards": []})
        text = _feedback_text(score, self._options.show_reward)
        self.earlier.append(Turn(completion=turn.completion, score=score, feedback=text))
        image = await asyncio.to_thread(_square, score.png, self._options.picture_size) if score.png else None
        return Feedback(text, image)


def _square(png: bytes, side: int) -> Image.Image:
    """Every picture has one size, so that it costs a known number of tokens and no processor refuses its shape."""
    with Image.open(io.BytesIO(png)) as picture:
        scale = side / max(picture.size)
        size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
        fitted = picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    return ImageOps.pad(fitted, (side, side), color=_BORDER)


def _feedback_text(score: Score, show_reward: bool) -> str:
    if score.png:
        lines = ["This is your picture."]
        if score.error:
            lines.append(f"It stopped part-way: {_quoted(score.error)}")
    elif score.status == "rejected":
        lines = [f"There is no picture: {_quoted(score.reason)}"]
    else:
        lines = ["The picture cannot be shown."]
    if show_reward and score.reward is not None:
        lines.append(f"It earned {score.reward:.2f} out of 1.")
        for name in [score.gate] if score.gate else score.weights:
            lines.append(f"{name} {score.terms[name]:.2f} {_quoted(score.notes.get(name))}".strip())
    return "\n".join(lines)[: MAX_FEEDBACK - len(_AGAIN) - 1] + "\n" + _AGAIN


def _quoted(message: str | None) -> str:
    """A message can quote the policy. No part of it may read as a special token, such as <image> or [INST]."""
    text = printable((message or "")[:MAX_QUOTED]).replace("<", "\u2039").replace(">", "\u203a")
    return re.sub(r"\[(/?[A-Z_]+)\]", r"(\1)", text)
