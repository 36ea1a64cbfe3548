import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import PHONE, PROJECTOR, launch

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Each page is a visitor of its own. A script error or an outside request fails the test."""
    contexts, faults = [], []

    def new_page(phone=False, **options):
        contexts.append(
            context := browser.new_context(**(PHONE if phone else PROJECTOR), **options)
        )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        local = ("http://127.0.0.1:", "http://localhost:", "blob:", "data:")
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
