"""What a request handler needs from the running app."""

from typing import Protocol

from flask import current_app

from core.library import Library
from core.operations import registry


class Autostart(Protocol):
    """Starting at login, which only the desktop knows how to arrange."""

    def is_enabled(self) -> bool: ...
    def enable(self) -> None: ...
    def disable(self) -> None: ...


def library() -> Library:
    found: Library = current_app.extensions["library"]
    return found


def autostart() -> Autostart | None:
    found: Autostart | None = current_app.extensions["autostart"]
    return found


def quit_app() -> None:
    current_app.extensions["quit"]()


def call(operation: str, /, **arguments: object) -> registry.Result:
    """Run an operation as the owner in person."""
    return registry.call(library(), operation, arguments)


def translate(template: str, /, **values: object) -> str:
    return library().translate(template, **values)
