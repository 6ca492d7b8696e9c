import os
import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from picsom.web import create_app
from serving import served

PATIENCE_MS = 60_000
"""The first round of a test run may wait for the kernels to compile."""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Playwright turns off a cache that users' browsers have.
        yield playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=["--disable-back-forward-cache"]
        )


def is_error(line):
    """A cover that is on its way when its keyword goes is rightly refused."""
    is_late_cover = "keywords/cover" in line.location["url"] and re.search("status of 40[49]", line.text)
    return line.type == "error" and not is_late_cover


@pytest.fixture
def errors():
    """The console's errors. A test that provokes some must take them out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def visit(browser, errors):
    """Serve an app and open a page on it. An error in the console, or a request elsewhere, fails the test."""

    def visit(app, below="", **options):
        address = stack.enter_context(served(app)) + below
        context = browser.new_context(base_url=address, **options)
        stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda line: is_error(line) and errors.append((line.text, line.location)))
        context.on("weberror", lambda event: errors.append(event.error.stack))
        context.on("request", lambda sent: sent.url.startswith(address) or errors.append(sent.url))
        return context.new_page()

    with ExitStack() as stack:
        yield visit


@pytest.fixture
def page(library, visit):
    return visit(create_app(library))


@pytest.fixture
def having(library):
    """The ids of the images that have a keyword."""
    return lambda keyword: {image.id for image in library.images.listing().items if keyword in image.keywords}


@pytest.fixture
def query(library):
    """The id of a query that starts from a red thing."""
    return library.queries.start([library.example("grass/red-0.png")]).query
