"""Fragments as the database holds them."""

import json
import uuid
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from core.library import Library
from core.store.database import AMONG
from core.text.words import keywords

Layer = Literal["surface", "deep"]
Source = Literal["explicit", "inferred"]
State = Literal["active", "outdated", "archived", "trashed"]
STARTING_WEIGHT: dict[Layer, float] = {"surface": 0.5, "deep": 0.8}


class Fragment(Struct, frozen=True, kw_only=True):
    """One thing worth remembering. `time` is when it was said; `message` is the journal id of its source.

    `weight` is as it stood at `weighed`, or else at `created`; `strength.current_weight` gives today's.
    `associations` holds no synonyms: those are looked up on showing, so the map applies at once and stays private.
    """

    id: str
    scope: str
    content: str
    category: str = "general"
    layer: Layer = "surface"
    weight: float = STARTING_WEIGHT["surface"]
    importance: float = 0.5
    source: Source = "explicit"
    associations: list[str] = []
    role: str = "user"
    speaker: str | None = None
    project: str | None = None
    message: str | None = None
    imported: bool = False
    shared: bool = False
    state: State = "active"
    superseded_by: str | None = None
    time: float
    created: float
    weighed: float | None = None
    last_used: float | None = None
    uses: int = 0
    revision: int = 1
    extra: dict[str, Any] = {}


_FIELDS = Fragment.__struct_fields__
_JSON_FIELDS = ("associations", "extra")
_MOST_ASSOCIATIONS = 100


def new_fragment_id() -> str:
    return f"frag_{uuid.uuid4().hex[:24]}"


def select_fragments(library: Library, clauses: str, parameters: Sequence[object] = ()) -> list[Fragment]:
    """Return the fragments that SQL `clauses`, from WHERE on, pick."""
    rows = library.db.run(f"SELECT {', '.join(_FIELDS)} FROM fragments {clauses}", parameters)
    decoded = (dict(row) | {name: json.loads(row[name]) for name in _JSON_FIELDS} for row in rows)
    return [msgspec.convert(row, Fragment, strict=False) for row in decoded]


def get_fragment(library: Library, id: str) -> Fragment | None:
    return next(iter(select_fragments(library, "WHERE id = ?", (id,))), None)


def fragments_with_ids(library: Library, ids: Iterable[str]) -> list[Fragment]:
    """Return those that exist, in the order given."""
    wanted = list(dict.fromkeys(ids))
    found = select_fragments(library, f"WHERE id {AMONG}", (json.dumps(wanted),))
    by_id = {fragment.id: fragment for fragment in found}
    return [by_id[id] for id in wanted if id in by_id]


def attributed(library: Library, fragment: Fragment) -> str:
    """The fragment's text, after the name of whoever said it."""
    who = library.translate("Assistant") if fragment.role == "assistant" else fragment.speaker
    return f"{who}: {fragment.content}" if who else fragment.content


def associations_of(content: str) -> list[str]:
    return keywords(content)[:_MOST_ASSOCIATIONS]


def insert_fragment(library: Library, fragment: Fragment) -> Fragment:
    """Store a new fragment. With no associations given, it gets the words of its content."""
    if not fragment.associations:
        fragment = msgspec.structs.replace(fragment, associations=associations_of(fragment.content))
    library.db.insert("fragments", _row(fragment))
    return fragment


def revise_fragment(library: Library, fragment: Fragment, why: str, **changes: Any) -> Fragment:
    """Make a new revision, if anything changes. `why` is a word for the history, such as `edited` or `superseded`."""
    with library.db.write():
        # The caller's copy may be older than a change made earlier in the same save.
        current = get_fragment(library, fragment.id) or fragment
        changes = _with_consequences(library, current, changes)
        replaced = {name: getattr(current, name) for name, value in changes.items() if value != getattr(current, name)}
        if not replaced:
            return current
        revised = msgspec.structs.replace(current, revision=current.revision + 1, **changes)
        assignments = ", ".join(f"{name} = :{name}" for name in [*replaced, "revision"])
        library.db.run(f"UPDATE fragments SET {assignments} WHERE id = :id", _row(revised))
        library.db.run(
            "INSERT INTO fragment_revisions VALUES (?, ?, ?, ?, ?)",
            (revised.id, revised.revision, library.clock.now(), why, json.dumps(replaced, ensure_ascii=False)),
        )
    return revised


def _with_consequences(library: Library, current: Fragment, changes: dict[str, Any]) -> dict[str, Any]:
    following: dict[str, Any] = {}
    if changes.get("content", current.content) != current.content and "associations" not in changes:
        automatic = set(associations_of(current.content))
        given = [word for word in current.associations if word not in automatic]
        following["associations"] = list(dict.fromkeys([*given, *associations_of(changes["content"])]))
    if "weight" in changes:
        following["weighed"] = library.clock.now()
    return following | changes


def _row(fragment: Fragment) -> dict[str, object]:
    row = msgspec.structs.asdict(fragment)
    return row | {name: json.dumps(row[name], ensure_ascii=False) for name in _JSON_FIELDS}
