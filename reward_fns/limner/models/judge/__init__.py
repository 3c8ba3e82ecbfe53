"""A vision model that answers multiple-choice questions about pictures."""

import asyncio
import base64
import io
import logging
import os
from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageDraw
from pydantic import Field

from limner.core import Picture, Verdict
from limner.core.errors import SetupError
from limner.core.memo import PerPicture
from limner.core.once import Once
from limner.core.tools import YES_NO
from limner.models.completions import Choice
from limner.models.endpoint import REFUSED, Endpoint, EndpointError, EndpointOptions
from limner.replies import answer_of

logger = logging.getLogger("limner")


class JudgeOptions(EndpointOptions):
    model: str | None = None
    """The default is $LIMNER_JUDGE_MODEL, then the server's model if it lists exactly one."""
    logprobs: bool = True
    """Read probabilities from one reply where the server gives them. Otherwise count votes."""
    votes: int = Field(default=3, ge=1, le=64)
    temperature: float = Field(default=0.7, ge=0, le=2)
    """For votes."""
    max_tokens: int = Field(default=16, ge=1)
    image_size: int = Field(default=1280, ge=32)
    """Pictures with a longer side are scaled down to it."""
    extra_body: dict[str, Any] = {}
    """Fields laid over every request. Null removes one."""

    @property
    def named_model(self) -> str | None:
        return self.model or os.environ.get("LIMNER_JUDGE_MODEL") or None


class Judge:
    """Connects on first use, and again after `close`."""

    def __init__(self, options: JudgeOptions) -> None:
        self.options = options
        self._once = Once()
        self._endpoint = Endpoint(options)
        self._body: dict[str, Any] = {}
        self._logprobs = options.logprobs
        self._encoded = PerPicture[str]()

    async def start(self, pictures: int = 1) -> str:
        """Check that the server answers a question on this many pictures, and say how. Raises SetupError."""
        try:
            await self._once(1, self._connect)
            if pictures > 1:
                await self._once(pictures, lambda: self._check_several(pictures))
        except EndpointError as error:
            hint = f". Put the API key in {self.options.key_env}" if error.status in (401, 403) else ""
            hint += ". Check judge.model, and that judge.url ends in /v1" if error.status == 404 else ""
            raise SetupError(f"{error}{hint}") from None
        return f"{self._body['model']}, by {'log-probabilities' if self._logprobs else 'votes'}"

    async def ask(self, pictures: Sequence[Picture], question: str, choices: Sequence[str] = YES_NO) -> Verdict:
        """Put a question whose answer is one of `choices`: lower-case words or single digits."""
        await self.start(len(pictures))
        return await self._ask(pictures, question, choices)

    async def write(self, pictures: Sequence[Picture], request: str, max_tokens: int = 64) -> str:
        """Ask for a short text, such as a description."""
        await self.start(len(pictures))
        reply = await self._chat(await self._content(pictures, request), temperature=0, max_tokens=max_tokens)
        if text := answer_of(reply.text):
            return text
        raise EndpointError("the judge's reply holds no text: turn its thinking off")

    async def close(self) -> None:
        await self._once.cancel()
        endpoint, self._endpoint = self._endpoint, Endpoint(self.options)
        await endpoint.close()

    async def _connect(self) -> None:
        await self._endpoint.close()
        await self._endpoint.open()
        self._logprobs = self.options.logprobs
        self._body = {
            "model": self.options.named_model or await self._only_model(),
            "max_tokens": self.options.max_tokens,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        verdict = await self._check(1)
        if self._logprobs and verdict.method != "log-probabilities":
            logger.info("the judge gives no usable log-probabilities, so it will vote")
            self._logprobs = False
        if verdict.shares["yes"] < 0.5:
            logger.warning("the judge did not see a red circle in a picture of one: is it a vision model?")

    async def _only_model(self) -> str:
        listing = await self._endpoint.models()
        try:
            (model,) = listing["data"]
            return str(model["id"])
        except (KeyError, TypeError, ValueError):
            raise EndpointError("the judge's server does not list exactly one model: set judge.model") from None

    async def _check(self, pictures: int) -> Verdict:
        image = Image.new("RGB", (512, 512), "white")
        ImageDraw.Draw(image).ellipse((96, 96, 416, 416), "red")
        return await self._ask([Picture(image)] * pictures, "Do you see a red circle?", YES_NO)

    async def _check_several(self, pictures: int) -> None:
        try:
            await self._check(pictures)
        except EndpointError as error:
            if error.status not in REFUSED:
                raise
            raise EndpointError(
                f"the judge takes one picture but not {pictures} in a request; start vLLM with "
                f"""--limit-mm-per-prompt '{{"image": {pictures}}}' ({error})"""
            ) from None

    async def _content(self, pictures: Sequence[Picture], text: str) -> list[dict[str, Any]]:
        # Pictures come first, so that the server's prefix cache serves every question about them.
        urls = await asyncio.gather(*map(self._encode, pictures))
        return [*({"type": "image_url", "image_url": {"url": url}} for url in urls), {"type": "text", "text": text}]

    async def _ask(self, pictures: Sequence[Picture], question: str, choices: Sequence[str]) -> Verdict:
        listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
        content = await self._content(pictures, f"{question.strip()}\nAnswer with {listed} only.")
        if self._logprobs:
            try:
                reply = await self._chat(content, temperature=0, logprobs=True, top_logprobs=10)
            except EndpointError as error:
                if error.status not in REFUSED:
                    raise
            else:
                if shares := reply.shares(choices):
                    return Verdict(shares, "log-probabilities")
        return await self._vote(content, choices)

    async def _vote(self, content: object, choices: Sequence[str]) -> Verdict:
        async def one() -> str:
            reply = await self._chat(content, temperature=self.options.temperature)
            if choice := reply.choice(choices):
                return choice
            cut = "" if reply.finished else " (cut short: turn its thinking off, or raise judge.max_tokens)"
            raise EndpointError(f"no verdict in the judge's reply {reply.text[:80]!r}{cut}")

        results = await asyncio.gather(*(one() for _ in range(self.options.votes)), return_exceptions=True)
        votes = [result for result in results if isinstance(result, str)]
        if not votes:
            raise next(result for result in results if isinstance(result, BaseException))
        shares = {choice: votes.count(choice) / len(votes) for choice in choices}
        return Verdict(shares, f"{len(votes)} vote{'s' * (len(votes) > 1)}")

    async def _chat(self, content: object, **sampling: object) -> Choice:
        body = self._body | sampling | self.options.extra_body | {"messages": [{"role": "user", "content": content}]}
        # Hosted APIs refuse this field of vLLM and SGLang.
        return await self._endpoint.chat(
            {key: value for key, value in body.items() if value is not None}, ["chat_template_kwargs", "seed"]
        )

    async def _encode(self, picture: Picture) -> str:
        size = self.options.image_size
        return await self._encoded.get(picture, lambda: asyncio.to_thread(_data_url, picture.image, size))


def _data_url(image: Image.Image, size: int) -> str:
    image = image.convert("RGB")
    image.thumbnail((size, size))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=95, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
