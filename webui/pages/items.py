"""Any one memory: the panel that opens beside a list, and forgetting."""

from flask import Blueprint, Response, request

from core.errors import UserError
from core.operations.registry import Result
from webui.addresses import here
from webui.current import call
from webui.current import translate as _
from webui.replies import done

blueprint = Blueprint("items", __name__)


def opened_item() -> Result | None:
    """What `?open=` names, with its history if it is a fragment."""
    try:
        item = call("open", id=request.args["open"])
    except UserError:
        return None
    return item | call("fragment_history", id=item["id"]) if item["kind"] == "fragment" else item


@blueprint.post("/forget")
def forget() -> Response:
    return erased(call("forget", ids=request.form.getlist("id")), _("Forgotten."), here(open=None, amend=None))


def erased(result: Result, message: str, go_to: str = "") -> Response:
    """Report an erasure, with the copies that are out of its reach."""
    return done(message, details=[copy["note"] for copy in result["remaining"]], go_to=go_to)
