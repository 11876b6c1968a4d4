"""Today: what is being followed, what was just kept, and what needs attention."""

from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from assets import FOLDER
from core.scopes import EVERY_SCOPE
from webui.current import call, library
from webui.current import translate as _
from webui.heat_map import days_shown, lay_out
from webui.replies import done
from webui.wording import amount

blueprint = Blueprint("today", __name__)
_THREADS_SHOWN = 30
_QUIET_THREADS_SHOWN = 3
_FRAGMENTS_SHOWN = 8
_UNSURE_SHOWN = 3


@blueprint.get("/")
def page() -> ResponseReturnValue:
    status, today = call("status", limit=_THREADS_SHOWN), library().clock.today()
    kept = call("fragment_list", scope=EVERY_SCOPE, sort="kept", limit=_FRAGMENTS_SHOWN)["fragments"]
    unsure = call("fragment_list", scope=EVERY_SCOPE, state="unsure", sort="kept", limit=_UNSURE_SHOWN)
    connected = any(host["connected"] for host in status["hosts"])
    unused = not (kept or unsure["total"] or status["threads"] or status["problems"] or connected)
    # Only on arrival from the tray: a click on Today, which has a referrer, always shows Today.
    if unused and not request.referrer:
        return redirect(url_for("connect.page"))
    # A thread with nothing unsaved has no progress to show, so it is listed only while it is among the latest.
    threads = [each for n, each in enumerate(status["threads"]) if each["unsaved"] or n < _QUIET_THREADS_SHOWN]
    heat = lay_out(call("calendar", days=days_shown(today))["days"])
    news = {"kept": kept, "unsure": unsure, "requests": call("forget_requests")["requests"]}
    return render_template("today.html", status=status, threads=threads, heat=heat, today=str(today), **news)


@blueprint.get("/logo.png")
def logo() -> Response:
    return send_file(FOLDER / "icons" / "memtray.png", max_age=86_400)


@blueprint.post("/save")
def save() -> Response:
    saved = call("save", thread=request.form.get("thread"))
    if not saved["messages"]:
        return done(_("Everything is saved already."))
    counts = {things: amount(saved[things], things) for things in ("messages", "fragments")}
    return done(_("Saved {messages}, and kept {fragments}.", **counts))


@blueprint.post("/dismiss")
def dismiss() -> Response:
    call("forget_request_dismiss", seq=request.form.get("seq"))
    return done(_("Dismissed. What is in the trash stays there."))


@blueprint.post("/take-back")
def take_back() -> Response:
    call("forget_request_undo", seq=request.form.get("seq"))
    return done(_("It is being remembered again."))


@blueprint.post("/pause")
def pause() -> Response:
    paused = call("pause", paused=request.form["paused"])["paused"]
    return done(_("Capture is paused." if paused else "Capture is on again."))


@blueprint.post("/maintain")
def maintain() -> Response:
    archived = call("heartbeat", force=True)["archived"]
    return done(_("Maintenance is done, with {entries} archived.", entries=amount(archived, "entries")))
