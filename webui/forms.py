"""Reading what a form sent."""

import re
from collections.abc import Callable

from flask import Response, request

from core.errors import UserError
from webui.replies import clash


def typed(name: str) -> str:
    """A field's text, without the CRLF line ends that browsers send."""
    return request.form.get(name, "").replace("\r\n", "\n")


def edited(*names: str) -> dict[str, str]:
    """The fields that differ from their hidden `was_` twins, so that an edit touches nothing else."""
    return {name: typed(name) for name in names if typed(name) != typed(f"was_{name}")}


def words_in(text: str) -> list[str]:
    """Split a list that was typed with English or Chinese commas, or on several lines."""
    return [word.strip() for word in re.split(r"[,，、\n]", text) if word.strip()]


def lines_in(text: str) -> list[str]:
    """Split a list that was typed one item a line, as an item may hold a comma."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def seen_version() -> str:
    """The version that the user saw last: the form's own, or the newer one that a clash showed."""
    return request.form.getlist("version")[-1] if "version" in request.form else ""


def unless_changed(save: Callable[[], Response], current: Callable[[], tuple[str, object] | None]) -> Response:
    """Save an edit. If that is refused as stale, show the `current` text and version beside the draft."""
    try:
        return save()
    except UserError:
        newer = current()
        if newer is None or str(newer[1]) == seen_version():
            raise
        return clash(*newer)
