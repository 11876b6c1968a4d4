"""What happened, from any process. Only an `injected` event holds what someone said, as its `text`."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from core.library import Library
from core.scopes import OWNER
from core.store.database import AMONG


def add_event(library: Library, kind: str, scope: str = OWNER, **details: object) -> int:
    """Return the event's `seq`."""
    added = library.db.run(
        "INSERT INTO events (kind, time, scope, details) VALUES (?, ?, ?, ?)",
        (kind, library.clock.now(), scope, json.dumps(details, ensure_ascii=False)),
    )
    return added.lastrowid or 0


def note_event(library: Library, kind: str, scope: str = OWNER, **details: object) -> None:
    """`add_event` for a call that only reads, and must not fail because the disk is full."""
    with suppress(sqlite3.OperationalError):
        add_event(library, kind, scope, **details)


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


def get_event(library: Library, kind: str, seq: int) -> dict[str, Any] | None:
    return next(iter(list_events(library, 1, kinds=[kind], after=seq - 1, before=seq + 1)), None)


def events_with_text(library: Library) -> list[tuple[int, list[str], str]]:
    """What agents were handed: each event's `seq`, items and text."""
    rows = library.db.rows("SELECT seq, details FROM events WHERE kind = 'injected'")
    details = ((seq, json.loads(stored)) for seq, stored in rows)
    return [(seq, each["items"], each["text"]) for seq, each in details if each.get("text")]


def replace_event_text(library: Library, seq: int, text: str) -> None:
    library.db.run("UPDATE events SET details = json_set(details, '$.text', ?) WHERE seq = ?", (text, seq))


def first_event_time(library: Library) -> float | None:
    time: float | None = library.db.value("SELECT time FROM events ORDER BY seq LIMIT 1")
    return time


def last_event_outside(library: Library, start: float, stop: float) -> int:
    """The `seq` of the latest event that did not happen between these times; 0 if there is none."""
    sql = "SELECT seq FROM events WHERE time NOT BETWEEN ? AND ? ORDER BY seq DESC LIMIT 1"
    return int(library.db.value(sql, (start, stop)) or 0)


def delete_events_before(library: Library, time: float) -> None:
    library.db.run("DELETE FROM events WHERE time < ?", (time,))


def delete_events_of(library: Library, scope: str) -> None:
    library.db.run("DELETE FROM events WHERE scope = ?", (scope,))
