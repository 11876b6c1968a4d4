"""The web UI on a real server, and a real browser to look at it."""

import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from waitress.server import create_server

from core.facts.records import get_fact
from core.facts.revisions import revise
from core.views.sync import updating
from webui.app import create_app
from webui.guard import Guard

NO_BACKGROUND_NETWORKING = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
GROUP = "whatsapp:120363000000000042@g.us"
_CHAT = f"/chats/chat?id={GROUP}"
# Every page, as it can be reached with the demo's data.
PAGES = {
    "today": "/",
    "search": "/search?query=乌龙茶",
    "agent": "/search/agent?prompt=我对什么过敏",
    "fragments": "/fragments",
    "new-fragment": "/fragments?edit=new&state=outdated",
    "temperature": "/fragments/temperature?query=tea",
    "charts": "/fragments/charts",
    "compaction": "/fragments/compaction",
    "compaction-preview": "/fragments/compaction?mode=aggressive&unused_days=7",
    "synonyms": "/synonyms?matches=乌龙茶",
    "hot": "/hot",
    "notes": "/hot/notes",
    "archives": "/hot/archives",
    "history": "/hot/history",
    "about": "/about",
    "projects": "/projects",
    "project": "/projects/project?project=willow-shop",
    "sessions": "/projects/project?project=willow-shop&tab=sessions",
    "timeline": "/threads",
    "thread": "/threads/thread?id=planning",
    "chats": "/chats",
    "chat": _CHAT,
    "chat-messages": f"{_CHAT}&tab=messages",
    "chat-assistants": f"{_CHAT}&tab=assistants&edit=new",
    "chat-manage": f"{_CHAT}&tab=manage",
    "stopped": "/chats/stopped",
    "import": "/chats/import",
    "unsure": "/fragments?state=unsure",
    "activity": "/activity",
    "connect": "/welcome?host=openclaw&how=read",
    "settings": "/settings",
    "data": "/settings/data",
}


def set_fields(library, id, why, **fields):
    """Put a fact in a state that would otherwise take the judge."""
    with updating(library), library.db.write():
        revise(library, get_fact(library, id), why, **fields)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=NO_BACKGROUND_NETWORKING)


class Login:
    """Stands in for the desktop's start-at-login entry."""

    enabled = False

    def is_enabled(self):
        return self.enabled

    def enable(self):
        self.enabled = True

    def disable(self):
        self.enabled = False


class Site:
    def __init__(self, library, port=0):
        self.guard, self.login, self.quit = Guard(), Login(), threading.Event()
        app = create_app(library, self.guard, self.quit.set, self.login)
        self._client = app.test_client()
        self._sockets = {}
        self._server = create_server(app, self._sockets, host="127.0.0.1", port=port, threads=3)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self.port = self._server.effective_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._server.task_dispatcher.shutdown(timeout=60)
        # The server's own thread closes the sockets, and ends when none is left.
        self._server.trigger.pull_trigger(lambda: self._server.asyncore.close_all(self._sockets))
        self._thread.join(60)

    def get(self, address):
        """Draw a page in this thread, without a browser."""
        headers = {"Authorization": f"Bearer {self.guard.token}", "Referer": self.url}
        return self._client.get(address, base_url=self.url, headers=headers)

    def sign_in(self, browser, **options):
        context = browser.new_context(base_url=self.url, reduced_motion="reduce", **options)
        context.request.get(self.guard.new_link(self.port), max_redirects=0)
        return context
