"""The Flask factory."""

from collections.abc import Callable

from flask import Flask
from werkzeug.exceptions import HTTPException

from core import limits
from core.errors import UserError
from core.library import Library
from webui import api, replies
from webui.current import Autostart
from webui.guard import Guard
from webui.pages import BLUEPRINTS
from webui.scratch import clear_scratch
from webui.templating import equip


def create_app(
    library: Library, guard: Guard, quit_app: Callable[[], None], autostart: Autostart | None = None
) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=limits.REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=limits.REQUEST_BYTES)
    app.extensions.update(library=library, guard=guard, quit=quit_app, autostart=autostart)
    guard.protect(app)
    equip(app)
    clear_scratch(library)
    for blueprint in (api.blueprint, *BLUEPRINTS):
        app.register_blueprint(blueprint)
    app.register_error_handler(UserError, replies.refuse)
    app.register_error_handler(HTTPException, replies.explain_failure)
    return app
