import tempfile

import pytest

from limner.browser.chromium import RENDER_FLAGS, find_chromium
from limner.browser.drivers import launch_over_pipe
from limner.core.scorer import wait

SURROUNDINGS = """() => [
  Intl.DateTimeFormat().resolvedOptions(), navigator.language, innerWidth, screen.height, devicePixelRatio,
  document.hasFocus(), document.visibilityState, location.href, document.title,
]"""


async def visit():
    browser = await launch_over_pipe(find_chromium(), [*RENDER_FLAGS, "--no-sandbox"])
    try:
        tab = await browser.open("<title>ours</title>")
        with pytest.raises(Exception, match="TypeError: on purpose"):
            await tab.call("async () => { throw new TypeError('on purpose'); }", None)
        odd = {"text": "\0\ud800\u2028\U0001f441", "list": [None, True, 1.5, 2**32 - 1]}
        assert await tab.call("(value) => value", odd) == odd
        return await tab.call(SURROUNDINGS, None)
    finally:
        await browser.close()


def test_a_page_sees_nothing_of_the_machine_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setenv("LANG", "de_DE.UTF-8")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen = wait(visit())
    assert not list(tmp_path.iterdir())
    assert (seen[0]["timeZone"], seen[0]["locale"], seen[-1]) == ("UTC", "en-US", "ours")
