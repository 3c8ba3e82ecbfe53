"""The base of a medium of your own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from limner.core import BrowserOptions, Page, Picture, Rejected
from limner.core.medium import Facts
from limner.replies import answer_of, fenced_blocks

_NOWHERE = re.compile(r"(?!)")


@dataclass(frozen=True)
class BaseMedium:
    """A `Medium` that needs only its names, its rules, an example and `draw`."""

    name: ClassVar[str]
    suffix: ClassVar[str]
    language: ClassVar[str]
    rules: ClassVar[str]
    example: ClassVar[str]
    options: ClassVar[type[BrowserOptions]] = BrowserOptions
    html: ClassVar[str] = (
        '<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" '
        """content="default-src 'none'; style-src 'unsafe-inline'"><body style="margin: 0">"""
    )

    @property
    def engines(self) -> Mapping[str, Mapping[str, object]]:
        return {self.name: {}}

    def extract(self, reply: str, truncated: bool = False) -> str:
        """The last code block, or else the whole answer."""
        answer = answer_of(reply)
        blocks = [block.code for block in fenced_blocks(answer, [self.language], _NOWHERE)]
        source = (blocks[-1] if blocks else answer).strip()
        if not source:
            raise Rejected("no drawing: the answer is empty", cause="no drawing")
        return source

    async def prepare(self, page: Page, options: BrowserOptions) -> None:
        pass

    async def draw(self, page: Page, source: str, options: BrowserOptions) -> Picture:
        raise NotImplementedError(f"{type(self).__name__} must define draw()")

    def clean_source(self, source: str, facts: Facts | None = None) -> str:
        return source

    def download(self, source: str, seed: int, png: bytes | None = None, facts: Facts | None = None) -> tuple[str, str]:
        return ".txt", source
