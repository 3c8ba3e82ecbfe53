import pytest
from playwright.sync_api import expect, sync_playwright

from limner.browser.chromium import FLAGS, find_chromium
from support.view import PATIENCE_MS


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=list(FLAGS))
    expect.set_options(timeout=None)


@pytest.fixture
def page(browser, url):
    """Any script error, or any request that leaves the viewer, fails the test."""
    with browser.new_context(viewport={"width": 1400, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        yield page
        assert faults == []
