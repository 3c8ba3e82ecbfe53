"""Requests to an OpenAI-compatible server: bounded, paced and retried."""

from __future__ import annotations

import asyncio
import email.utils
import importlib
import math
import os
import re
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import Field, ValidationError
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential, wait_random_exponential

from limner.core import Options
from limner.core.errors import LimnerError
from limner.models.completions import Choice

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_BACKOFF_SECONDS = 30
REFUSED = (400, 413, 422, 500, 501)
"""The statuses with which servers refuse a field."""

_FAILED = ("error", "abort", "aborted", "cancelled", "insufficient_system_resource")


class EndpointOptions(Options):
    url: str | None = Field(default=None, pattern=r"^https?://")
    """The base address, usually ending in /v1. The default is $LIMNER_JUDGE_URL."""
    key_env: str = "LIMNER_JUDGE_KEY"
    """The environment variable that holds the API key. Config is stored with runs, so it never holds the key."""
    concurrency: int = Field(default=32, ge=1)
    """Requests in flight from one process."""
    timeout_seconds: float = Field(default=120, gt=0)
    retries: int = Field(default=4, ge=0)
    """Further tries after a lost connection, a timeout or a server error. Rate limits do not use them up."""
    backoff_seconds: float = Field(default=0.5, gt=0)
    """The first wait before a retry. It doubles each time."""
    patience_seconds: float = Field(default=120, gt=0)
    """How long a request waits on a server that answers nobody."""

    @property
    def address(self) -> str:
        return self.url or os.environ.get("LIMNER_JUDGE_URL", "")


class EndpointError(LimnerError):
    """The server gave no usable reply."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _PassingError(EndpointError):
    """Asking again may help."""

    asked_wait = 0.0
    """The seconds in the server's Retry-After."""


class Endpoint:
    """Lives on one event loop, from its first request until `close`."""

    def __init__(self, options: EndpointOptions, role: str = "judge") -> None:
        self._options, self._role = options, role
        self._refused: set[str] = set()
        self._client: AsyncOpenAI | None = None
        self._slots = asyncio.Semaphore(options.concurrency)
        self._resume = 0.0
        self._failing: tuple[float, EndpointError] | None = None

    async def open(self) -> None:
        url = self._options.address
        if not url.startswith(("http://", "https://")):
            raise EndpointError(
                "no judge is set: give the http(s) address of an OpenAI-compatible vision server "
                "as `judge: {url: ...}` in the config or in LIMNER_JUDGE_URL"
            )
        openai = await asyncio.to_thread(importlib.import_module, "openai")
        # An explicit key keeps the library from sending $OPENAI_API_KEY to somebody else's server.
        key = os.environ.get(self._options.key_env, "").strip() or "none"
        self._client = openai.AsyncOpenAI(
            base_url=url, api_key=key, timeout=self._options.timeout_seconds, max_retries=0
        )

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def models(self) -> Any:
        return await self._send(lambda client: client.get("/models", cast_to=object))

    async def chat(self, body: Mapping[str, Any], optional: Collection[str] = ()) -> Choice:
        """The model's reply. A field in `optional` is left out from the time that the server refuses it."""
        while True:
            sent = self._as_accepted(body)
            try:
                choice: Choice = await self._send(partial(_complete, sent), 1 if body.get("logprobs") else None)
            except EndpointError as error:
                named = {key for key in (*optional, "max_tokens") if re.search(rf"\b{key}\b", str(error))}
                self._refused |= named if error.status in REFUSED else set()
                if self._as_accepted(body) == sent:
                    raise
            else:
                return choice

    def _as_accepted(self, body: Mapping[str, Any]) -> dict[str, Any]:
        renamed = {"max_completion_tokens": body["max_tokens"]} if "max_tokens" in self._refused & body.keys() else {}
        return {key: value for key, value in body.items() if key not in self._refused} | renamed

    async def _send(
        self, request: Callable[[AsyncOpenAI], Awaitable[object]], retries_of_500: int | None = None
    ) -> Any:
        """Some servers answer 500 whenever a log-probability is not finite, and the judge has a quicker way round."""
        half, most = self._options.backoff_seconds / 2, MAX_BACKOFF_SECONDS / 2
        backoff = wait_exponential(half, max=most) + wait_random_exponential(half, max=most)
        faults = 0

        def is_spent(state: RetryCallState) -> bool:
            nonlocal faults
            error = _error_of(state)
            if error.status == 429 or error.asked_wait:  # The limit is on all our requests.
                self._resume = max(self._resume, time.monotonic() + state.upcoming_sleep)
            faults += error.status != 429
            return faults > self._options.retries or (error.status == 500 and faults > (retries_of_500 or math.inf))

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_PassingError),
            wait=lambda state: _error_of(state).asked_wait + backoff(state),
            stop=is_spent,
            reraise=True,
        )
        return await retrying(self._try, request, time.monotonic())

    async def _try(self, request: Callable[[AsyncOpenAI], Awaitable[object]], began: float) -> Any:
        import openai

        async with self._slots:
            await self._turn(began)
            if self._client is None:
                raise EndpointError(f"the client of the {self._role} is closed")
            try:
                result = await request(self._client)
            except openai.APIStatusError as refusal:
                said = f"answered HTTP {refusal.status_code}: {str(refusal.body)[:300]}"
                asked = _retry_after(refusal.response.headers.get("retry-after"))
                raise self._fault(f"the {self._role} {said}", refusal.status_code, asked) from None
            except EndpointError as failure:
                raise self._fault(f"the {self._role} {failure}", failure.status) from None
            except (openai.APIError, ValueError) as fault:
                where = self._client.base_url.copy_with(userinfo=b"", query=None)
                raise self._fault(f"no usable reply from the {self._role} at {where}: {fault}") from None
            self._failing = None
            return result

    def _fault(self, message: str, status: int | None = None, asked_wait: float = 0) -> EndpointError:
        """The error to raise, whose class says whether to try again."""
        if status and status < 500 and status not in (408, 409, 429):
            return EndpointError(message, status)
        error = _PassingError(message, status)
        error.asked_wait = asked_wait
        self._failing = (self._failing[0] if self._failing else time.monotonic(), error)
        if asked_wait > self._options.patience_seconds:
            return EndpointError(f"{message} (it asks for a wait of {asked_wait:.0f} s)", status)
        return error

    async def _turn(self, began: float) -> None:
        """Wait out a rate limit. Give up once nothing has been answered for too long, so a queue drains at once."""
        while True:
            now = time.monotonic()
            if self._failing and now - max(began, self._failing[0]) > self._options.patience_seconds:
                raise EndpointError(f"{self._failing[1]} (no answer for {self._options.patience_seconds:g} s)")
            if now >= self._resume:
                return
            await asyncio.sleep(self._resume - now)


def _error_of(state: RetryCallState) -> _PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, _PassingError)
    return error


async def _complete(body: Mapping[str, Any], client: AsyncOpenAI) -> Choice:
    """A server can fail with status 200. What it then sends is never the model's reply."""
    completion: Any = await client.post("/chat/completions", body=body, cast_to=object)
    if isinstance(completion, dict) and (error := completion.get("error")):
        code = str(error.get("code")) if isinstance(error, dict) else ""
        raise EndpointError(
            f"answered with an error: {str(error)[:300]}", int(code) if code in ("400", "429") else None
        )
    try:
        choice = Choice.model_validate(completion["choices"][0])
    except (LookupError, TypeError, ValidationError):
        raise EndpointError(f"gave a reply that is not a chat completion: {str(completion)[:200]!r}") from None
    if choice.finish_reason in _FAILED or completion["choices"][0].get("error"):
        raise EndpointError(f"broke off its reply (finish_reason {choice.finish_reason})")
    return choice


def _retry_after(header: str | None) -> float:
    """Seconds to wait, from a number or an HTTP date."""
    if header is None:
        return 0
    try:
        seconds = float(header)
    except ValueError:
        date = email.utils.parsedate_tz(header)
        seconds = email.utils.mktime_tz(date) - time.time() if date else 0
    return seconds if 0 < seconds < math.inf else 0
