"""The first run, and any later change to which agents are connected."""

from flask import Blueprint, Response, render_template, request

from webui.addresses import here
from webui.current import call
from webui.current import translate as _
from webui.forms import typed, words_in
from webui.replies import done
from webui.wording import amount

blueprint = Blueprint("connect", __name__, url_prefix="/welcome")


@blueprint.get("")
def page() -> str:
    plan, how = None, request.args.get("how", "full")
    if host := request.args.get("host"):
        if how == "disconnect":
            plan = call("disconnect", host=host, preview=True)
        else:
            plan = call("connect", host=host, read_only=how == "read", preview=True)
    findings = call("doctor")["findings"] if "check" in request.args else None
    return render_template("connect.html", status=call("status", limit=1), plan=plan, how=how, findings=findings)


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
