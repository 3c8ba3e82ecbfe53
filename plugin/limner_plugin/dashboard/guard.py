"""Refuses other users and other web pages, and sets the headers that keep model output from running in the viewer."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
MAX_BODY = 1 << 20

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        """The token is in the path and not in a cookie, which a browser would send to every port of this machine."""
        self._app, self._prefix = app, f"/{token}/".replace("//", "/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None
        if scope["type"] == "http":
            refusal = _refusal(scope["method"], Headers(scope=scope))
            if not secrets.compare_digest(scope["path"][: len(self._prefix)].encode(), self._prefix.encode()):
                refusal = PlainTextResponse("Open the whole address that `limner view` printed.", 403)
            scope = {**scope, "root_path": self._prefix[:-1]}
        await (refusal or self._app)(scope, receive, send_with_headers)


def _refusal(method: str, headers: Headers) -> PlainTextResponse | None:
    # A page whose own name was made to resolve to this machine (DNS rebinding) still sends that name. Any port is
    # allowed, because a tunnel may change it.
    host = headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    if host not in LOOPBACK and not (name in LOOPBACK and port.isdigit()):
        return PlainTextResponse("Open this page as localhost or 127.0.0.1, through a tunnel if need be.", 403)
    if method in ("GET", "HEAD"):
        return None
    if headers.get("origin") != f"http://{host}":
        return PlainTextResponse("Only the viewer's own page may write.", 403)
    length = headers.get("content-length", "")
    if not length.isdigit() or int(length) > MAX_BODY:
        return PlainTextResponse(f"The body must state its length, of at most {MAX_BODY:,} bytes.", 413)
    return None
