"""Fragments: the list and its edits, the temperature slider, the charts and compaction."""

from flask import Blueprint, Response, render_template, request, url_for

from core.operations.registry import Result
from core.scopes import EVERY_SCOPE
from webui.addresses import given, here, paging
from webui.current import call
from webui.current import translate as _
from webui.forms import edited, project_in, seen_version, typed, unless_changed, words_in
from webui.pages.items import erased
from webui.replies import Undo, done, saved
from webui.wording import amount

blueprint = Blueprint("fragments", __name__, url_prefix="/fragments")


@blueprint.get("")
def page() -> str:
    filters = given("text", "layer", "category", "source", "scope")
    asked = {"scope": EVERY_SCOPE, "state": "active"} | filters | given("state", "sort")
    listed = call("fragment_list", **asked, **paging())
    return render_template("fragments/list.html", **listed, state=asked["state"], filters=filters)


@blueprint.get("/temperature")
def temperature() -> str:
    asked = {"temperature": "0.5"} | given("query", "temperature")
    results = call("fragment_preview", **asked, scope=EVERY_SCOPE)["results"] if "query" in asked else None
    return render_template("fragments/temperature.html", results=results, temperature=asked["temperature"])


@blueprint.get("/charts")
def charts() -> str:
    return render_template("fragments/charts.html", **call("fragment_charts", scope=EVERY_SCOPE))


@blueprint.get("/compaction")
def compaction() -> str:
    asked = {"mode": "auto", "unused_days": "30"} | given("mode", "unused_days")
    # Planning reads every fragment, so it waits until it is asked for.
    plan = call("memory_fragment_compact", **asked, scope=EVERY_SCOPE, dry_run=True) if given("mode") else {}
    return render_template("fragments/compaction.html", report=plan.get("report"), asked=asked)


@blueprint.post("/compact")
def compact() -> Response:
    asked = {name: typed(name) for name in ("mode", "unused_days")}
    count = call("memory_fragment_compact", **asked, scope=EVERY_SCOPE)["report"]["archived"]
    undo = Undo(url_for(".uncompact"), {}) if count else None
    return done(_("Archived {fragments}.", fragments=amount(count, "fragments")), undo=undo)


@blueprint.post("/uncompact")
def uncompact() -> Response:
    return _restored(call("fragment_uncompact", scope=EVERY_SCOPE))


@blueprint.post("/add")
def add() -> Response:
    fields = {name: typed(name) for name in ("content", "category", "layer", "scope")}
    added = call("memory_fragment_add", **fields, **_where_it_applies())
    outcomes = {
        "repeated": _("This was known already, and is now stronger."),
        "changed": _("Remembered. It replaces an older fragment."),
    }
    return done(outcomes.get(added["outcome"], _("Remembered.")), go_to=here(edit=None))


@blueprint.post("/edit")
def edit() -> Response:
    id = typed("id")
    texts = edited("content", "category", "layer", "source", "weight", "associations", "shared")
    readers = {"associations": words_in, "shared": bool}
    changes = {name: readers.get(name, str)(text) for name, text in texts.items()}

    def save() -> Response:
        (fragment,) = call("fragment_edit", ids=[id], revision=seen_version(), **changes)["fragments"]
        step_back = Undo(url_for(".undo"), {"id": id, "revision": fragment["revision"]})
        is_new = str(fragment["revision"]) != seen_version()
        return saved(is_new, undo=step_back, go_to=here(edit=None, amend=None))

    def current() -> tuple[str, int]:
        fragment = call("fragment_history", id=id)["fragment"]
        return fragment["content"], fragment["revision"]

    return unless_changed(save, current)


@blueprint.post("/move")
def move() -> Response:
    id = typed("id")
    (fragment,) = call("fragment_edit", ids=[id], **_where_it_applies())["fragments"]
    step_back = Undo(url_for(".undo"), {"id": id, "revision": fragment["revision"]})
    return saved(str(fragment["revision"]) != seen_version(), undo=step_back)


@blueprint.post("/undo")
def undo() -> Response:
    call("fragment_undo", **{name: request.form.get(name) for name in ("id", "to", "revision")})
    return done(_("The earlier version is back."))


@blueprint.post("/layer")
def change_layer() -> Response:
    changed = call("fragment_edit", ids=request.form.getlist("id"), layer=typed("layer"))["fragments"]
    return done(_("Changed {fragments}.", fragments=amount(len(changed), "fragments")))


@blueprint.post("/trash")
def trash() -> Response:
    ids = request.form.getlist("id")
    result = call("fragment_trash", ids=ids)
    message = _("Moved {fragments} to the trash.", fragments=amount(result["trashed"], "fragments"))
    revived = [_("This is current again: “{text}”", text=each["content"]) for each in result["revived"]]
    return done(message, details=revived, undo=Undo(url_for(".restore"), {"id": ids, "state": "trashed"}))


@blueprint.post("/restore")
def restore() -> Response:
    """Keep, restore or reinstate those that are still in the `state` in which the page showed them."""
    state, keep_both = typed("state"), "keep_both" in request.form
    shown = (call("fragment_history", id=id)["fragment"] for id in request.form.getlist("id"))
    if not (wanted := [fragment for fragment in shown if fragment["state"] == state]):
        return saved(False)
    rivals = [] if keep_both else [call("fragment_links", id=fragment["id"])["current"] for fragment in wanted]
    result = call("fragment_restore", ids=[fragment["id"] for fragment in wanted], keep_both=keep_both)
    if state not in ("unsure", "outdated"):
        return _restored(result)
    step_back = Undo(url_for(".undo"), {"id": wanted[0]["id"], "to": wanted[0]["revision"]})
    message = _("Kept." if state == "unsure" else "It is current again.")
    outdated = [_("This is now outdated: “{text}”", text=rival["content"]) for rival in rivals if rival]
    return done(
        _("Both are current.") if keep_both else message, details=outdated, undo=None if wanted[1:] else step_back
    )


@blueprint.post("/empty-trash")
def empty_trash() -> Response:
    return erased(call("fragment_empty_trash", scope=EVERY_SCOPE), _("The trash is empty."))


def _restored(result: Result) -> Response:
    return done(_("Restored {fragments}.", fragments=amount(result["restored"], "fragments")))


def _where_it_applies() -> dict[str, str]:
    choice = typed("applies")
    return project_in(choice) | {"applies": choice.partition(":")[0]} if choice else {}
