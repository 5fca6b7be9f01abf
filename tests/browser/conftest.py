import shutil
from contextlib import ExitStack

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
def new_page(browser):
    """Opens a page with cookies of its own. A console error fails the test, as does a request to any other host.

    A test with a server of its own closes its pages first, or a file that is still loading gives such an error.
    """
    faults = []

    def refuse_outside(route):
        faults.append(route.request.url)
        route.abort()

    def note_error(message):
        if message.type == "error":
            faults.append(message.text)

    with ExitStack() as contexts:

        def open_page(**options):
            options.setdefault("viewport", {"width": 1280, "height": 900})
            context = contexts.enter_context(browser.new_context(**options))
            context.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse_outside)
            page = context.new_page()
            page.on("console", note_error)
            page.on("pageerror", faults.append)
            page.on("dialog", lambda dialog: dialog.accept())
            return page

        yield open_page
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
