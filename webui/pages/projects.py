"""Projects: each one's conventions, handoffs and sessions, and what a new session there is handed."""

from flask import Blueprint, Response, render_template, request, url_for

from webui.addresses import here, page_number, page_of
from webui.current import call
from webui.current import translate as _
from webui.forms import edited, typed
from webui.replies import Undo, done, review, saved

blueprint = Blueprint("projects", __name__, url_prefix="/projects")
_SESSIONS_ON_A_PAGE = 10


@blueprint.get("")
def page() -> str:
    projects = call("projects")["projects"]
    return render_template("projects/list.html", projects=page_of(projects), total=len(projects))


@blueprint.get("/project")
def project() -> str:
    tab = request.args.get("tab")
    size = _SESSIONS_ON_A_PAGE if tab == "sessions" else 1
    offset = (page_number() - 1) * size if tab == "sessions" else 0
    shown = call("project_view", project=request.args.get("project"), limit=size, offset=offset)
    return render_template("projects/project.html", **shown, tab=tab, size=size)


@blueprint.post("/handoff")
def write_handoff() -> Response:
    if changed := bool(edited("text")):
        call("handoff_write", thread=typed("thread"), text=typed("text"))
    step_back = Undo(url_for(".put_back"), {"thread": typed("thread"), "text": typed("written")})
    return saved(changed, undo=step_back, go_to=here(edit=None))


@blueprint.post("/handoff/put-back")
def put_back() -> Response:
    call("handoff_write", thread=typed("thread"), text=typed("text"))
    return done(_("The earlier version is back."))


@blueprint.post("/rename")
def rename() -> Response:
    call("project_edit", project=typed("project"), **edited("name"))
    return saved(bool(edited("name")))


@blueprint.post("/ignore")
def ignore() -> Response:
    ignored = call("project_edit", project=typed("project"), ignored=typed("ignored"))["project"]["ignored"]
    return done(_("Nothing more of this project will be remembered." if ignored else "It is being remembered again."))


@blueprint.post("/merge/review")
def review_merge() -> Response:
    merged, kept = (call("project_view", project=typed(name), limit=1) for name in ("project", "into"))
    return review("projects/merging.html", merged=merged, kept=kept["project"])


@blueprint.post("/merge")
def merge() -> Response:
    kept = call("project_merge", project=typed("project"), into=typed("into"))["project"]
    return done(_("Merged into {name}.", name=kept["name"]), go_to=url_for(".project", project=kept["id"]))
