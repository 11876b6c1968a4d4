"""What memtray did, and what it handed to which reply."""

from itertools import groupby

from flask import Blueprint, Response, render_template, request

from webui.addresses import PAGE_SIZE, given
from webui.current import call
from webui.current import translate as _
from webui.forms import typed
from webui.replies import done

blueprint = Blueprint("activity", __name__, url_prefix="/activity")
_KINDS = {
    "saves": ("saved", "due"),
    "recalls": ("injected",),
    "nights": ("heartbeat",),
    "forgetting": ("asked_to_forget", "forgotten"),
    "secrets": ("masked",),
    "problems": ("problem",),
}


@blueprint.get("")
def page() -> str:
    if request.args.get("show") == "removed":
        return render_template("activity.html", **call("removal_list"), injection=None)
    kinds = _KINDS.get(request.args.get("show", ""), ())
    events = call("events", limit=PAGE_SIZE + 1, kinds=kinds, **given("before"))["events"]
    injection = call("injection", seq=request.args["recall"]) if "recall" in request.args else None
    days = groupby(events[:PAGE_SIZE], lambda event: event["time"][:10])
    older = events[PAGE_SIZE - 1]["seq"] if len(events) > PAGE_SIZE else None
    return render_template(
        "activity.html", days=[(day, list(of)) for day, of in days], older=older, injection=injection
    )


@blueprint.post("/put-back")
def put_back() -> Response:
    call("removal_undo", seq=typed("seq"))
    return done(_("It is back."))
