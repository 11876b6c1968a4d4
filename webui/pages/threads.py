"""The owner's conversations with their agents."""

from flask import Blueprint, render_template, request

from core.operations.registry import Result
from core.scopes import OWNER
from webui.addresses import LONG_PAGE_SIZE, given, page_number
from webui.current import call

blueprint = Blueprint("threads", __name__, url_prefix="/threads")


@blueprint.get("/thread")
def thread() -> str:
    name = request.args.get("id", "")
    return render_template("threads/thread.html", thread=name, transcript=transcript(OWNER, name))


def transcript(scope: str, thread: str | None = None) -> Result:
    """The page of a conversation that the address asks for."""
    page = page_number() if "page" in request.args else None
    asked = given("day", "message")
    return call("transcript", scope=scope, thread=thread, size=LONG_PAGE_SIZE, page=page, **asked) | {
        "size": LONG_PAGE_SIZE
    }
