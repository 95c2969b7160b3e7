import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.pages import CUTTABLE_SOCKET, LabPage
from tests.stack import ROOT, Stack

expect.set_options(timeout=30_000)


# Not for the session: Playwright runs an event loop that Django and asyncio tests would trip over.
@pytest.fixture(scope="package")
def browser():
    assert (ROOT / "classroom/static/app/lab.js").exists(), "run `npm run build` in frontend/"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visitor(browser):
    """Opens a URL as a new person. A script error or a breach of the CSP fails the test."""
    contexts, errors = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def visit(url, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        context.on("weberror", lambda error: errors.append(error.error.stack))
        context.on("console", note)
        context.add_init_script(CUTTABLE_SOCKET)
        contexts.append(context)
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    with Stack("embedded", tmp_path_factory.mktemp("demo"), demo=True) as stack:
        yield stack


@pytest.fixture
def open_lab(demo, visitor):
    """Opens the demo student's lab, as it was at the start, with these browser options."""

    def open_with(**options):
        lab = LabPage(visitor(demo.links["scheduling"], **options))
        lab.button("Close the tour").click()
        lab.reset()
        return lab

    return open_with


@pytest.fixture
def lab(open_lab):
    return open_lab()
