"""The first run, and any later change to which agents are connected."""

from flask import Blueprint, Response, render_template, request

from core.errors import UserError
from core.operations.registry import Result
from webui.addresses import here
from webui.current import call
from webui.current import translate as _
from webui.forms import typed, words_in
from webui.replies import done
from webui.wording import amount

blueprint = Blueprint("connect", __name__, url_prefix="/welcome")


@blueprint.get("")
def page() -> str:
    status, how = call("status", limit=1), request.args.get("how", "full")
    chosen = next((host for host in status["hosts"] if host["name"] == request.args.get("host")), None)
    plan = _plan(chosen["name"], how) if chosen else None
    findings = call("doctor")["findings"] if "check" in request.args else None
    return render_template("connect.html", status=status, chosen=chosen, plan=plan, how=how, findings=findings)


def _plan(host: str, how: str) -> Result:
    """What would change, or why that cannot be done; another way to connect may still work."""
    try:
        if how == "disconnect":
            return call("disconnect", host=host, preview=True)
        return call("connect", host=host, read_only=how == "read", preview=True)
    except UserError as error:
        return error.describe(_)


@blueprint.post("/connect")
def connect() -> Response:
    owner_ids = words_in(typed("owner_ids")) if "owner_ids" in request.form else None
    choices = {"read_only": typed("how") == "read", "past": "past" in request.form, "owner_ids": owner_ids}
    result = call("connect", host=typed("host"), **choices)
    details = [*result["advice"], *(result["problem"] or {}).values()]
    read = amount(result["imported"], "messages")
    message = _("{title} is connected. Read {messages}.", title=result["title"], messages=read)
    return done(message, details=details, go_to=here(host=None, how=None))


@blueprint.post("/disconnect")
def disconnect() -> Response:
    title = call("disconnect", host=typed("host"))["title"]
    return done(_("{title} is disconnected.", title=title), go_to=here(host=None, how=None))
