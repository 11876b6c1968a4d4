"""Reading what a form sent."""

import re
from collections.abc import Callable, Iterable

from flask import Response, request

from core.errors import UserError
from webui.replies import clash

_COMMAS = ",，、;；\n"
_ITEM = re.compile(f'(?: *"((?>(?:[^"]|"")*))" *| *“([^“”]*)” *|([^{_COMMAS}]+))(?=[{_COMMAS}]|$)')


def typed(name: str) -> str:
    """A field's text, without the CRLF line ends that browsers send."""
    return request.form.get(name, "").replace("\r\n", "\n")


def edited(*names: str) -> dict[str, str]:
    """The fields that differ from their hidden `was_` twins, so that an edit touches nothing else."""
    return {name: typed(name) for name in names if typed(name) != typed(f"was_{name}")}


def words_in(text: str) -> list[str]:
    """Split a list that was typed with English or Chinese commas, or on several lines. Quoted items stay whole."""
    items = (quoted.replace('""', '"') or curly or plain for quoted, curly, plain in _ITEM.findall(text))
    return [item.strip() for item in items if item.strip()]


def as_typed(words: Iterable[str], between: str = ", ") -> str:
    """A list in the form that `words_in` reads back."""
    quoted = ('"' + word.replace('"', '""') + '"' if re.search(f'^["“]|[{_COMMAS}]', word) else word for word in words)
    return between.join(quoted)


def lines_in(text: str) -> list[str]:
    """Split a list that was typed one item a line, as an item may hold a comma."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def project_in(choice: str) -> dict[str, str]:
    """The `project` argument, if the choice from a list of places was a project."""
    return {"project": choice.removeprefix("project:")} if choice.startswith("project:") else {}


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
