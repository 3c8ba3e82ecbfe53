"""`limner view`."""

import os
import secrets
import socket
from pathlib import Path
from typing import Annotated

import typer

from limner.core.errors import SetupError
from limner_plugin.cli.common import GroupSizeOption, GroupsPerStepOption


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders, finished or still growing.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8420,
    group_size: GroupSizeOption = None,
    groups_per_step: GroupsPerStepOption = None,
) -> None:
    """Show pictures, curves and health alarms in a local web page, and rate pictures there."""
    # Arrow's own allocator keeps the memory of every table that a request has filtered.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    import uvicorn

    from limner_plugin.dashboard.app import create_app

    token = secrets.token_urlsafe(18)
    app = create_app(runs, group_size, groups_per_step, token)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SetupError(f"cannot listen on port {port} ({error.strerror}); choose another with --port") from None
    with listener:
        # Accepted connections inherit this. Without it every small reply waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        print(
            f"Open http://127.0.0.1:{port}/{token}/\nFrom another machine, first: ssh -L {port}:127.0.0.1:{port} HOST",
            flush=True,
        )
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])
