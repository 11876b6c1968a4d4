"""Answers to what the user did on a page: a toast, an error, or a clash with a newer version."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flask import Response, jsonify, make_response, render_template, request, url_for
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from core.errors import UserError
from webui.current import library, translate
from webui.explaining import for_a_page, names_what_the_page_sent

_INTO_THE_TOAST = {"HX-Retarget": "#toast", "HX-Reswap": "innerHTML", "HX-Reselect": ".notice"}


class Undo(NamedTuple):
    """The request that takes an action back."""

    url: str
    fields: Mapping[str, object]


def done(message: str, *, details: Sequence[str] = (), undo: Undo | None = None, go_to: str = "") -> Response:
    """Show a toast and redraw the page, at the address `go_to` if one is given."""
    response = make_response(render_template("replies/toast.html", message=message, details=details, undo=undo))
    response.headers.update(_INTO_THE_TOAST | {"HX-Replace-Url": go_to or "false", "HX-Trigger-After-Swap": "changed"})
    return response


def saved(changed: bool, *, undo: Undo | None = None, go_to: str = "") -> Response:
    """`done`, for an editor that may have been saved as it was."""
    return done(translate("Saved." if changed else "Nothing was changed."), undo=undo if changed else None, go_to=go_to)


def removed(result: Mapping[str, object]) -> Response:
    """`done`, for an operation that gives a `removal`."""
    undo = Undo(url_for("activity.put_back"), {"seq": result["removal"]}) if "removal" in result else None
    return done(translate("Removed."), undo=undo)


def review(template: str, **values: object) -> Response:
    """Show what an action would do, in a dialog that asks before doing it."""
    return make_response(render_template(template, **values), {"HX-Retarget": "#review", "HX-Reswap": "innerHTML"})


def clash(text: str, version: object) -> Response:
    """Show what the edited thing has become. The draft stays, and saving it again replaces that version."""
    return make_response(render_template("replies/clash.html", text=text, version=version))


def refuse(error: UserError, status: int = 400) -> Response:
    if request.path.startswith("/api/"):
        return make_response(jsonify(error.describe(translate)), status)
    described = for_a_page(error).describe(translate)
    if "HX-Request" not in request.headers:
        return make_response(render_template("error.html", **described), status)
    # With an error status, htmx would drop the explanation and the browser would log a fault.
    response = make_response(render_template("replies/refusal.html", **described))
    if request.method == "GET":
        response.headers.update(_INTO_THE_TOAST | {"HX-Replace-Url": "false"})
    elif names_what_the_page_sent(error):
        response.headers["HX-Trigger-After-Swap"] = "outdated"
    return response


def explain_failure(failure: HTTPException) -> Response:
    if isinstance(failure, InternalServerError):
        error = UserError(
            "Something went wrong in memtray.", "The log in {logs} says what.", logs=library().places.logs
        )
    elif isinstance(failure, RequestEntityTooLarge):
        limit = (request.max_content_length or 0) // 2**20
        error = UserError("The request is over {limit} MB.", "Send it in smaller parts.", limit=limit)
    else:
        error = UserError("There is nothing at this address.", "Check the address, or go back.")
    return refuse(error, failure.code or 400)
