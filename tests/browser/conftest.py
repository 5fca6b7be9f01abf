import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes import serving


@pytest.fixture(scope="package")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)  # The default of 5 seconds fails a correct page on a busy machine.
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="package")
def demo(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("demo"), "--demo") as server:
        yield server


@pytest.fixture
def page(browser):
    """Fails its test on a console error, and on a request to any other host, which is never sent.

    A test with a server of its own closes the page first, or a file that is still loading gives such an error.
    """
    faults = []

    def outside(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), outside)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert faults == []
