"""The wordings that were corrected, replaced or deleted, as digests. They find what restates one but has no span."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from core.facts.records import Fact
from core.library import Library
from core.store.database import AMONG, among
from core.text.restating import ECHOED_SHARE, wording_of

# Stands in for the terms of a wording that has none.
_NO_TERM = 0


class RetiredTerm(NamedTuple):
    """One of the `size` terms of a wording that held until `until`. `digest` and `length` are those of its tokens."""

    term: int
    fact: str
    wording: str
    scope: str
    digest: str
    length: int
    size: int
    until: float


def retire(library: Library, fact: Fact, until: float) -> None:
    """Note that the fact's present wording held until then."""
    digest, length, terms = wording_of(fact.content)
    about = (fact.id, fact.wording, fact.scope, digest, length, len(terms), until)
    add_retired(library, [RetiredTerm(term, *about) for term in terms or [_NO_TERM]])


def add_retired(library: Library, terms: Iterable[RetiredTerm]) -> None:
    sql = """INSERT INTO retired_wordings VALUES (?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"""
    library.db.run_many(sql, terms)


def any_retired(library: Library) -> bool:
    return library.db.row("SELECT 1 FROM retired_wordings LIMIT 1") is not None


def retired_within(library: Library, scope: str, terms: Set[int]) -> list[tuple[RetiredTerm, set[int]]]:
    """The scope's retired wordings that have most of their terms among these, each with those that it has."""
    sql = f"""SELECT retired_wordings.*, group_concat(term) FROM json_each(?) CROSS JOIN retired_wordings
              ON term = value AND +scope = ? GROUP BY +fact, +wording HAVING count(*) >= {ECHOED_SHARE} * size"""
    rows = library.db.rows(sql, (among(terms), scope))
    return [(RetiredTerm(*row[:-1]), set(map(int, row[-1].split(",")))) for row in rows]


def retired_after(library: Library, scope: str, wording: str, time: float) -> list[str]:
    """The facts that had this wording, and lost it at that time or later."""
    sql = "SELECT DISTINCT fact FROM retired_wordings WHERE wording = ? AND scope = ? AND until >= ? ORDER BY fact"
    return library.db.column(sql, (wording, scope, time))


def every_retired(library: Library) -> Iterable[RetiredTerm]:
    return (RetiredTerm(*row) for row in library.db.run("SELECT * FROM retired_wordings"))


def move_retired(library: Library, source: str, target: str) -> None:
    library.db.run("UPDATE OR REPLACE retired_wordings SET fact = ? WHERE fact = ?", (target, source))


def delete_retired(library: Library, *, facts: Iterable[str] = (), scope: str | None = None) -> None:
    library.db.run(f"DELETE FROM retired_wordings WHERE fact {AMONG}", (among(facts),))
    if scope:
        library.db.run("DELETE FROM retired_wordings WHERE scope = ?", (scope,))
