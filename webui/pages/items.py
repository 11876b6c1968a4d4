"""Any one memory: the panel that opens beside a list, and forgetting."""

from flask import Blueprint, Response, request

from core.errors import UserError
from core.operations.registry import Result
from webui.addresses import here
from webui.current import call
from webui.current import translate as _
from webui.replies import done, review

blueprint = Blueprint("items", __name__)


def opened_item() -> Result | None:
    """What `?open=` names, with its history and its links if it is a fragment."""
    try:
        item = call("open", id=request.args["open"])
    except UserError:
        return None
    if item["kind"] != "fragment":
        return item
    return item | call("fragment_history", id=item["id"]) | call("fragment_links", id=item["id"])


@blueprint.post("/forget/review")
def review_forgetting() -> Response:
    ids = request.form.getlist("id")
    plan = call("forget", ids=ids, dry_run=True)
    return review("replies/forgetting.html", ids=ids, plan=plan, copies=_copies(plan), mentions=_mentions(plan))


@blueprint.post("/forget")
def forget() -> Response:
    return erased(call("forget", ids=request.form.getlist("id")), _("Forgotten."), here(open=None, amend=None))


def erased(result: Result, message: str, go_to: str = "") -> Response:
    """Report an erasure, with the copies that are out of its reach."""
    details = _copies(result)
    if any(copy["kind"] == "message" for copy in result["remaining"]):
        details.append(_("Other messages may mention it. Search finds them, and they can be forgotten too."))
    response = done(message, details=details, go_to=go_to)
    # An earlier toast may quote what has just gone.
    response.headers["HX-Trigger"] = "erased"
    return response


def _copies(result: Result) -> list[str]:
    return [copy["note"] for copy in result["remaining"] if copy["kind"] != "message"]


def _mentions(plan: Result) -> list[Result]:
    return [call("open", id=copy["where"], around=0) for copy in plan["remaining"] if copy["kind"] == "message"]
