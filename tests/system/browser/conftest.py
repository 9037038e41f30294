"""Chromium, signed in to a real server. Every test also checks that its pages stay on that server."""

import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import program
from tests.stack import PATIENCE, first_start

PASSWORD = "correct horse battery"
expect.set_options(timeout=1000 * PATIENCE)

stack = pytest.fixture(first_start, scope="package")


@pytest.fixture(scope="module")
def chromium():
    """For one module only: Playwright's event loop makes Django refuse queries for as long as it runs."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), timeout=1000 * PATIENCE)


@pytest.fixture
def sign_in(chromium, stack):
    """A function that makes an account, and returns a page on which it is signed in."""
    contexts, problems = [], []

    def watch_request(request):
        if not request.url.startswith((stack.url, "data:", "blob:")):
            problems.append(f"Asked another host for {request.url}")

    def watch_console(line):
        # htmx logs these two when a request takes the place of one that the server has not yet answered.
        if (
            line.text.startswith("htmx:sendAbort")
            and problems
            and problems[-1].startswith("htmx:afterRequest")
        ):
            problems.pop()
        elif line.type == "error":
            problems.append(line.text)

    def new_page(name=None):
        name = name or f"user-{uuid.uuid4().hex[:8]}"
        stack.add_user(name, PASSWORD)
        context = chromium.new_context(base_url=stack.url, viewport={"width": 1280, "height": 800})
        contexts.append(context)
        context.set_default_timeout(1000 * PATIENCE)
        context.on("request", watch_request)
        context.on("weberror", lambda event: problems.append(str(event.error)))
        context.on("console", watch_console)
        page = context.new_page()
        page.goto("/")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", name="Jobs", exact=True)).to_be_visible()
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert problems == [], stack.server.output


@pytest.fixture
def page(sign_in):
    return sign_in()
