"""Running a task's terms on one picture, stage by stage."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from limner.config.sections import FailureOptions
from limner.core import Attempt, Drawing, Polygon, Reading, Rejected, Task, Term

SHAPE_GATE = "shape"
MIN_SIDE = 32

_EXPLANATION = TypeAdapter(tuple[str, dict[str, list[Polygon]]])
"""A reading's note and outlines, as a score stores them."""


def shape_gate(task: Task, drawing: Drawing) -> dict[str, Reading]:
    """Models stretch every picture to a square, so a strip or a few pixels would pass for a whole one."""
    if not (task.max_aspect and drawing.medium and drawing.picture and drawing.picture.size):
        return {}
    width, height = drawing.picture.size
    if min(width, height) < MIN_SIDE:
        rule = f"no side may be under {MIN_SIDE}"
    elif max(width, height) > task.max_aspect * min(width, height):
        rule = f"one side may be at most {task.max_aspect:g} times the other"
    else:
        return {}
    return {SHAPE_GATE: Reading(0.0, f"the picture is {width} x {height}, and {rule}", reject=True)}


@dataclass
class Measurement:
    terms: Mapping[str, Term]
    attempt: Attempt
    failures: FailureOptions
    known: Mapping[str, Reading]
    start: Callable[[str], Awaitable[None]]
    """Called with a term's name before it is measured."""
    readings: dict[str, Reading] = field(default_factory=dict, init=False)
    timings: dict[str, float] = field(default_factory=dict, init=False)
    """Seconds for each term that was measured."""

    async def run(self) -> Exception | None:
        """Fill in `readings` until a stage rejects, or return why a term gave none. Only `start` can raise."""
        for stage in sorted({term.stage for term in self.terms.values()}):
            names = [name for name, term in self.terms.items() if term.stage == stage]
            missing = [name for name in names if name not in self.known]
            await asyncio.gather(*map(self.start, missing))
            measured = await asyncio.gather(*map(self._read, missing))
            results = {**self.known, **dict(zip(missing, measured, strict=True))}
            self.readings |= {name: result for name in names if isinstance(result := results[name], Reading)}
            if any(reading.reject for reading in self.readings.values()):
                break
            if errors := [result for result in measured if isinstance(result, Exception)]:
                return next((error for error in errors if isinstance(error, Rejected)), errors[0])
        return None

    async def _read(self, name: str) -> Reading | Exception:
        began = time.monotonic()
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, Exception) and not isinstance(error, Rejected)),
            stop=stop_after_attempt(1 + self.failures.retries),
            reraise=True,
        )
        try:
            reading: Reading = await retrying(self._try, name)
        except Exception as error:
            return error
        finally:
            self.timings[name] = time.monotonic() - began
        return reading

    async def _try(self, name: str) -> Reading:
        try:
            async with asyncio.timeout(self.failures.term_seconds) as limit:
                reading = await self.terms[name].measure(self.attempt)
            if not isinstance(reading, Reading):
                raise TypeError(f"measure() must return a Reading, not {type(reading).__name__}")
            for number in (reading.value, reading.cap or 0):
                if not 0 <= number <= 1:
                    raise ValueError(f"{number} is not in [0, 1]")
            _EXPLANATION.validate_python((reading.note or "", reading.outlines))
        except Exception as error:
            # Terms that wait for one embedding are all given the same exception, so the note replaces any other.
            error.__notes__ = [f"{name}: over failures.term_seconds" if limit.expired() else name]
            raise
        return replace(reading, value=float(reading.value))
