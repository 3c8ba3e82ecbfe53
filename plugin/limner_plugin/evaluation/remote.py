"""Replies from an OpenAI-compatible endpoint."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

from limner import InputError, SetupError
from limner.core.once import Once
from limner.models.endpoint import Endpoint, EndpointError, EndpointOptions
from limner_plugin.data.policy import NO_THINKING
from limner_plugin.data.rows import Row
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.generation import Reply

# Without these, vLLM and SGLang sample as the model's own generation config says. Hosted APIs refuse most of them.
_OPTIONAL = {"top_p": 1.0, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0, "chat_template_kwargs": NO_THINKING}


class RemoteModel:
    """A request that keeps failing ends the sampling: a missing reply is not a bad one."""

    def __init__(self, name: str, url: str, sampling: Sampling) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"--url {url}: expected an address such as http://127.0.0.1:8000/v1")
        options = EndpointOptions(
            url=url, key_env="LIMNER_POLICY_KEY", concurrency=sampling.batch_size, timeout_seconds=900, retries=5
        )
        self._endpoint, self._once = Endpoint(options, "policy"), Once()
        self._name, self._sampling = name, sampling

    async def reply(self, row: Row, seed: int) -> Reply:
        body = {"model": self._name, "messages": _messages(row), "seed": seed, **_OPTIONAL}
        body |= {"max_tokens": self._sampling.max_tokens, "temperature": self._sampling.temperature}
        try:
            await self._once("open", self._endpoint.open)
            choice = await self._endpoint.chat(body, [*_OPTIONAL, "seed"])
        except EndpointError as error:
            raise SetupError(f"{row.where}: {error}") from None
        return Reply(choice.text, not choice.finished)

    async def close(self) -> None:
        await self._once.cancel()
        await self._endpoint.close()


def _messages(row: Row) -> list[dict[str, Any]]:
    messages, paths = row.chat(blocks=bool(row.images)), iter(row.images)
    for message in messages if row.images else ():
        message["content"] = [_image(next(paths)) if part["type"] == "image" else part for part in message["content"]]
    return messages


def _image(path: Path) -> dict[str, object]:
    kind, data = mimetypes.guess_type(path)[0] or "image/png", base64.b64encode(path.read_bytes()).decode()
    return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}
