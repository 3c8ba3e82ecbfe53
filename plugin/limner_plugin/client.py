"""Scoring through `limner serve`."""

import asyncio
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx
from pydantic import ValidationError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    retry_if_result,
    stop_after_delay,
    wait_random,
    wait_random_exponential,
)

from limner import InputError, OutageError, Sample, Score, SetupError
from limner.core import printable
from limner.core.errors import describe
from limner.core.scorer import submit
from limner_plugin.monitored import Overview, ReportingScorer
from limner_plugin.protocol import ERRORS, Answer, Failure, Question

logger = logging.getLogger("limner")

_CONNECTIONS = 256
_TIMEOUT = httpx.Timeout(1800, connect=10)


class _Unavailable(Exception):
    """The server may answer if asked again."""


class Client(ReportingScorer):
    """Scores on a reward server. `url` may end in `/reward` and carry `?token=`; else the token is $LIMNER_TOKEN.

    A server that stays unreachable for `patience` seconds raises OutageError, so a restart costs no sample.
    """

    def __init__(self, url: str, token: str | None = None, *, patience: float = 300) -> None:
        try:
            parts = urlsplit(url.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError(f"{url.partition('?')[0]!r} is not a server's URL, such as http://127.0.0.1:8077")
        path = parts.path.rstrip("/").removesuffix("/reward")
        self._url = f"{parts.scheme}://{parts.netloc}{path}/reward"
        self._token = token or parse_qs(parts.query).get("token", [""])[0]
        self._patience = patience
        self._http: httpx.AsyncClient | None = None
        self._room = asyncio.Semaphore(_CONNECTIONS)
        self._absent = False
        self.overview = Overview()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), patience=self._patience), (self._url, self._token)

    async def end_step(self) -> None:
        await asyncio.wrap_future(submit(self._ask(Question(samples=[], end_step=True))))

    async def _start(self) -> None:
        try:
            await self._post(Question(samples=[]))
        except _Unavailable as error:
            raise SetupError(f"no reward server answers at {self._url}: {error}") from None

    async def _close(self) -> None:
        http, self._http = self._http, None
        if http:
            await http.aclose()

    async def _score(self, samples: Sequence[Sample], pictures: bool) -> list[Score]:
        # One request a sample: no batch can outgrow the server's limits, and the server batches across requests.
        asking = [asyncio.ensure_future(self._ask(Question(samples=[each], pictures=pictures))) for each in samples]
        try:
            return [answer.scores[0] for answer in await asyncio.gather(*asking)]
        finally:
            for task in asking:
                task.cancel()

    async def _vary(self, group: Sequence[Score]) -> list[Score]:
        answer = await self._ask(
            Question(samples=[], group=[score.model_copy(update={"png": None}) for score in group])
        )
        return [paid.model_copy(update={"png": own.png}) for own, paid in zip(group, answer.scores, strict=True)]

    async def _ask(self, question: Question) -> Answer:
        # The first try may wait long for its score, so patience counts from its failure.
        with suppress(_Unavailable):
            return await self._post(question)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_Unavailable),
            wait=wait_random_exponential(0.1, max=5),
            stop=stop_after_delay(self._patience),
            before_sleep=self._note_absence,
            reraise=True,
        )
        try:
            answer: Answer = await retrying(self._post, question)
        except _Unavailable as error:
            lost = f"the reward server at {self._url} has failed for {self._patience:g} seconds: {error}"
            raise OutageError(lost) from None
        return answer

    def _note_absence(self, state: RetryCallState) -> None:
        if not self._absent and state.outcome:
            self._absent = True
            logger.warning("waiting for the reward server at %s: %s", self._url, state.outcome.exception())

    async def _post(self, question: Question) -> Answer:
        body = question.model_dump_json(exclude_defaults=True)
        # A full queue is no failure: the server is working, and has only so much to do.
        while_full = AsyncRetrying(retry=retry_if_result(lambda got: got.status_code == 429), wait=wait_random(1, 2))
        async with self._room:
            try:
                response: httpx.Response = await while_full(self._connections().post, self._url, content=body)
            except httpx.TransportError as error:
                raise _Unavailable(describe(error)) from None
        if not response.is_success:
            raise self._failure(response)
        try:
            answer = Answer.model_validate_json(response.content)
        except ValidationError as error:
            raise SetupError(f"{self._url} is not a Limner server of this version: {describe(error)}") from None
        if answer.overview.health != self.overview.health:
            for alarm in answer.overview.alarms:
                logger.warning("health: %s", printable(alarm))
        self._absent, self.overview = False, answer.overview
        return answer

    def _connections(self) -> httpx.AsyncClient:
        if self._http is None:
            headers = {b"content-type": b"application/json"}
            if token := self._token or os.environ.get("LIMNER_TOKEN", "").strip():
                headers[b"authorization"] = f"Bearer {token}".encode()
            # httpx polls every idle connection for each request, which costs more than connecting anew.
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
            self._http = httpx.AsyncClient(headers=headers, limits=limits, timeout=_TIMEOUT, trust_env=False)
        return self._http

    def _failure(self, response: httpx.Response) -> Exception:
        try:
            failure = Failure.model_validate_json(response.content)
        except ValidationError:
            failure = Failure(error=f"HTTP {response.status_code} {response.reason_phrase}")
        if failure.kind in ERRORS:
            return ERRORS[failure.kind](failure.error)
        if response.is_server_error:
            return _Unavailable(failure.error)
        return SetupError(f"the reward server at {self._url} refused: {failure.error}")
