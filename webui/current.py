"""What a request handler needs from the running app."""

from flask import current_app

from core.library import Library


def library() -> Library:
    found: Library = current_app.extensions["library"]
    return found
