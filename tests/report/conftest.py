import os
import shutil
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import sync_playwright

from avbench_async.report import write_reports
from avbench_async.report.viewer import server, watch


@pytest.fixture(scope="module")
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(chromium):
    """A browser tab. The test fails if its page logs, throws or fetches from another place."""
    context, noise = chromium.new_context(), []
    page = context.new_page()

    def check(sent):
        if not sent.url.startswith(page.own):
            noise.append(sent.url)

    context.on("console", lambda message: noise.append(message.text))
    context.on("weberror", lambda error: noise.append(error.error))
    context.on("request", check)
    page.noise = noise
    yield page
    context.close()
    assert noise == []


@pytest.fixture
def visit(tab):
    """Writes a run's reports, and opens report.html."""

    def visit(folder, fragment=""):
        write_reports(folder)
        tab.own = (folder / "report.html").as_uri()
        tab.goto(tab.own + fragment)
        return tab

    return visit


@pytest.fixture
def view(monkeypatch):
    """Starts the viewer on a folder, in a thread of this process, and returns its address."""
    monkeypatch.setattr(watch, "_SHORTEST_REST_S", 0.02)
    monkeypatch.setattr(watch, "_REST", 0)
    monkeypatch.setattr(server, "_LONGEST_WAIT_S", 200)
    with start_blocking_portal() as portal, ExitStack() as servers:
        yield lambda folder: servers.enter_context(
            portal.wrap_async_context_manager(server.serving(folder, 0))
        )
