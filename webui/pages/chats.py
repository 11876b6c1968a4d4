"""Chats: each one's files, messages and assistants, and what the loop rules stopped."""

from collections.abc import Sequence

from flask import Blueprint, Response, render_template, request, url_for

from core.errors import UserError
from core.operations.registry import Result
from core.views.chat_lines import text_of, time_of
from webui.addresses import LONG_PAGE_SIZE, PAGE_SIZE, given, here, page_number, page_of, paging
from webui.current import call, library
from webui.current import translate as _
from webui.forms import edited, seen_version, typed, unless_changed, words_in
from webui.pages.items import erased
from webui.pages.threads import transcript
from webui.replies import done, removed, saved

blueprint = Blueprint("chats", __name__, url_prefix="/chats")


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
    shown = call("chat_outline", id=request.args.get("id"))
    tab = request.args.get("tab", "context.md")
    file = _file(shown["scope"], tab) if tab in shown["files"] else None
    parts: Result = {"chat": shown, "tab": tab, "file": file}
    if file:
        parts |= _page_of_file(file["text"])
    elif tab == "messages":
        parts["transcript"] = transcript(shown["scope"])
    elif tab == "stopped":
        parts |= call("chat_stopped", scope=shown["scope"], **paging())
    return render_template("chats/chat.html", **parts)


@blueprint.post("/file")
def edit_file() -> Response:
    def save() -> Response:
        file = call("chat_file_update", id=typed("id"), file=typed("file"), text=typed("text"), version=seen_version())
        return saved(file["version"] != seen_version(), go_to=here(edit=None))

    def current() -> tuple[str, str] | None:
        file = _file(typed("id"), typed("file"))
        return (file["text"], file["version"]) if file else None

    return unless_changed(save, current)


@blueprint.post("/describe")
def describe() -> Response:
    changes, present = edited("name", "relationship"), call("chat_outline", id=typed("id"))
    if any(present[name] != typed(f"was_{name}") for name in changes):
        raise _changed_meanwhile()
    call("chat_update", id=typed("id"), **changes)
    return saved(bool(changes))


@blueprint.post("/assistant")
def edit_assistant() -> Response:
    assistant = {"name": typed("name"), "id": typed("number"), "owner": typed("owner")}
    edited_one = assistant | {"topics": words_in(typed("topics")), "mine": "mine" in request.form}
    before, after = _replace_assistant([edited_one])
    return saved(before != after["assistants"], go_to=here(edit=None))


@blueprint.post("/assistant/remove")
def remove_assistant() -> Response:
    return removed(_replace_assistant([])[1])


@blueprint.post("/exclude")
def exclude() -> Response:
    excluded = call("chat_exclude", id=typed("id"), excluded=typed("excluded"))["excluded"]
    return done(_("Nothing more of this chat will be kept." if excluded else "This chat is being kept again."))


@blueprint.post("/erase")
def erase() -> Response:
    return erased(call("chat_erase", id=typed("id")), _("The chat is erased."), url_for(".page"))


def _file(chat: str, name: str) -> Result | None:
    return next((file for file in call("chat_view", id=chat)["files"] if file["file"] == name), None)


def _page_of_file(text: str) -> Result:
    """The lines in the file's own order, each with its local time. A log opens at its end, where the news is."""
    lines = [line for line in text.splitlines() if line.strip()]
    last = max(len(lines) - 1, 0) // LONG_PAGE_SIZE + 1
    is_log = bool(lines) and time_of(lines[-1]) is not None
    page = last if is_log and "page" not in request.args else min(page_number(), last)
    shown = [(time_of(line), line) for line in lines[(page - 1) * LONG_PAGE_SIZE : page * LONG_PAGE_SIZE]]
    timed = [(library().clock.iso(time), text_of(line)) if time else (None, line) for time, line in shown]
    return {"lines": timed, "total": len(lines), "page": page, "size": LONG_PAGE_SIZE}


def _replace_assistant(replacement: Sequence[object]) -> tuple[list[Result], Result]:
    """Replace the assistant at `place`, which for a new one is the list's end. Return the old list and the chat."""
    assistants, place = call("chat_outline", id=typed("id"))["assistants"], request.form.get("place", 0, type=int)
    if repr(assistants) != seen_version():
        raise _changed_meanwhile()
    changed = [*assistants[:place], *replacement, *assistants[place + 1 :]]
    return assistants, call("chat_update", id=typed("id"), assistants=changed)


def _changed_meanwhile() -> UserError:
    return UserError("This changed while you were editing it.", "Reload the page, then redo the edit.")
