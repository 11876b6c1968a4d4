"""Fragments as the database holds them."""

import json
import uuid
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from core.library import Library

Layer = Literal["surface", "deep"]
Source = Literal["explicit", "inferred"]
State = Literal["active", "outdated", "archived", "trashed"]
STARTING_WEIGHT: dict[Layer, float] = {"surface": 0.5, "deep": 0.8}


class Fragment(Struct, frozen=True, kw_only=True):
    """One thing worth remembering. `time` is when it was said; `message` is the journal id of its source."""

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
    last_used: float | None = None
    uses: int = 0
    revision: int = 1
    extra: dict[str, Any] = {}


_FIELDS = Fragment.__struct_fields__
_JSON_FIELDS = ("associations", "extra")


def new_fragment_id() -> str:
    return f"frag_{uuid.uuid4().hex[:24]}"


def select_fragments(library: Library, clauses: str, parameters: Sequence[object] = ()) -> list[Fragment]:
    """Return the fragments that SQL `clauses`, from WHERE on, pick."""
    rows = library.db.run(f"SELECT {', '.join(_FIELDS)} FROM fragments {clauses}", parameters)
    decoded = (dict(row) | {name: json.loads(row[name]) for name in _JSON_FIELDS} for row in rows)
    return [msgspec.convert(row, Fragment, strict=False) for row in decoded]


def insert_fragment(library: Library, fragment: Fragment) -> Fragment:
    sql = f"INSERT INTO fragments ({', '.join(_FIELDS)}) VALUES ({', '.join(':' + name for name in _FIELDS)})"
    library.db.run(sql, _row(fragment))
    return fragment


def revise_fragment(library: Library, fragment: Fragment, why: str, **changes: Any) -> Fragment:
    """Make a new revision. `why` is a short word for the history, such as `edited` or `superseded`."""
    revised = msgspec.structs.replace(fragment, revision=fragment.revision + 1, **changes)
    library.db.run(
        f"UPDATE fragments SET {', '.join(f'{name} = :{name}' for name in _FIELDS)} WHERE id = :id", _row(revised)
    )
    return revised


def _row(fragment: Fragment) -> dict[str, object]:
    row = msgspec.structs.asdict(fragment)
    return row | {name: json.dumps(row[name], ensure_ascii=False) for name in _JSON_FIELDS}
