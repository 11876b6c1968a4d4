"""The one table that says which line of which file shows which fact. It holds digests, and no text.

A sheet is a file that memtray draws lines in. Revisions count up across all sheets, and a rewritten file carries its
own, so that an old copy can be told from a person's edit. A line's row outlives the line: it is then `retired`.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from core.library import Library
from core.scopes import OWNER
from core.store.database import AMONG, among
from core.store.state import get_state, set_state

# The stamp of a sheet whose file is not there.
MISSING = "-"
_REVISION = "views_revision"


class Work(IntEnum):
    NONE = 0
    APPEND = 1
    REWRITE = 2


class Sheet(NamedTuple):
    """`name` is a path in the workspace, or a file of the scope's chat. `stamp` is the file's when it was last read."""

    scope: str
    name: str
    stamp: str = ""
    revision: int = 0
    work: int = Work.NONE


class Row(NamedTuple):
    """`drawn` is the revision from which the file has the line, or None until it is written.

    `retired` is the revision from which the file must not have it.
    """

    scope: str
    name: str
    key: str
    fact: str
    section: str | None = None
    drawn: int | None = None
    retired: int | None = None

    @property
    def is_shown(self) -> bool:
        return self.retired is None


def next_revision(library: Library, above: int = 0) -> int:
    revision = max(int(get_state(library.db, _REVISION, 0)), above) + 1
    set_state(library.db, _REVISION, revision)
    return revision


def sheets(library: Library) -> list[Sheet]:
    return [Sheet(*row) for row in library.db.run("SELECT * FROM sheets")]


def sheets_with_work(library: Library) -> list[Sheet]:
    return [Sheet(*row) for row in library.db.run("SELECT * FROM sheets WHERE work > 0")]


def get_sheet(library: Library, scope: str, name: str) -> Sheet | None:
    row = library.db.row("SELECT * FROM sheets WHERE scope = ? AND name = ?", (scope, name))
    return Sheet(*row) if row else None


def store_sheet(library: Library, sheet: Sheet) -> None:
    library.db.run("REPLACE INTO sheets VALUES (?, ?, ?, ?, ?)", sheet)


def add_work(library: Library, scope: str, name: str, work: Work) -> None:
    sql = "INSERT INTO sheets (scope, name, work) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET work = max(work, ?3)"
    library.db.run(sql, (scope, name, work))


def store_rows(library: Library, rows: Iterable[Row]) -> None:
    library.db.run_many("REPLACE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def rows_in(library: Library, sheet: Sheet) -> list[Row]:
    return _select(library, "scope = ? AND name = ?", sheet.scope, sheet.name)


def rows_to_draw(library: Library, sheet: Sheet) -> list[Row]:
    sql = """SELECT * FROM lines INDEXED BY lines_to_draw
             WHERE scope = ? AND name = ? AND drawn IS NULL AND retired IS NULL"""
    return [Row(*row) for row in library.db.run(sql, (sheet.scope, sheet.name))]


def rows_of(library: Library, facts: Iterable[str]) -> list[Row]:
    return _select(library, f"fact {AMONG}", among(facts))


def rows_with_keys(library: Library, scope: str, keys: Iterable[str]) -> list[Row]:
    return _select(library, f"key {AMONG} AND +scope = ?", among(keys), scope)


def rows_with_prefix(library: Library, prefix: str) -> list[Row]:
    """The owner's rows whose key begins so: those of one text, on any day."""
    return _select(library, "key >= ?1 AND key < ?1 || '~' AND +scope = ?2", prefix, OWNER)


def facts_with_lines(library: Library) -> list[str]:
    return library.db.column("SELECT DISTINCT fact FROM lines WHERE retired IS NULL")


def redraw_workspace(library: Library) -> None:
    """Have every line of the owner's drawn anew, as for another folder."""
    library.db.run("UPDATE lines SET drawn = NULL WHERE scope = ? AND retired IS NULL", (OWNER,))
    library.db.run("UPDATE sheets SET stamp = '', work = ? WHERE scope = ?", (Work.REWRITE, OWNER))


def delete_scope(library: Library, scope: str) -> None:
    for table in ("lines", "sheets"):
        library.db.run(f"DELETE FROM {table} WHERE scope = ?", (scope,))


def _select(library: Library, condition: str, *parameters: object) -> list[Row]:
    return [Row(*row) for row in library.db.run(f"SELECT * FROM lines WHERE {condition}", parameters)]
