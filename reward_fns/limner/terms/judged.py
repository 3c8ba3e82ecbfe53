"""What the judge's terms share."""

import asyncio
import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from limner.core import Attempt, Label, Picture, Rejected, Term, Toolbox
from limner.core.errors import InputError
from limner.core.tools import Judge, Verdict
from limner.files.images import SUFFIXES, list_files, read_image
from limner.files.text import read_text
from limner.media import medium_of_suffix, source_suffixes
from limner.media.p5.medium import BY_LIBRARIES
from limner.media.p5.options import Libraries

REFERENCE_SIZE = 768

Pay = Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], Field(min_length=2, max_length=10)]
"""What each grade earns, from grade 0 upwards."""

_FIELD = re.compile(r"\{(\w+)\}")


def filled(question: str, label: Label) -> str:
    """The question with each `{field}` replaced by the label's value."""
    for field in _FIELD.findall(question):
        if field not in label:
            raise ValueError(f"a question for the judge uses {{{field}}}, which the label lacks")
    return _FIELD.sub(lambda match: str(label[match[1]]), question)


async def grade(judge: Judge, pictures: Sequence[Picture], question: str, pay: Pay) -> tuple[float, Verdict]:
    """Ask for a grade from 0 upwards, and give the pay that it is expected to earn."""
    verdict = await judge.ask(pictures, question, [str(number) for number in range(len(pay))])
    return min(1.0, sum(pay[int(choice)] * share for choice, share in verdict.shares.items())), verdict


def methods(verdicts: Iterable[Verdict]) -> str:
    return f"(by {', '.join(sorted({verdict.method for verdict in verdicts}))})"


class JudgeTerm(Term):
    """A term that asks the judge. It runs last, so a gated sample costs no request."""

    stage: ClassVar[int] = 2

    def questions(self) -> Iterable[str]:
        raise NotImplementedError

    def check(self, label: Label) -> None:
        for question in self.questions():
            filled(question, label)

    async def start(self, tools: Toolbox) -> None:
        await tools.judge.start()


class Comparison(JudgeTerm):
    """A term that shows the judge the picture beside references."""

    references: Path
    """A folder of pictures, or of source files such as .js sketches. Subfolders count."""
    question: str
    count: int = Field(default=1, ge=1)
    """References for each sample."""
    match: str | None = "style"
    """A label field. References whose subfolder or file name holds its value as a word are preferred."""
    libraries: Libraries = "v1"
    """What sketches among the references are rendered with."""

    def questions(self) -> Iterable[str]:
        return [self.question]

    async def start(self, tools: Toolbox) -> None:
        await tools.judge.start(pictures=2)
        await self._pool(tools)

    async def chosen(self, attempt: Attempt) -> dict[str, Picture]:
        """References by name. They depend on the label and prompt alone, so a whole group meets the same ones."""
        pool, sample = await self._pool(attempt.tools), attempt.sample
        wanted = sample.label.get(self.match or "")
        alike = [name for name in pool if wanted and _words(str(wanted)) in _words(name)]
        seed = hashlib.sha256(json.dumps([sample.label, sample.prompt], sort_keys=True, default=str).encode()).digest()
        order = sorted(alike or pool, key=lambda name: hashlib.sha256(seed + name.encode(errors="replace")).digest())
        return {name: pool[name] for name in order[: self.count]}

    async def _pool(self, tools: Toolbox) -> dict[str, Picture]:
        async def load(path: Path) -> Picture:
            sketches = BY_LIBRARIES[self.libraries]
            medium = sketches if path.suffix.lower() == sketches.suffix else medium_of_suffix(path.suffix)
            if medium is None:
                return Picture(await asyncio.to_thread(read_image, path, REFERENCE_SIZE))
            try:
                picture = await tools.renderer.render(medium, medium.extract(read_text(path)))
            except Rejected as rejection:
                raise InputError(f"{path}: {rejection}") from None
            if picture.error:
                raise InputError(f"{path}: stopped part-way: {picture.error}")
            return picture

        async def load_all() -> dict[str, Picture]:
            folder = self.references.expanduser()
            names = [name.as_posix() for name in list_files(folder, SUFFIXES + source_suffixes())]
            return dict(zip(names, await asyncio.gather(*(load(folder / name) for name in names)), strict=True))

        return await tools.shared(("references", self.references, self.libraries), load_all)


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W\d_]+|\d+", text.lower()), ""])
