"""The stretch of each thread that was saved while there was no judge, and is to be read again when there is one."""

from typing import NamedTuple

from core.library import Library


class Stretch(NamedTuple):
    """The messages of a thread whose `seq` is above `after`, up to `upto`."""

    scope: str
    thread: str
    after: int
    upto: int


def add_stretch(library: Library, stretch: Stretch) -> None:
    sql = """INSERT INTO unjudged VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET after = min(after, excluded.after), upto = max(upto, excluded.upto)"""
    library.db.run(sql, stretch)


def stretches(library: Library, limit: int = -1) -> list[Stretch]:
    """The oldest first."""
    return [Stretch(*row) for row in library.db.run("SELECT * FROM unjudged ORDER BY after LIMIT ?", (limit,))]


def count_stretches(library: Library) -> int:
    return int(library.db.value("SELECT count(*) FROM unjudged"))


def mark_judged(library: Library, stretch: Stretch, upto: int) -> None:
    library.db.update("unjudged", {"scope": stretch.scope, "thread": stretch.thread}, {"after": upto})
    library.db.run("DELETE FROM unjudged WHERE scope = ? AND thread = ? AND after >= upto", stretch[:2])
