"""The system's Firefox, driven over WebDriver BiDi. It reaches nothing but files and its driver."""

import base64
import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import asynccontextmanager

import aiohttp
from PIL import Image


def _preferences(closed_port):
    """No name is looked up, and every request goes to a proxy that refuses it."""
    proxy = {"type": 1, "failover_direct": False, "allow_bypass": False, "allow_hijacking_localhost": True}
    for scheme in "http", "ssl", "socks":
        proxy |= {scheme: "127.0.0.1", f"{scheme}_port": closed_port}
    return {f"network.proxy.{name}": value for name, value in proxy.items()} | {
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "datareporting.healthreport.uploadEnabled": False,
        "webgl.force-enabled": True,  # It would refuse Mesa's software renderer.
    }


class Tab:
    def __init__(self, connection):
        self._connection, self._sent, self.id = connection, 0, None

    async def call(self, method, **params):
        self._sent += 1
        await self._connection.send_json({"id": self._sent, "method": method, "params": params})
        while (reply := await self._connection.receive_json()).get("id") != self._sent:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, file):
        await self.call("browsingContext.navigate", context=self.id, url=file.as_uri(), wait="complete")

    async def evaluate(self, expression):
        """The value, once any promise has settled."""
        script = f"(async () => JSON.stringify(await ({expression})))()"
        reply = await self.call("script.evaluate", expression=script, target={"context": self.id}, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"].get("value", "null"))

    async def screenshot(self):
        shot = await self.call("browsingContext.captureScreenshot", context=self.id)
        return Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")


@asynccontextmanager
async def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "run `make firefox`"
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))  # It never listens.
        profile.mkdir()
        preferences = _preferences(proxy.getsockname()[1]).items()
        (profile / "user.js").write_text("".join(f"user_pref({json.dumps(each)[1:-1]});\n" for each in preferences))
        # Headless, it has no WebGL.
        command = ["xvfb-run", "-a", program, "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        env = os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, env=env, start_new_session=True, **output) as process:
            try:
                address = next(found[0] for line in process.stdout if (found := re.search(r"ws://\S+", line)))
                async with aiohttp.ClientSession() as http, http.ws_connect(f"{address}/session") as connection:
                    tab = Tab(connection)
                    await tab.call("session.new", capabilities={})
                    tab.id = (await tab.call("browsingContext.create", type="tab"))["context"]
                    yield tab
            finally:
                os.killpg(process.pid, signal.SIGTERM)
