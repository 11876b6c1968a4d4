"""About me: the profile, plans and people, a page for each person, and the shortening of MEMORY.md."""

from flask import Blueprint, Response, render_template, request, url_for

from core.person.mentions import CHOICE
from core.person.profile import TOKENS
from webui.addresses import here
from webui.current import call
from webui.current import translate as _
from webui.forms import typed
from webui.replies import Undo, done, review

blueprint = Blueprint("about", __name__, url_prefix="/about")
_PLANS_SHOWN, _PEOPLE_SHOWN, _FACTS_SHOWN, _ALL = 8, 24, 30, 1000


@blueprint.get("")
def page() -> str:
    state, whole = request.args.get("state", "open"), request.args.get("all")
    plans = call("plans", state=state, limit=_ALL if whole == "plans" else _PLANS_SHOWN)
    people = call("people", limit=_ALL if whole == "people" else _PEOPLE_SHOWN)
    shown = {"profile": call("profile"), "budget": TOKENS, "state": state, "plans": plans, "people": people}
    return render_template("about/me.html", **shown)


@blueprint.get("/person")
def person() -> str:
    name = request.args.get("name", "").strip()
    found = call("person", name=name, limit=_ALL if "all" in request.args else _FACTS_SHOWN)["people"] if name else []
    others = call("people", limit=_ALL)["people"] if "merge" in request.args else []
    choices = call("fragment_list", category=CHOICE, text=found[0]["name"])["fragments"] if len(found) == 1 else []
    return render_template("about/person.html", name=name, found=found, others=others, choices=choices)


@blueprint.post("/add")
def add() -> Response:
    fact = call("memory_fragment_add", content=typed("content"), layer="deep")
    call("profile_set", id=fact["id"], shown=True)
    is_shown = any(line["id"] == fact["id"] for line in call("profile")["lines"])
    unshown = _("It is remembered, but the profile has no room for it, or it looks like a secret.")
    return done(_("Added to your profile.") if is_shown else unshown, go_to=here(add=None))


@blueprint.post("/leave-out")
def leave_out() -> Response:
    fact = call("profile_set", id=typed("id"), shown=False)
    step_back = Undo(url_for("fragments.undo"), {"id": fact["id"], "to": fact["revision"] - 1})
    return done(_("Left out of your profile. It is still remembered."), undo=step_back)


@blueprint.post("/plan")
def set_plan() -> Response:
    id, state = typed("id"), typed("state")
    call("plan_set", id=id, state=state)
    said = {"done": _("Marked as done."), "cancelled": _("Marked as cancelled."), "open": _("It is open again.")}
    return done(
        said[state], undo=Undo(url_for(".set_plan"), {"id": id, "state": was}) if (was := typed("was")) else None
    )


@blueprint.post("/merge")
def merge() -> Response:
    choice = call("person_merge", name=typed("name"), other=typed("other"))
    return done(_("They are one person now."), undo=_taking_back(choice), go_to=here(merge=None))


@blueprint.post("/split")
def split() -> Response:
    choice = call("person_split", name=typed("name"), other=typed("other"))
    return done(_("They are two people now."), undo=_taking_back(choice), go_to=here(name=typed("shown")))


@blueprint.post("/take-back")
def take_back() -> Response:
    call("fragment_trash", ids=[typed("id")])
    if replaced := request.form.getlist("replaced"):
        call("fragment_restore", ids=replaced)
    return done(_("It is as it was."))


@blueprint.post("/slim/preview")
def preview_slim() -> Response:
    plan = call("slim", dry_run=True)
    return review("about/slim.html", plan=plan) if plan["sections"] else done(_("There is nothing to move."))


@blueprint.post("/slim")
def slim() -> Response:
    result = call("slim")
    files = [each["file"] for each in result["sections"]]
    undo = Undo(url_for(".undo_slim"), {"file": files}) if files else None
    return done(_("MEMORY.md went from {before} to {after} bytes.", **result), undo=undo)


@blueprint.post("/slim/undo")
def undo_slim() -> Response:
    result = call("slim_undo", files=request.form.getlist("file"))
    return done(_("MEMORY.md went from {before} to {after} bytes.", **result))


def _taking_back(choice: dict[str, object]) -> Undo:
    return Undo(url_for(".take_back"), {"id": choice["id"], "replaced": choice["replaced"]})
