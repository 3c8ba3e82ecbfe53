"""Replies from an OpenAI-compatible endpoint."""

import base64
import mimetypes
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import openai

from limner import InputError, SetupError
from limner_plugin.data.policy import NO_THINKING
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.generation import Reply

# Without these, vLLM and SGLang sample as the model's own generation config says. Hosted APIs refuse most of them.
_OPTIONAL = {"top_p": 1.0, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0, "chat_template_kwargs": NO_THINKING}


class RemoteSampler:
    """A request that keeps failing ends the sampling: a missing reply is not a bad one."""

    def __init__(self, name: str, url: str, sampling: Sampling) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"--url {url}: expected an address such as http://127.0.0.1:8000/v1")
        # An explicit key keeps the library from sending $OPENAI_API_KEY to somebody else's server.
        self._client = openai.OpenAI(base_url=url, api_key=os.environ.get("LIMNER_POLICY_KEY") or "none", max_retries=4)
        self._name, self._sampling = name, sampling
        self._refused: set[str] = set()
        self._next_seed: int | None = None

    def replies(self, rows: Sequence[Row]) -> Iterator[Reply]:
        first = self._sampling.seed * len(rows) if self._next_seed is None else self._next_seed
        self._next_seed = first + len(rows)
        pool = ThreadPoolExecutor(self._sampling.batch_size)
        asked: deque[Future[Reply]] = deque()
        try:
            for seed, row in enumerate(rows, first):
                asked.append(pool.submit(self._ask, row, seed))
                # A second batch waits its turn, so that one long reply does not leave the server idle.
                if len(asked) >= 2 * self._sampling.batch_size:
                    yield asked.popleft().result()
            yield from (reply.result() for reply in asked)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, row: Row, seed: int) -> Reply:
        optional = {key: value for key, value in _OPTIONAL.items() if key not in self._refused}
        body = {"model": self._name, "messages": _messages(row), "seed": seed, **optional}
        body |= {"max_tokens": self._sampling.max_tokens, "temperature": self._sampling.temperature}
        try:
            answer: Any = self._client.post("/chat/completions", body=body, cast_to=object)
            choice = answer["choices"][0]
            return Reply(choice["message"].get("content") or "", choice.get("finish_reason") == "length")
        except openai.APIError as error:
            said = f"{error} {error.body or ''}".strip()
            if refused := {key for key in optional if key in said}:
                self._refused |= refused
                return self._ask(row, seed)
            raise SetupError(f"{row.where}: the policy's endpoint gave no reply: {said:.300}") from None
        except (LookupError, TypeError, AttributeError):
            raise SetupError("the policy's endpoint does not answer with chat completions: check --url") from None


def _messages(row: Row) -> list[dict[str, Any]]:
    messages, paths = row.chat(blocks=bool(row.images)), iter(row.images)
    for message in messages if row.images else ():
        message["content"] = [_image(next(paths)) if part["type"] == "image" else part for part in message["content"]]
    return messages


def _image(path: Path) -> dict[str, object]:
    kind, data = mimetypes.guess_type(path)[0] or "image/png", base64.b64encode(path.read_bytes()).decode()
    return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}
