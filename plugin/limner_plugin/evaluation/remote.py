"""Replies from an OpenAI-compatible endpoint."""

import base64
import mimetypes
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import openai

from limner import InputError, SetupError
from limner_plugin.data.policy import NO_THINKING
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.reply import Sampling
from limner_plugin.generation import Reply


def sample_remotely(name: str, url: str, rows: Sequence[Row], sampling: Sampling) -> Iterator[list[Reply]]:
    """A reply to each row, in order. A request that keeps failing ends it: a missing reply is not a bad one."""
    if not url.startswith(("http://", "https://")):
        raise InputError(f"--url {url}: expected an address such as http://127.0.0.1:8000/v1")
    # An explicit key keeps the library from sending $OPENAI_API_KEY to somebody else's server.
    client = openai.OpenAI(base_url=url, api_key=os.environ.get("LIMNER_POLICY_KEY") or "none", max_retries=4)

    def ask(index: int, extra: dict[str, object]) -> Reply:
        body = {"model": name, "messages": _messages(rows[index]), "seed": sampling.seed * len(rows) + index}
        body |= {"max_tokens": sampling.max_tokens, "temperature": sampling.temperature, **extra}
        try:
            answer: Any = client.post("/chat/completions", body=body, cast_to=object)
            choice = answer["choices"][0]
            return Reply(choice["message"].get("content") or "", choice.get("finish_reason") == "length")
        except openai.APIError as error:
            if extra and "chat_template_kwargs" in str(error):
                return ask(index, {})  # Hosted APIs refuse this field of vLLM and SGLang.
            raise SetupError(f"{rows[index].where}: the policy's endpoint gave no reply: {error!s:.300}") from None
        except (LookupError, TypeError, AttributeError):
            raise SetupError("the policy's endpoint does not answer with chat completions: check --url") from None

    pool = ThreadPoolExecutor(sampling.batch_size)
    try:
        for reply in pool.map(lambda index: ask(index, {"chat_template_kwargs": NO_THINKING}), range(len(rows))):
            yield [reply]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _messages(row: Row) -> list[dict[str, Any]]:
    messages, paths = row.chat(blocks=bool(row.images)), iter(row.images)
    for message in messages if row.images else ():
        message["content"] = [_image(next(paths)) if part["type"] == "image" else part for part in message["content"]]
    return messages


def _image(path: Path) -> dict[str, object]:
    kind, data = mimetypes.guess_type(path)[0] or "image/png", base64.b64encode(path.read_bytes()).decode()
    return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}
