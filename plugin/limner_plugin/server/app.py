"""The reward server's routes. `POST /reward` speaks our own protocol and OpenRLHF's."""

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
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from limner import InputError, LimnerError, Sample, Score
from limner.core import text_of
from limner.core.errors import describe
from limner_plugin.hosts._openrlhf import Replies, samples_of
from limner_plugin.server.metrics import Meters
from limner_plugin.server.monitored import MonitoredScorer
from limner_plugin.server.protocol import ERRORS, Answer, Failure, Question, printable
from limner_plugin.server.queue import Full, Intake, Ticket

logger = logging.getLogger("limner.server")

MAX_BODY_MB = 32
MAX_QUEUE = 4096
UPLOAD_SECONDS = 120
_HUNG_UP = 499


class _Queries(BaseModel):
    """OpenRLHF's request."""

    query: list[str]
    prompts: list[str]
    labels: list[Any] | None = None


class _Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def create_app(
    scorer: MonitoredScorer, token: str | None = None, max_body_mb: int = MAX_BODY_MB, max_queue: int = MAX_QUEUE
) -> FastAPI:
    service = _Service(scorer, token, max_body_mb, max_queue)
    app = FastAPI(openapi_url=None, lifespan=service.lifespan)
    app.post("/reward")(service.reward)
    app.get("/health")(service.health)
    app.get("/metrics")(service.metrics)
    app.post("/limner-stopped/{kind}/{cause}")(_stopped)
    return app


class _Service:
    def __init__(self, scorer: MonitoredScorer, token: str | None, max_body_mb: int, max_queue: int) -> None:
        self._scorer, self._token, self._max_body_mb, self._max_queue = scorer, token, max_body_mb, max_queue
        self._meters = Meters()
        self._intake = Intake(scorer, max_queue, self._meters)
        self._replies = Replies(scorer)
        self._outage: str | None = None

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        yield
        await self._intake.drain()

    async def health(self, request: Request) -> Response:
        report: dict[str, object] = {"status": "outage" if self._outage else "ok"}
        if self._barred(request) is None:
            report |= {"cause": self._outage, "waiting": self._intake.waiting, **self._scorer.overview.model_dump()}
        return JSONResponse(report)

    async def metrics(self, request: Request) -> Response:
        if refusal := self._barred(request):
            return _failure(refusal.code, str(refusal))
        return Response(self._meters.page(self._intake.waiting, self._scorer.overview), media_type=CONTENT_TYPE_LATEST)

    async def reward(self, request: Request) -> Response:
        try:
            if refusal := self._barred(request):
                raise refusal
            response = await self._answer(request, await self._read(request))
        except ClientDisconnect:
            response = Response(status_code=_HUNG_UP)
        except _Refusal as error:
            response = _failure(error.code, str(error))
        except Full as error:
            response = _failure(429, str(error))
        except LimnerError as error:
            response = self._stop(request, error)
        except Exception as error:
            logger.exception("a request failed")
            response = _failure(500, describe(error))
        self._meters.answered(response.status_code)
        return response

    def _barred(self, request: Request) -> _Refusal | None:
        if not self._token:
            # Any web page can make its visitor's browser post to a loopback port.
            return _Refusal(403, "requests from web pages are refused") if "origin" in request.headers else None
        offered = (request.headers.get("authorization", "").partition(" ")[2], request.query_params.get("token", ""))
        if any(hmac.compare_digest(each.encode(errors="replace"), self._token.encode()) for each in offered):
            return None
        return _Refusal(401, "the token is missing or wrong: set LIMNER_TOKEN, or end the URL with ?token=TOKEN")

    async def _read(self, request: Request) -> dict[str, Any]:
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
            data = json.loads(body)
        except TimeoutError:
            raise _Refusal(408, f"the body did not arrive within {UPLOAD_SECONDS} seconds") from None
        except (ValueError, RecursionError) as error:
            raise _Refusal(400, f"the body is not valid JSON: {error}") from None
        if not isinstance(data, dict) or not ("samples" in data or "query" in data):
            raise _Refusal(422, 'expected {"samples": [...]}, or OpenRLHF\'s {"query": [...], "prompts": [...]}')
        batch = data.get("samples", data.get("query"))
        if isinstance(batch, list) and len(batch) > self._max_queue:
            raise _Refusal(413, f"{len(batch)} samples are over the limit of {self._max_queue} (--max-queue)")
        return data

    async def _answer(self, request: Request, data: dict[str, Any]) -> Response:
        try:
            asked = Question.model_validate(data) if "samples" in data else _Queries.model_validate(data)
        except ValidationError as error:
            raise _Refusal(422, describe(error)) from None
        if isinstance(asked, Question):
            tickets = self._intake.admit(asked.samples)
            work = self._own(asked, tickets)
        else:
            labels = [None] * len(asked.query) if asked.labels is None else asked.labels
            samples = await asyncio.to_thread(samples_of, asked.query, asked.prompts, labels)
            tickets = self._intake.admit(samples)
            work = self._openrlhf(samples, tickets)
        response = await _while_connected(request, work, tickets)
        if any(ticket.work.result().status == "ok" for ticket in tickets):
            self._outage = None
        return response

    async def _own(self, question: Question, tickets: Sequence[Ticket]) -> Response:
        scores = await asyncio.gather(*(ticket.score() for ticket in tickets))
        if question.end_step:
            await self._scorer.end_step()
        answer = Answer(
            scores=[_sendable(score, question.pictures) for score in scores], overview=self._scorer.overview
        )
        return Response(answer.model_dump_json(), media_type="application/json")

    async def _openrlhf(self, samples: Sequence[Sample], tickets: Sequence[Ticket]) -> Response:
        return JSONResponse(await self._replies.to(samples, [ticket.score() for ticket in tickets]))

    def _stop(self, request: Request, error: LimnerError) -> Response:
        kind = next((name for name, family in ERRORS.items() if isinstance(error, family)), "setup")
        cause = printable(str(error))[:1000]
        if not isinstance(error, InputError):
            self._outage = cause
        logger.error("%s", cause)
        if "aiohttp" not in request.headers.get("user-agent", ""):
            return _failure(422 if kind == "input" else 503, cause, kind)
        # OpenRLHF logs the URL of a failed request and never its body, so the cause has to become the URL.
        location = f"limner-stopped/{kind}/{re.sub(r'[^A-Za-z0-9.,:=()-]+', '_', cause)}_"
        return Response(status_code=307, headers={"location": location})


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
        "repairs": [text_of(repair) for repair in score.repairs],
        "notes": {name: text_of(note) for name, note in score.notes.items()},
    }
    return score.model_copy(update={**texts, "png": score.png if picture else None})


def _failure(code: int, message: str, kind: str | None = None) -> Response:
    headers = {429: {"retry-after": "1"}, 401: {"www-authenticate": "Bearer"}}.get(code)
    return JSONResponse(Failure(error=printable(message[:1000]), kind=kind).model_dump(), code, headers)
