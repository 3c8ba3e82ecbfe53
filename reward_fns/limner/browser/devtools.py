"""One Chromium, and the DevTools protocol over its pipe: JSON messages, each ended by a zero byte."""

import asyncio
import contextlib
import itertools
import json
import os
import shutil
import signal
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE
from typing import Any, Self

from limner.browser.confinement import browser_user, environment, new_profile

MAX_MESSAGE_BYTES = 2**28
LOG_TAIL_BYTES = 2000

# Chromium reads descriptor 3 and writes descriptor 4, and exits when they close. The shell outlives it, so the profile
# is deleted even if this process was killed.
_SHELL = '"$@" 3<&0 4>&1 </dev/null >&2; rm -rf "$0"'


class DevTools:
    def __init__(self, process: asyncio.subprocess.Process, profile: Path) -> None:
        self._process, self._profile = process, profile
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[str | None, asyncio.Future[dict[str, Any]]]] = {}
        self._crashed: set[str] = set()
        self._log = b""
        self._reading = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, command: Sequence[str]) -> Self:
        profile, user = new_profile(), browser_user()
        arguments = ["-c", _SHELL, str(profile), *command, "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        process = await asyncio.create_subprocess_exec(
            "/bin/sh",
            *arguments,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=MAX_MESSAGE_BYTES,
            start_new_session=True,  # So it does not get the terminal's Ctrl-C.
            env=environment(profile),
            cwd="/",
            user=user,
            group=user,
            extra_groups=[] if user else None,
        )
        return cls(process, profile)

    async def send(self, method: str, session: str | None = None, /, **parameters: object) -> dict[str, Any]:
        """The result of a command to the browser, or to a tab's session. Raises ConnectionError or RuntimeError."""
        if self._reading.done():
            raise self._exited()
        if session in self._crashed:
            raise RuntimeError("the tab crashed")
        number, answer = next(self._ids), asyncio.get_running_loop().create_future()
        message = {"id": number, "method": method, "params": parameters} | ({"sessionId": session} if session else {})
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._waiting[number] = session, answer
        try:
            reply = await answer
        finally:
            del self._waiting[number]
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']['message']}")
        result: dict[str, Any] = reply["result"]
        return result

    async def close(self) -> None:
        self._kill()
        try:
            await self._reading
            await self._process.wait()
        finally:
            shutil.rmtree(self._profile, ignore_errors=True)

    async def _read(self) -> None:
        assert self._process.stdout
        log = asyncio.create_task(self._keep_log())
        try:
            with contextlib.suppress(EOFError, OSError, ValueError, asyncio.LimitOverrunError):
                while True:
                    self._receive(json.loads((await self._process.stdout.readuntil(b"\0"))[:-1]))
            self._kill()
            await asyncio.wait([log], timeout=1)
        finally:
            log.cancel()
            self._fail(self._exited())

    def _receive(self, message: dict[str, Any]) -> None:
        if waiting := self._waiting.get(message.get("id", 0)):
            if not waiting[1].done():
                waiting[1].set_result(message)
        elif message.get("method") == "Inspector.targetCrashed":
            self._crashed.add(message["sessionId"])
            self._fail(RuntimeError("the tab crashed"), message["sessionId"])

    def _fail(self, error: Exception, only_session: str | None = None) -> None:
        for session, answer in self._waiting.values():
            if only_session in (None, session) and not answer.done():
                answer.set_exception(error)

    async def _keep_log(self) -> None:
        assert self._process.stderr
        while text := await self._process.stderr.read(2**16):
            self._log = (self._log + text)[-LOG_TAIL_BYTES:]

    def _exited(self) -> ConnectionError:
        last_line = self._log.decode(errors="replace").strip().rpartition("\n")[2]
        return ConnectionError(f"the browser exited: {last_line}" if last_line else "the browser exited")

    def _kill(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
