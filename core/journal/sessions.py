"""When each thread was talked in, and which project it belongs to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.library import Library
from core.scopes import View

_COLUMNS = "scope, thread, project, started, active"


class Session(NamedTuple):
    """`started` and `active` are the times of its first and its last message."""

    scope: str
    thread: str
    project: str | None
    started: float
    active: float


def extend_session(library: Library, scope: str, thread: str, project: str | None, times: Sequence[float]) -> None:
    """Take note of new messages. A session keeps the project that it began in."""
    library.db.run(
        f"""INSERT INTO sessions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            project = coalesce(project, excluded.project),
            started = min(started, excluded.started), active = max(active, excluded.active)""",
        (scope, thread, project, min(times), max(times)),
    )


def shrink_session(library: Library, scope: str, thread: str) -> None:
    """Take note of deleted messages. A session with none left goes, with all that was noted of its work."""
    this = "WHERE scope = ? AND thread = ?"
    started, active = library.db.rows(f"SELECT min(time), max(time) FROM messages {this}", (scope, thread))[0]
    if started is None:
        library.db.run(f"DELETE FROM sessions {this}", (scope, thread))
    else:
        library.db.update("sessions", {"scope": scope, "thread": thread}, {"started": started, "active": active})


def get_session(library: Library, scope: str, thread: str) -> Session | None:
    row = library.db.row(f"SELECT {_COLUMNS} FROM sessions WHERE scope = ? AND thread = ?", (scope, thread))
    return Session(*row) if row else None


def latest_sessions(
    library: Library, view: View, project: str | None = None, since: float = 0, until: float | None = None
) -> Iterator[Session]:
    """Yield the sessions that overlap this stretch of time, the one that was active last first."""
    visible, scopes = view.listing("+scope" if project else "scope")
    tests = {"active >= ?": since, "started < ?": until, "project = ?": project}
    given = {test: value for test, value in tests.items() if value is not None}
    sql = f"SELECT {_COLUMNS} FROM sessions WHERE {visible} AND {' AND '.join(given)} ORDER BY active DESC"
    # In pages, so that no statement stays open while the caller works.
    for offset in range(0, 2**62, page := 200):
        rows = library.db.rows(f"{sql} LIMIT ? OFFSET ?", (*scopes, *given.values(), page, offset))
        yield from (Session(*row) for row in rows)
        if len(rows) < page:
            return


def sessions_by_project(library: Library) -> dict[str, tuple[int, float]]:
    """For each project, how many sessions it has, and when the last was active."""
    sql = "SELECT project, count(*), max(active) FROM sessions WHERE project IS NOT NULL GROUP BY project"
    return {project: (count, active) for project, count, active in library.db.rows(sql)}


def move_sessions(library: Library, project: str, into: str) -> None:
    library.db.run("UPDATE sessions SET project = ? WHERE project = ?", (into, project))
