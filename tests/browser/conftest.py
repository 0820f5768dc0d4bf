"""Fixtures for tests in a real browser: `app` is a fresh tab on the session's one server."""

import shutil

import pytest

from tests.browser.driver import App, serve


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("there is no Chromium or Chrome on PATH")
    playwright.expect.set_options(timeout=App.TIMEOUT)
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(
            executable_path=program,
            args=["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
        )
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """`visit(server, dark=False)` opens a browser that shares no cookies with any other."""
    contexts = []

    def new_visitor(server, dark=False):
        context = browser.new_context(
            viewport={"width": 1280, "height": 720}, color_scheme="dark" if dark else "light"
        )
        contexts.append(context)
        return App(context.new_page(), server)

    yield new_visitor
    for context in contexts:
        context.close()


@pytest.fixture
def app(visit, server):
    return visit(server)
