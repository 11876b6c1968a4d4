"""One Chromium for all the tests here; each test gets its own site and tab."""

import os
import re
import shutil
import subprocess
import tarfile

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.support import cache_folder, require
from tests.webui.site import Site, chromium

AXE_VERSION = "4.14.1"
# Limits only stop a hang.
PATIENCE_MILLISECONDS = int(os.environ.get("MEMTRAY_TEST_PATIENCE", 90)) * 1000
# What htmx logs when a tab is left in the middle of a poll. A request that really fails is logged by the browser.
LEFT_MID_REQUEST = ("htmx:afterRequest", "htmx:sendAbort", "htmx:sendError")
# A toast that timed out would fail a test on a slow machine.
NO_LONG_TIMERS = (
    "{ const start = setTimeout; window.setTimeout = (act, wait) => (wait > 5000 ? 0 : start(act, wait)); }"
)


class Tab:
    """A browser tab, driven by what a person sees in it."""

    def __init__(self, page):
        self.page, self.errors = page, []
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.add_init_script(NO_LONG_TIMERS)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note)
        self.main, self.drawer, self.toast = map(page.locator, ("#page", ".drawer", "#toast"))
        self.review = page.locator("#review")

    def _note(self, message):
        if message.type == "error" and not message.text.startswith(LEFT_MID_REQUEST):
            self.errors.append(f"{self.page.url}: {message.text}")

    def visit(self, address):
        self.page.goto(address, referer=self.page.url if self.page.url.startswith("http") else None)

    def settle(self):
        expect(self.page.locator(".htmx-request")).to_have_count(0)

    def press(self, name, inside=None):
        """Click the button or link with this name."""
        within = inside or self.main
        within.get_by_role("button", name=name, exact=True).or_(
            within.get_by_role("link", name=name, exact=True)
        ).click()
        self.page.wait_for_load_state()
        self.settle()

    def double_click(self, name, inside):
        """With the second click coming after the page has been redrawn, as it does on a quick machine."""
        box = inside.get_by_role("button", name=name, exact=True).bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            expect(self.toast).not_to_be_empty()
            self.settle()

    def field(self, label):
        return self.main.get_by_label(re.compile(f"^{re.escape(label)}"))

    def row(self, text):
        return self.main.locator("li.item", has_text=text)

    def confirm(self):
        self.page.locator("dialog[open] .primary").click()

    def reports(self, text):
        expect(self.toast).to_contain_text(text)
        self.settle()

    def shows(self, text):
        expect(self.main).to_contain_text(text)
        self.settle()

    def lacks(self, text):
        expect(self.main).not_to_contain_text(text)
        self.settle()


@pytest.fixture(scope="package")
def browser():
    """Closed after this folder's tests, as Playwright's event loop would get in the way of others."""
    require("chromium")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def site(library):
    with Site(library) as running:
        yield running


@pytest.fixture
def tab(site, browser):
    """Fails the test if the page logs an error, or asks anything of another site."""
    context, requests = site.sign_in(browser), []
    context.on("request", lambda request: requests.append(request.url))
    opened = Tab(context.new_page())
    yield opened
    context.close()
    assert not opened.errors
    assert not [url for url in requests if not url.startswith((site.url, "data:"))]


@pytest.fixture(scope="session")
def axe():
    """The source of axe-core, fetched once."""
    packed = cache_folder() / f"axe-core-{AXE_VERSION}.tgz"
    with FileLock(cache_folder() / "axe.lock"):
        if not packed.exists():
            require("npm")
            command = [shutil.which("npm"), "pack", f"axe-core@{AXE_VERSION}"]
            subprocess.run(command, cwd=cache_folder(), check=True, capture_output=True)
    with tarfile.open(packed) as archive:
        return archive.extractfile("package/axe.min.js").read().decode()
