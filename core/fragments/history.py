"""A fragment's earlier versions, and going back to one."""

import json
from typing import Any, NamedTuple

import msgspec

from core.errors import UserError
from core.fragments.editing import Changes
from core.fragments.records import Fragment, get_fragment
from core.library import Library

_UNDONE = "undone"


class Version(NamedTuple):
    """A fragment as one revision left it. `changed` names the fields that this revision set."""

    fragment: Fragment
    time: float
    why: str
    changed: list[str]


def versions(library: Library, fragment: Fragment) -> list[Version]:
    """Return every version, newest first."""
    sql = "SELECT time, why, replaced FROM fragment_revisions WHERE fragment = ? ORDER BY revision DESC"
    found = []
    for time, why, encoded in library.db.rows(sql, (fragment.id,)):
        replaced = json.loads(encoded)
        found.append(Version(fragment, time, why, [name for name in replaced if name != "weighed"]))
        fragment = msgspec.structs.replace(fragment, revision=fragment.revision - 1, **replaced)
    return [*found, Version(fragment, fragment.created, "added", [])]


def undo(library: Library, changes: Changes, fragment: Fragment, to: int | None) -> Fragment:
    """Go back to revision `to`, as a new revision. With none, take back the last change not yet undone."""
    history = versions(library, fragment)
    number = _before_last_change(history) if to is None else to
    if to is None and not number:
        raise UserError("Fragment `{id}` has no change to undo.", "To remove it, delete it.", id=fragment.id)
    if not 1 <= number <= fragment.revision:
        raise UserError(
            "Fragment `{id}` has no revision {number}.",
            "Its revisions are 1 to {newest}.",
            id=fragment.id,
            number=number,
            newest=fragment.revision,
        )
    since, wanted = history[: fragment.revision - number], history[fragment.revision - number].fragment
    values: dict[str, Any] = {name: getattr(wanted, name) for version in since for name in version.changed}
    if wanted.state == "outdated" and get_fragment(library, wanted.superseded_by or "") is None:
        values |= {"state": "active", "superseded_by": None}
    return changes.revise(fragment, _UNDONE if to is None else "reverted", **values)


def _before_last_change(history: list[Version]) -> int:
    standing: list[int] = []
    for version in reversed(history):
        if version.why == _UNDONE:
            standing.pop()
        else:
            standing.append(version.fragment.revision)
    return standing[-1] - 1
