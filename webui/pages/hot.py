"""Hot memory, the daily notes, the archives, and their git history."""

from flask import Blueprint, Response, render_template, request, url_for

from webui.addresses import given, here, paging
from webui.current import call
from webui.current import translate as _
from webui.forms import edited, seen_version, typed, unless_changed
from webui.replies import Undo, done, removed, saved
from webui.wording import amount

blueprint = Blueprint("hot", __name__, url_prefix="/hot")
_DIFF_LINES = 150


@blueprint.get("")
def page() -> str:
    return render_template("hot/block.html", block=call("hot_view"))


@blueprint.get("/notes")
def notes() -> str:
    listed = call("notes", **paging())
    newest = {"file": listed["notes"][0]["file"]} if listed["notes"] else {}
    asked = newest | given("file", "layer")
    return render_template("hot/notes.html", **listed, note=call("read", **asked) if "file" in asked else None)


@blueprint.get("/archives")
def archives() -> str:
    listed = call("archive_list")["archives"]
    newest = {name: listed[0][name] for name in ("kind", "month")} if listed else {}
    chosen = newest | given("kind", "month")
    archive = call("archive_view", **chosen, **paging()) if listed else None
    return render_template("hot/archives.html", archives=listed, chosen=chosen, archive=archive)


@blueprint.get("/history")
def history() -> str:
    listed = call("history", **paging())
    chosen = request.args.get("commit") or next((each["commit"] for each in listed["commits"]), None)
    diff = call("history_diff", commit=chosen)["diff"] if chosen else ""
    lines = diff.splitlines()
    shown = lines if "whole" in request.args else lines[:_DIFF_LINES]
    return render_template("hot/history.html", **listed, chosen=chosen, diff="\n".join(shown), cut=shown != lines)


@blueprint.post("/add")
def add() -> Response:
    is_new = call("hot_add", **{name: typed(name) for name in ("text", "kind", "importance")})["added"]
    return done(_("Saved." if is_new else "That is in hot memory already."), go_to=here(edit=None))


@blueprint.post("/edit")
def edit() -> Response:
    def save() -> Response:
        changes = edited("text", "kind", "importance")
        entry = call("hot_update", id=typed("id"), version=seen_version(), **changes)["entry"]
        return saved((entry["id"], entry["version"]) != (typed("id"), seen_version()), go_to=here(edit=None))

    def current() -> tuple[str, str] | None:
        entries = call("hot_view")["entries"]
        return next(((each["text"], each["version"]) for each in entries if each["id"] == typed("id")), None)

    return unless_changed(save, current)


@blueprint.post("/remove")
def remove() -> Response:
    return removed(call("hot_remove", id=typed("id"), version=seen_version()))


@blueprint.post("/pin")
def pin() -> Response:
    pinned = call("hot_pin", id=typed("id"), pinned=typed("pinned"))["entry"]["pinned"]
    return done(_("Pinned. It stays in hot memory." if pinned else "It is no longer pinned."))


@blueprint.post("/archive")
def archive() -> Response:
    entry = call("hot_archive", id=typed("id"), version=seen_version())["entry"]
    return done(_("Moved to the archives."), undo=Undo(url_for(".restore"), {"id": entry["id"]}))


@blueprint.post("/restore")
def restore() -> Response:
    call("archive_restore", id=typed("id"))
    return done(_("It is back in hot memory."))


@blueprint.post("/refresh")
def refresh() -> Response:
    return done(_("Took in {entries}.", entries=amount(call("hot_refresh")["added"], "entries")))


@blueprint.post("/revert")
def revert() -> Response:
    call("history_restore", commit=typed("commit"))
    return done(_("The earlier version is back."))
