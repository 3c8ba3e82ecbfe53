"""A scripted OpenAI-compatible server on loopback, for faults and for log-probabilities."""

import base64
import io
import json
import math
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image, ImageDraw

from limner import Picture, Pipeline, Task


def said(content, finish="stop", odds=None, **message):
    """A chat completion. `odds` maps tokens to their probabilities at the first position."""
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    if odds:
        top = [{"token": token, "logprob": math.log(share) if share else -9999} for token, share in odds.items()]
        choice["logprobs"] = {"content": [{"token": content, "top_logprobs": top}, {"token": "<|im_end|>"}]}
    return {"choices": [choice]}


def leaning(**odds):
    return said(max(odds, key=odds.get), odds=odds)


def refusal(status, message="refused", **headers):
    return status, {"error": {"message": message}}, {key.replace("_", "-"): value for key, value in headers.items()}


class Request(dict):
    @property
    def question(self):
        content = self["messages"][0]["content"]
        return content if isinstance(content, str) else content[-1]["text"]

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self["messages"][0]["content"][:-1]]
        return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply({"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        server = self.server
        request = Request(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        request.time, request.key = time.monotonic(), self.headers["authorization"]
        checking = "red circle" in request.question
        with server.lock:
            (server.checks if checking else server.requests).append(request)
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        reply = (server.check if checking else server.answer)(request)
        with server.lock:
            server.busy -= 1
        if reply is not None:  # None drops the connection.
            self._reply(*reply if isinstance(reply, tuple) else [reply])

    def _reply(self, *reply):
        status, body, headers = reply if len(reply) == 3 else (200, reply[0], {})
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for key, value in {"content-type": "application/json", "content-length": len(data), **headers}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def fake_judge(answer=None, check=None, models=("fake",)):
    """`answer` replies to questions and `check` to the start-up check. Its `options` are a `judge:` section."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answer = answer or (lambda _: leaning(yes=0.9, no=0.1))
        server.check = check or (lambda _: leaning(yes=0.9, no=0.1))
        server.models, server.requests, server.checks = models, [], []
        server.lock, server.busy, server.most_busy = threading.Lock(), 0, 0
        server.options = {"url": f"http://127.0.0.1:{server.server_port}/v1", "backoff_seconds": 0.001}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def in_turn(*replies):
    """These replies one after another, and the last for ever."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


class Swatch(Task):
    """A task whose completion is a colour, so that the judge's terms can be tested without a browser."""

    def terms(self):
        return {}

    async def picture(self, sample, tools):
        return Picture(Image.new("RGB", (64, 64), sample.completion))


def swatch_config(judge, terms=None, **sections):
    terms = terms or {"anatomy": {"use": "anatomy", "weight": 1}}
    tasks = {"swatch": {"use": "support.judge:Swatch", "terms": terms}}
    return {"task": "swatch", "tasks": tasks, "judge": judge, **sections}


@contextmanager
def borrowing(lender, config):
    """A pipeline with its own config that uses the lender's browsers and embedder, which take long to start."""
    with Pipeline(config, renderer=lender.tools.renderer, embedder=lender.tools.embedder) as pipeline:
        yield pipeline


def circle(colour):
    image = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(image).ellipse((96, 96, 416, 416), colour)
    return Picture(image)
