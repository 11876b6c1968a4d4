"""What happened, from any process. Details hold ids, counts and reasons, never what someone said."""

import json
from collections.abc import Sequence
from typing import Any

from core.library import Library
from core.scopes import OWNER
from core.store.database import AMONG


def add_event(library: Library, kind: str, scope: str = OWNER, **details: object) -> None:
    library.db.run(
        "INSERT INTO events (kind, time, scope, details) VALUES (?, ?, ?, ?)",
        (kind, library.clock.now(), scope, json.dumps(details, ensure_ascii=False)),
    )


def list_events(
    library: Library,
    limit: int,
    *,
    kinds: Sequence[str] = (),
    scope: str | None = None,
    after: int | None = None,
    before: int | None = None,
) -> list[dict[str, Any]]:
    """Return events, newest first. `after` and `before` are values of `seq`."""
    tests = {"seq > ?": after, "seq < ?": before, "scope = ?": scope}
    tests[f"kind {AMONG}"] = json.dumps(kinds) if kinds else None
    given = {test: value for test, value in tests.items() if value is not None}
    rows = library.db.rows(
        f"SELECT * FROM events WHERE {' AND '.join(given) or 1} ORDER BY seq DESC LIMIT ?", (*given.values(), limit)
    )
    return [
        {"seq": row["seq"], "kind": row["kind"], "time": library.clock.iso(row["time"]), "scope": row["scope"]}
        | json.loads(row["details"])
        for row in rows
    ]
