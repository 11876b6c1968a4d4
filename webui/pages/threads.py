"""The owner's conversations with their agents."""

from itertools import groupby

from flask import Blueprint, render_template, request

from core.operations.registry import Result
from core.scopes import OWNER
from webui.addresses import LONG_PAGE_SIZE, given, page_number, paging
from webui.current import call

blueprint = Blueprint("threads", __name__, url_prefix="/threads")


@blueprint.get("")
def page() -> str:
    listed = call("timeline", **given("project", "until"), **paging())
    days = [(day, list(of)) for day, of in groupby(listed["sessions"], lambda session: session["start"][:10])]
    return render_template("threads/timeline.html", days=days, more=listed["more"])


@blueprint.get("/thread")
def thread() -> str:
    name = request.args.get("id", "")
    return render_template("threads/thread.html", thread=name, transcript=transcript(OWNER, name))


def transcript(scope: str, thread: str | None = None) -> Result:
    """The page of a conversation that the address asks for."""
    asked = given("day", "message") | {"page": page_number() if "page" in request.args else None}
    return call("transcript", scope=scope, thread=thread, size=LONG_PAGE_SIZE, **asked) | {"size": LONG_PAGE_SIZE}
