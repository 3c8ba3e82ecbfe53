"""Running a task's terms on one picture, stage by stage."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from limner.config.sections import FailureOptions
from limner.core import Attempt, Drawing, Reading, Rejected, Score, Task, Term
from limner.scoring.formula import combine

SHAPE_GATE = "shape"


@dataclass
class Measurement:
    task: Task
    terms: Mapping[str, Term]
    drawing: Drawing
    attempt: Attempt
    failures: FailureOptions
    timings: dict[str, float] = field(default_factory=dict)
    """Seconds for each term that was measured."""

    async def score(self, known: Mapping[str, Reading], start: Callable[[str], Awaitable[None]]) -> Score:
        """Measure the terms that are not `known`, each after `start`. Only an exception from `start` gets out."""
        readings = {} if known else self._shape_gate()  # A picture with known readings has passed it.
        for stage in sorted({term.stage for term in self.terms.values()}):
            if any(reading.reject for reading in readings.values()):
                break
            names = [name for name, term in self.terms.items() if term.stage == stage]
            missing = [name for name in names if name not in known]
            await asyncio.gather(*map(start, missing))
            measured = await asyncio.gather(*map(self._read, missing))
            results = {**known, **dict(zip(missing, measured, strict=True))}
            readings |= {name: result for name in names if isinstance(result := results[name], Reading)}
            errors = [result for result in measured if isinstance(result, Exception)]
            if errors and not any(reading.reject for reading in readings.values()):
                return self.drawing.failed(next((error for error in errors if isinstance(error, Rejected)), errors[0]))
        return combine(self.task, self.terms, readings, self.drawing)

    def _shape_gate(self) -> dict[str, Reading]:
        """Models stretch every picture to a square, so a drawing squeezed into a strip would pass for a whole one."""
        if not (self.drawing.medium and self.drawing.picture):
            return {}
        width, height = self.drawing.picture.image.size
        if max(width, height) <= self.task.max_aspect * min(width, height):
            return {}
        note = (
            f"the picture is {width} x {height}, and one side may be at most {self.task.max_aspect:g} times the other"
        )
        return {SHAPE_GATE: Reading(0.0, note, reject=True)}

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
        except Exception as error:
            # Terms that wait for one embedding are all given the same exception, so the note replaces any other.
            error.__notes__ = [f"{name}: over failures.term_seconds" if limit.expired() else name]
            raise
        return replace(reading, value=float(reading.value))
