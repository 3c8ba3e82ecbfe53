"""The reward server's routes. `POST /reward` speaks our own protocol, and any dialect that is passed in."""

import asyncio
import hmac
import json
import logging
import re
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError
from starlette.background import BackgroundTask
from starlette.requests import ClientDisconnect

from limner import InputError, LimnerError, Sample, Score
from limner.core import printable, text_of
from limner.core.errors import describe
from limner_plugin.monitored import MonitoredScorer
from limner_plugin.protocol import ERRORS, Answer, Failure, Question
from limner_plugin.server.dialect import Dialect
from limner_plugin.server.files import ReadableFiles
from limner_plugin.server.metrics import Metrics
from limner_plugin.server.queue import QueueFull, ScoringQueue, Ticket
from limner_plugin.server.unanswered import OpenRequest, Unanswered

logger = logging.getLogger("limner.server")

MAX_BODY_MB = 32
MAX_QUEUE = 4096
UPLOAD_SECONDS = 120
_HUNG_UP = 499


class _Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def create_app(
    scorer: MonitoredScorer,
    token: str | None = None,
    max_body_mb: int = MAX_BODY_MB,
    max_queue: int = MAX_QUEUE,
    dialects: Sequence[Dialect] = (),
    files: ReadableFiles | None = None,
) -> FastAPI:
    service = _Service(scorer, token, max_body_mb, max_queue, dialects, files or ReadableFiles(scorer.pipeline))
    app = FastAPI(openapi_url=None, lifespan=service.lifespan)
    app.post("/reward")(service.reward)
    app.get("/health")(service.health)
    app.get("/metrics")(service.metrics)
    app.post("/limner-stopped/{kind}/{cause}")(_stopped)
    return app


class _Service:
    def __init__(
        self,
        scorer: MonitoredScorer,
        token: str | None,
        max_body_mb: int,
        max_queue: int,
        dialects: Sequence[Dialect],
        files: ReadableFiles,
    ) -> None:
        self._scorer, self._token, self._max_body_mb, self._max_queue = scorer, token, max_body_mb, max_queue
        self._metrics = Metrics()
        self._files, self._unanswered = files, Unanswered(scorer.pipeline.run)
        self._queue = ScoringQueue(scorer, max_queue, self._metrics, self._unanswered.logged)
        self._dialects = {dialect.batch_key: dialect for dialect in dialects}
        self._outage: str | None = None

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        yield
        await self._queue.drain()

    async def health(self, request: Request) -> Response:
        report: dict[str, object] = {"status": "outage" if self._outage else "ok"}
        if self._refusal_of(request) is None:
            report |= {"cause": self._outage, "waiting": self._queue.waiting, **self._scorer.overview.model_dump()}
        return JSONResponse(report)

    async def metrics(self, request: Request) -> Response:
        if refusal := self._refusal_of(request):
            return _failure(refusal.code, str(refusal))
        return Response(self._metrics.page(self._queue.waiting, self._scorer.overview), media_type=CONTENT_TYPE_LATEST)

    async def reward(self, request: Request) -> Response:
        opened = None
        try:
            if refusal := self._refusal_of(request):
                raise refusal
            body = await self._body(request)
            opened = self._unanswered.open(body)
            response = await self._answer(request, opened, *self._parsed(body))
        except ClientDisconnect:
            response = Response(status_code=_HUNG_UP)
        except _Refusal as error:
            response = _failure(error.code, str(error))
        except QueueFull as error:
            response = _failure(429, str(error))
        except LimnerError as error:
            response = self._stop(request, error)
        except Exception as error:
            logger.exception("a request failed")
            response = _failure(500, describe(error))
        self._metrics.answered(response.status_code)
        if opened:
            response.background = BackgroundTask(opened.answered)
        return response

    def _refusal_of(self, request: Request) -> _Refusal | None:
        if not self._token:
            # Any web page can make its visitor's browser post to a loopback port.
            return _Refusal(403, "requests from web pages are refused") if "origin" in request.headers else None
        offered = (request.headers.get("authorization", "").partition(" ")[2], request.query_params.get("token", ""))
        if any(hmac.compare_digest(each.encode(errors="replace"), self._token.encode()) for each in offered):
            return None
        return _Refusal(401, "the token is missing or wrong: set LIMNER_TOKEN where Limner's adapter runs")

    async def _body(self, request: Request) -> bytes:
        limit = self._max_body_mb << 20
        too_large = _Refusal(413, f"the body is over the limit of {self._max_body_mb} MB (--max-body-mb)")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        raise too_large
        except TimeoutError:
            raise _Refusal(408, f"the body did not arrive within {UPLOAD_SECONDS} seconds") from None
        return bytes(body)

    def _parsed(self, body: bytes) -> tuple[dict[str, Any], Dialect | None]:
        """The body, and its dialect unless it is in our own protocol."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise _Refusal(400, f"the body is not valid JSON: {error}") from None
        key = next((key for key in ("samples", *self._dialects) if isinstance(data, dict) and key in data), None)
        if key is None:
            forms = ['{"samples": [...]}', *(dialect.example for dialect in self._dialects.values())]
            raise _Refusal(422, f"expected {', or '.join(forms)}")
        if isinstance(batch := data[key], list) and len(batch) > self._max_queue:
            raise _Refusal(413, f"{len(batch)} samples are over the limit of {self._max_queue} (--max-queue)")
        return data, self._dialects.get(key)

    async def _answer(
        self, request: Request, opened: OpenRequest, data: dict[str, Any], dialect: Dialect | None
    ) -> Response:
        try:
            if dialect is None:
                question = Question.model_validate(data)
                tickets = self._admit(question.samples, opened)
                work = self._own(question, tickets)
            else:
                samples = await asyncio.to_thread(dialect.samples, data)
                tickets = self._admit(samples, opened)
                work = _in_dialect(dialect, samples, tickets)
        except ValidationError as error:
            raise _Refusal(422, describe(error)) from None
        response = await _while_connected(request, work, tickets)
        if any(ticket.work.result().status == "ok" for ticket in tickets):
            self._outage = None
        return response

    def _admit(self, samples: Sequence[Sample], opened: OpenRequest) -> list[Ticket]:
        return self._queue.admit([self._files.checked(sample) for sample in samples], opened)

    async def _own(self, question: Question, tickets: Sequence[Ticket]) -> Response:
        scores = await asyncio.gather(*(ticket.score() for ticket in tickets))
        scores += await self._scorer.vary(question.group)
        if question.end_step:
            await self._scorer.end_step()
        answer = Answer(
            scores=[_sendable(score, question.pictures) for score in scores], overview=self._scorer.overview
        )
        return Response(answer.model_dump_json(), media_type="application/json")

    def _stop(self, request: Request, error: LimnerError) -> Response:
        kind = next((name for name, family in ERRORS.items() if isinstance(error, family)), "setup")
        cause = printable(str(error))[:1000]
        if not isinstance(error, InputError):
            self._outage = cause
        logger.error("%s", cause)
        if not any(each.logs_only_urls(request.headers.get("user-agent", "")) for each in self._dialects.values()):
            return _failure(422 if kind == "input" else 503, cause, kind)
        location = f"limner-stopped/{kind}/{re.sub(r'[^A-Za-z0-9.,:=()-]+', '_', cause)}_"
        return Response(status_code=307, headers={"location": location})


async def _in_dialect(dialect: Dialect, samples: Sequence[Sample], tickets: Sequence[Ticket]) -> Response:
    return JSONResponse(await dialect.reply(samples, [ticket.score() for ticket in tickets]))


async def _stopped(request: Request, kind: Literal["input", "setup", "outage"], cause: str) -> Response:
    async for _ in request.stream():  # Closing on an unread body could reset the connection before the answer is read.
        pass
    return _failure(422 if kind == "input" else 503, cause.replace("_", " ").strip(), kind)


async def _while_connected(request: Request, work: Coroutine[Any, Any, Response], tickets: list[Ticket]) -> Response:
    """The response, unless the caller hangs up first."""
    answering = asyncio.ensure_future(work)
    # The body has been read, so the only message still to come is the disconnection.
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        if answering.done():
            return answering.result()
        for ticket in tickets:
            ticket.abandon()
        raise ClientDisconnect
    finally:
        answering.cancel()
        leaving.cancel()


def _sendable(score: Score, picture: bool) -> Score:
    """A sketch can put a lone surrogate, which UTF-8 cannot carry, into its error message or a repaired name."""
    texts = {
        "reason": score.reason and text_of(score.reason),
        "error": score.error and text_of(score.error),
        "repairs": [text_of(repair) for repair in score.repairs],
        "notes": {name: text_of(note) for name, note in score.notes.items()},
    }
    return score.model_copy(update={**texts, "png": score.png if picture else None})


def _failure(code: int, message: str, kind: str | None = None) -> Response:
    headers = {429: {"retry-after": "1"}, 401: {"www-authenticate": "Bearer"}}.get(code)
    return JSONResponse(Failure(error=printable(message[:1000]), kind=kind).model_dump(), code, headers)
