"""Showing a step's best, median and worst pictures, and its alarms, in W&B or TensorBoard."""

import io
import logging
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL import Image

from limner import Sample, Score
from limner.core import printable
from limner.core.errors import describe

logger = logging.getLogger("limner")

PROMPT_CHARACTERS = 600
"""How much of a prompt's end is shown. Its start is the system prompt, which is the same for all."""


@dataclass(frozen=True)
class Highlight:
    rank: str
    """`best`, `median` or `worst`."""
    image: Image.Image
    caption: str


class Tracker(Protocol):
    def show(self, step: int, highlights: Sequence[Highlight], alarms: Sequence[str]) -> None: ...

    def close(self) -> None:
        """Only for a tracker that Limner opened. A trainer closes its own."""


@dataclass(frozen=True)
class WandbTracker:
    run: Any
    step_key: str | None = None
    """The metric that the trainer uses as its x-axis. None if it uses W&B's own step."""
    prefix: str = "limner"

    def show(self, step: int, highlights: Sequence[Highlight], alarms: Sequence[str]) -> None:
        import wandb

        data: dict[str, Any] = {f"{self.prefix}/{h.rank}": wandb.Image(h.image, caption=h.caption) for h in highlights}
        if alarms:
            data[f"{self.prefix}/alarms"] = wandb.Table(columns=["step", "alarm"], data=[[step, a] for a in alarms])
        if self.step_key:
            self.run.log(data | {self.step_key: step})
        else:
            self.run.log(data, step=step)

    def close(self) -> None:
        self.run.finish()


@dataclass(frozen=True)
class TensorBoardTracker:
    writer: Any
    prefix: str = "limner"

    def show(self, step: int, highlights: Sequence[Highlight], alarms: Sequence[str]) -> None:
        for each in highlights:
            self.writer.add_image(f"{self.prefix}/{each.rank}", np.array(each.image), step, dataformats="HWC")
            self._add_text(each.rank, each.caption, step)
        if alarms:
            self._add_text("alarms", "\n".join(alarms), step)
        self.writer.flush()

    def close(self) -> None:
        self.writer.close()

    def _add_text(self, name: str, text: str, step: int) -> None:
        # TensorBoard renders Markdown, and the text can quote the policy. Indented, it is a block of code.
        self.writer.add_text(f"{self.prefix}/{name}", textwrap.indent(text, "    "), step)


def open_trackers(
    tensorboard: Path | None, wandb_run: Mapping[str, Any] | None, step_key: str | None = None
) -> list[Tracker]:
    """A TensorBoard writer in that folder, and a new W&B run with these `wandb.init` keywords."""
    trackers: list[Tracker] = []
    if tensorboard:
        with failures_logged():
            from torch.utils.tensorboard import SummaryWriter

            trackers.append(TensorBoardTracker(SummaryWriter(tensorboard)))
    if wandb_run:
        with failures_logged():
            import wandb

            trackers.append(WandbTracker(wandb.init(**wandb_run), step_key))
    return trackers


def show_step(
    trackers: Callable[[], Sequence[Tracker]], step: int, scored: Sequence[tuple[Sample, Score]], alarms: Sequence[str]
) -> None:
    """Show a step in each tracker. The scores must have their pictures. It never raises."""
    with failures_logged():
        found = trackers()
        highlights = choose_highlights(scored) if found else []
        for tracker in found if highlights or alarms else ():
            with failures_logged():
                tracker.show(step, highlights, [printable(alarm) for alarm in alarms])


@contextmanager
def failures_logged() -> Iterator[None]:
    """Turns an exception into a warning, since pictures are not worth stopping a run for."""
    try:
        yield
    except Exception as error:
        logger.warning("could not send pictures to the trainer's logs: %s", printable(describe(error)))


def choose_highlights(scored: Sequence[tuple[Sample, Score]]) -> list[Highlight]:
    """The best, median and worst of the samples that have both a picture and a reward."""
    drawn = [(sample, score) for sample, score in scored if score.png and score.reward is not None]
    drawn.sort(key=lambda pair: pair[1].reward or 0.0)
    ranks = {"best": drawn[-1], "median": drawn[len(drawn) // 2], "worst": drawn[0]} if drawn else {}
    return [
        Highlight(rank, Image.open(io.BytesIO(score.png or b"")).convert("RGB"), _caption(sample, score))
        for rank, (sample, score) in ranks.items()
    ]


def _caption(sample: Sample, score: Score) -> str:
    prompt = " ".join(re.sub(r"<\|\w+\|>", " ", sample.prompt).split())
    lines = [
        f"reward {score.reward:.3f}" + (f" ({score.reason[:200]})" if score.reason else ""),
        ", ".join(f"{name} {value:.2f}" for name, value in score.terms.items()),
        prompt if len(prompt) <= PROMPT_CHARACTERS else f"...{prompt[-PROMPT_CHARACTERS:]}",
    ]
    return "\n".join(map(printable, lines))
