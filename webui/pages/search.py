"""Search, and what an agent would be handed for a prompt."""

from flask import Blueprint, render_template, request

from core.scopes import EVERY_SCOPE, OWNER
from webui.addresses import PAGE_SIZE, given, paging
from webui.current import call
from webui.forms import project_in

blueprint = Blueprint("search", __name__, url_prefix="/search")


@blueprint.get("")
def page() -> str:
    asked = {"scope": EVERY_SCOPE} | given("query", "scope", "since", "until", "speaker")
    kinds, found = list(given("kind").values()), []
    if "query" in asked:
        # One result too many shows whether there is another page.
        found = call("search", **asked, kinds=kinds, limit=PAGE_SIZE + 1, offset=paging()["offset"])["results"]
    speakers = call("speakers", scope=asked["scope"])["names"]
    return render_template(
        "search/results.html", asked=asked, speakers=speakers, results=found[:PAGE_SIZE], more=len(found) > PAGE_SIZE
    )


@blueprint.get("/agent")
def agent() -> str:
    place, seen = request.args.get("place", ""), None
    if asked := given("prompt"):
        seen = call("agent_view", **asked, **project_in(place) or {"scope": place or OWNER})
    return render_template(
        "search/agent.html",
        seen=seen,
        place=place,
    )
