"""`limner serve`."""

import ipaddress
import logging
import os
import re
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from limner import Config, InputError, Pipeline, SetupError
from limner.core.scorer import submit, wait
from limner.files.text import read_jsonl
from limner_plugin.cli.common import ConfigOption, RunOption


def command(
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs $LIMNER_TOKEN.")] = (
        "127.0.0.1"
    ),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8077,
    config: ConfigOption = None,
    run: RunOption = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on a running Ray cluster: HOST:PORT, or auto.")
    ] = None,
    max_body_mb: Annotated[int, typer.Option(min=1, help="Refuse larger requests.")] = 32,
    max_queue: Annotated[int, typer.Option(min=1, help="Refuse requests while this many samples wait.")] = 4096,
    render_only: Annotated[
        bool, typer.Option("--render-only", help="With --ray, other nodes only render, and load no model.")
    ] = False,
    images: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Labels may name pictures here, besides those in --run.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="The labels to come, to prepare their captions early.")
    ] = None,
) -> None:
    """Serve rewards over HTTP, to OpenRLHF and to Limner's own adapters."""
    import uvicorn

    from limner_plugin.hosts.registry import all_dialects
    from limner_plugin.monitored import MonitoredScorer
    from limner_plugin.server.app import create_app
    from limner_plugin.server.files import ReadableFiles

    token = os.environ.get("LIMNER_TOKEN", "").strip()
    # OpenRLHF carries the token at the end of a URL, splits its flag at commas and takes `.py` for a file.
    if not re.fullmatch(r"[A-Za-z0-9_~-]*", token):
        raise InputError("LIMNER_TOKEN may hold only letters, digits and _ ~ -; make one with `openssl rand -hex 24`")
    settings = Config.load(config)
    expected = [label for _, label in read_jsonl(labels)] if labels else []
    with _bound(host, port, bool(token)) as listener:
        _show_log()
        _allow_many_connections()
        # uvicorn drains on a signal, then hands it on to this handler. Before it runs there is nothing to drain.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        with MonitoredScorer(_pipeline(settings, run, ray, render_only)) as scorer:
            wait(scorer.start())
            files = ReadableFiles(scorer.pipeline, images or (), expected)
            submit(scorer.pipeline.prepare(expected))
            app = create_app(scorer, token, max_body_mb, max_queue, all_dialects(scorer), files)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, backlog=4096, ws="none"))
            listener.listen(4096)
            print(f"listening on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", flush=True)
            server.run([listener])


def _bound(host: str, port: int, has_token: bool) -> socket.socket:
    """A socket that holds the port, and refuses connections until it listens."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (has_token or ipaddress.ip_address(address[0]).is_loopback):
            raise InputError(f"other machines can reach {host}, so set LIMNER_TOKEN; `openssl rand -hex 24` makes one")
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise SetupError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener


def _pipeline(config: Config, run: Path | None, ray: str | None, render_only: bool) -> Pipeline:
    if ray is None:
        return Pipeline(config, run)
    try:
        from limner_plugin.cluster import RayPool
    except ModuleNotFoundError as error:
        raise SetupError(f"--ray needs the `ray` extra of limner-rl ({error})") from None
    return RayPool(config, run, ray, render_only)


def _show_log() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("limner").setLevel(logging.INFO)


def _allow_many_connections() -> None:
    """Each waiting request holds a file descriptor, and the usual soft limit is 1024."""
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536), hard))
