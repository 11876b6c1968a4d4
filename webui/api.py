"""`POST /api/OPERATION`: every operation, as JSON."""

from urllib.parse import unquote

import msgspec
from flask import Blueprint, Response, current_app, request

from core.errors import not_available
from core.operations import registry
from core.wire import AGENT_HEADER, read_arguments
from webui.current import library, quit_app

blueprint = Blueprint("api", __name__, url_prefix="/api")


@blueprint.post("/<name>")
def run(name: str) -> Response:
    agent_in = request.headers.get(AGENT_HEADER)
    arguments = read_arguments(request.get_data())
    return _json(registry.call(library(), name, arguments, agent_in and unquote(agent_in)))


@blueprint.before_request
def keep_agents_to_operations() -> None:
    if AGENT_HEADER in request.headers and request.endpoint != "api.run":
        raise not_available(request.path)


@blueprint.post("/app/link")
def link() -> Response:
    """A one-time link that signs a browser in."""
    return _json({"url": current_app.extensions["guard"].new_link(request.environ["SERVER_PORT"])})


@blueprint.post("/app/quit")
def stop() -> Response:
    quit_app()
    return _json({})


def _json(body: object) -> Response:
    return Response(msgspec.json.encode(body), mimetype="application/json")
