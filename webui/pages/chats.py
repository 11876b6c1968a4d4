"""Chats: each one's files, messages and assistants, and what the loop rules stopped."""

import re
from collections.abc import Sequence

from flask import Blueprint, Response, render_template, request, url_for

from core.errors import UserError
from core.operations.registry import Result
from webui.addresses import PAGE_SIZE, given, here, page_number, page_of, paging
from webui.current import call
from webui.current import translate as _
from webui.forms import edited, seen_version, typed, unless_changed, words_in
from webui.pages.items import erased
from webui.replies import done

blueprint = Blueprint("chats", __name__, url_prefix="/chats")
_STAMP = re.compile(r"\[(\d{4}-\d\d-\d\d \d\d:\d\d)\] ")


@blueprint.get("")
def page() -> str:
    if asked := given("query"):
        reached = page_number() * PAGE_SIZE
        found = call("chat_search", **asked, limit=reached + 1)["results"]
        return render_template("chats/list.html", results=page_of(found), more=len(found) > reached)
    return render_template("chats/list.html", results=None, **call("chat_list", **paging()))


@blueprint.get("/stopped")
def stopped() -> str:
    return render_template("chats/stopped.html", **call("chat_stopped", **paging()))


@blueprint.get("/import")
def bring_in() -> str:
    return render_template("chats/import.html")


@blueprint.get("/chat")
def chat() -> str:
    shown = call("chat_view", id=request.args.get("id"))
    tab = request.args.get("tab", "context.md")
    file = _file(shown, tab)
    parts: Result = {"chat": shown, "tab": tab, "file": file}
    if file:
        lines = [line for line in reversed(file["text"].splitlines()) if line.strip()]
        parts |= {"lines": [_stamp_and_text(line) for line in page_of(lines)], "total": len(lines)}
    elif tab == "messages":
        parts |= call("messages", scope=shown["scope"], **paging())
    elif tab == "stopped":
        parts |= call("chat_stopped", scope=shown["scope"], **paging())
    return render_template("chats/chat.html", **parts)


@blueprint.post("/file")
def edit_file() -> Response:
    def save() -> Response:
        call("chat_file_update", id=typed("id"), file=typed("file"), text=typed("text"), version=seen_version())
        return done(_("Saved."), go_to=here(edit=None))

    def current() -> tuple[str, str] | None:
        file = _file(call("chat_view", id=typed("id")), typed("file"))
        return (file["text"], file["version"]) if file else None

    return unless_changed(save, current)


@blueprint.post("/describe")
def describe() -> Response:
    changes, present = edited("name", "relationship"), call("chat_view", id=typed("id"))
    if any(present[name] != typed(f"was_{name}") for name in changes):
        raise _changed_meanwhile()
    call("chat_update", id=typed("id"), **changes)
    return done(_("Saved."))


@blueprint.post("/assistant")
def edit_assistant() -> Response:
    assistant = {"name": typed("name"), "id": typed("number"), "owner": typed("owner")}
    return _replace_assistant([assistant | {"topics": words_in(typed("topics")), "mine": "mine" in request.form}])


@blueprint.post("/assistant/remove")
def remove_assistant() -> Response:
    return _replace_assistant([])


@blueprint.post("/exclude")
def exclude() -> Response:
    excluded = call("chat_exclude", id=typed("id"), excluded=typed("excluded"))["excluded"]
    return done(_("Nothing more of this chat will be kept." if excluded else "This chat is being kept again."))


@blueprint.post("/erase")
def erase() -> Response:
    return erased(call("chat_erase", id=typed("id")), _("The chat is erased."), url_for(".page"))


def _file(shown: Result, name: str) -> Result | None:
    return next((file for file in shown["files"] if file["file"] == name), None)


def _stamp_and_text(line: str) -> tuple[str, str]:
    stamp = _STAMP.match(line)
    return (stamp[1], line[stamp.end() :]) if stamp else ("", line)


def _replace_assistant(replacement: Sequence[object]) -> Response:
    """Replace the assistant at `place` in the list, which is its end for a new one."""
    assistants, place = call("chat_view", id=typed("id"))["assistants"], request.form.get("place", 0, type=int)
    if repr(assistants) != seen_version():
        raise _changed_meanwhile()
    call("chat_update", id=typed("id"), assistants=[*assistants[:place], *replacement, *assistants[place + 1 :]])
    return done(_("Saved."), go_to=here(edit=None))


def _changed_meanwhile() -> UserError:
    return UserError("This changed while you were editing it.", "Reload the page, then redo the edit.")
