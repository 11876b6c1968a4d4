"""The Flask factory."""

from collections.abc import Callable

from flask import Flask

from core import limits
from core.library import Library
from webui import api
from webui.guard import Guard


def create_app(library: Library, guard: Guard, quit_app: Callable[[], None]) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.extensions.update(library=library, guard=guard, quit=quit_app)
    guard.protect(app)
    app.register_blueprint(api.blueprint)
    return app
