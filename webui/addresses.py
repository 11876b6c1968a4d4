"""A page's whole state is in its address: filters, the page number, and what is open or being edited."""

from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import request, url_for

from core.scopes import OWNER

Row = TypeVar("Row")
PAGE_SIZE = 25
# Of a conversation or a file, which are read on and on.
LONG_PAGE_SIZE = 100
_LAST_PAGE = 10**6


def here(**changes: object) -> str:
    """The address that the browser shows, with some arguments changed. None removes one."""
    shown = request.headers.get("HX-Current-URL", "/") if request.method == "POST" else request.url
    address = urlsplit(shown)
    arguments = dict[str, object](parse_qsl(address.query)) | changes
    query = urlencode({name: value for name, value in arguments.items() if value is not None})
    return f"{address.path}?{query}" if query else address.path


def given(*names: str) -> dict[str, str]:
    """Those of these arguments that the address sets."""
    return {name: value for name in names if (value := request.args.get(name, "").strip())}


def kept_arguments(*dropped: str) -> dict[str, str]:
    """The address's arguments for a form that leads to another page of the same list."""
    passing = ("open", "amend", "edit", *dropped)
    return {name: value for name, value in request.args.items() if name not in passing}


def thread_address(scope: str, thread: str, message: str | None = None, day: str | None = None) -> str:
    """Where a conversation is read. A chat is one conversation, whatever its threads."""
    if scope == OWNER:
        return url_for("threads.thread", id=thread, message=message, day=day)
    return url_for("chats.chat", id=scope, tab="messages", message=message, day=day)


def page_number() -> int:
    return min(max(request.args.get("page", 1, type=int), 1), _LAST_PAGE)


def paging() -> dict[str, int]:
    """The `limit` and `offset` of the page that was asked for."""
    return {"limit": PAGE_SIZE, "offset": (page_number() - 1) * PAGE_SIZE}


def page_of(rows: Sequence[Row]) -> Sequence[Row]:
    """The page that was asked for, of a list that an operation gives whole."""
    return rows[(page_number() - 1) * PAGE_SIZE : page_number() * PAGE_SIZE]
