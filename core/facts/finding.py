"""The questions that other rooms ask about facts."""

from collections.abc import Iterable
from datetime import date

from core.errors import UserError
from core.facts.records import AGENT, Fact, get_fact, select_facts
from core.library import Library
from core.scopes import OWNER, View
from core.store.database import AMONG, among

_LONGEST_SUCCESSION = 100
_STANDING = """state = 'active' AND +scope = 'owner' AND role = 'user' AND listed
               AND category NOT IN ('task', 'people', 'outcome') ORDER BY importance DESC, time DESC LIMIT ?"""


def find_fact(library: Library, view: View, id: str, revision: int | None = None) -> Fact:
    """Return a fact that the view may change. Another scope's gets the same error as one that does not exist."""
    fact = get_fact(library, id)
    if fact is None or not view.changes(fact.scope):
        raise UserError(
            "There is no fragment `{id}` that can be changed here.",
            "Use an id that `memory_fragment_view` or `memory_fragment_search` gives; they begin with frag_.",
            id=id[:80],
        )
    if revision not in (None, fact.revision):
        raise UserError("Fragment `{id}` changed meanwhile.", "Look at it again, then retry.", id=id)
    return fact


def facts_worded(library: Library, scope: str, wordings: Iterable[str]) -> list[Fact]:
    """The scope's facts whose content has one of these wording digests, oldest first."""
    return select_facts(library, f"WHERE wording {AMONG} AND +scope = ? ORDER BY seq", (among(wordings), scope))


def same_fact(library: Library, new: Fact) -> Fact | None:
    """The fact that holds and has the same words from the same speaker, if there is one."""
    found = facts_worded(library, new.scope, [new.wording])
    return next((each for each in found if each.holds and each.id != new.id and are_comparable(each, new)), None)


def are_comparable(first: Fact, second: Fact) -> bool:
    """Whether one can repeat or replace the other: one speaker said both, and no project keeps them apart."""
    speakers = {first.speaker, second.speaker}
    # One host names the owner, and another does not. An agent speaks for the owner.
    one_speaker = len(speakers) == 1 or (first.scope == OWNER and bool(speakers & {None, AGENT}))
    kept_apart = first.project != second.project and "project" in (first.applies, second.applies)
    return first.voice == second.voice and one_speaker and not kept_apart


def replaced_by(library: Library, ids: Iterable[str]) -> list[Fact]:
    """The facts that these superseded, or absorbed in a compaction. Newest first."""
    return select_facts(library, f"WHERE superseded_by {AMONG} ORDER BY time DESC", (among(ids),))


def amended_by(library: Library, ids: Iterable[str]) -> list[Fact]:
    """The earlier facts that these are linked to. Newest first."""
    return select_facts(library, f"WHERE amended_by {AMONG} ORDER BY time DESC", (among(ids),))


def successors(library: Library, fact: Fact) -> list[Fact]:
    """The facts that have replaced this one in turn, as far as they still exist."""
    found = [fact]
    while found[-1].truth != "current" and len(found) < _LONGEST_SUCCESSION:
        if not (later := get_fact(library, found[-1].superseded_by)):
            break
        found.append(later)
    return found[1:]


def facts_in_scope(library: Library, scope: str) -> list[Fact]:
    return select_facts(library, "WHERE scope = ? ORDER BY seq", (scope,))


def facts_of_project(library: Library, project: str) -> list[Fact]:
    return select_facts(library, "WHERE project = ? ORDER BY seq", (project,))


def trashed_facts(library: Library, view: View) -> list[Fact]:
    visible, parameters = view.listing()
    return select_facts(library, f"WHERE state = 'trashed' AND {visible}", parameters)


def facts_holding_words(library: Library, scope: str, parts: list[str]) -> list[Fact]:
    """The facts outside the trash whose content has any of these runs of letters, whatever their case."""
    holds = "EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(content), value))"
    return select_facts(library, f"WHERE scope = ? AND NOT deleted AND {holds}", (scope, among(parts)))


def facts_in_block(library: Library) -> list[Fact]:
    """The facts that MEMORY.md shows, by day."""
    return select_facts(library, "WHERE hot = 'block' AND +state IN ('active', 'archived') ORDER BY +day, +seq")


def facts_for_hot_memory(library: Library) -> list[Fact]:
    """The owner's saved facts that hot memory has yet to take in. Imported history never comes in."""
    waiting = "hot IS NULL AND origin = 'talk' AND scope = 'owner' AND NOT imported AND state = 'active'"
    return select_facts(library, f"INDEXED BY facts_not_taken_in WHERE {waiting} ORDER BY seq")


def facts_from_notes(library: Library, day: date) -> list[Fact]:
    return select_facts(library, "WHERE origin = 'note' AND day = ?", (str(day),))


def written_entries(library: Library) -> list[Fact]:
    """The facts that someone wrote for hot memory, or that were lifted from notes."""
    return select_facts(library, "WHERE origin IN ('entry', 'note') ORDER BY seq")


def conventions_of(library: Library, project: str, limit: int) -> list[Fact]:
    """What the owner has laid down for one project, the most important first."""
    return select_facts(library, f"WHERE project = ? AND applies = 'project' AND {_STANDING}", (project, limit))


def wishes_for_all_work(library: Library, limit: int) -> list[Fact]:
    return select_facts(library, f"INDEXED BY facts_for_all_work WHERE applies = 'work' AND {_STANDING}", (limit,))


def uncompared_facts(library: Library, limit: int) -> list[Fact]:
    """The earliest said first."""
    return select_facts(library, "INDEXED BY facts_uncompared WHERE NOT compared ORDER BY time, seq LIMIT ?", (limit,))


def unjudged_facts(library: Library, limit: int) -> list[Fact]:
    """The facts that were kept from a conversation before there was a judge."""
    clauses = "INDEXED BY facts_unjudged WHERE confidence IS NULL AND origin = 'talk' ORDER BY seq LIMIT ?"
    return select_facts(library, clauses, (limit,))


def count_awaiting_judge(library: Library) -> int:
    uncompared = "SELECT count(*) FROM facts INDEXED BY facts_uncompared WHERE NOT compared"
    unjudged = "SELECT count(*) FROM facts INDEXED BY facts_unjudged WHERE confidence IS NULL AND origin = 'talk'"
    return int(library.db.value(f"SELECT ({uncompared}) + ({unjudged})"))


def scopes_with_facts(library: Library) -> list[str]:
    # The recursion hops along the index from one scope to the next, instead of reading every fact.
    sql = """WITH RECURSIVE found (scope) AS (
                 SELECT min(scope) FROM facts UNION ALL
                 SELECT (SELECT min(scope) FROM facts WHERE scope > found.scope) FROM found WHERE scope IS NOT NULL
             ) SELECT scope FROM found WHERE scope IS NOT NULL"""
    return library.db.column(sql)
